// Text becomes search terms the same way in files, paths, commit subjects, notes and queries.
import { stemmer } from 'stemmer';

/** An identifier or a word. Dashes join, so that `left-pad` and `max-line-length` are names too. */
const WORD = /[\p{L}\p{N}\p{M}_]+(?:-[\p{L}\p{N}\p{M}_]+){0,8}/gu;
/** Scripts that put no space between words, or whose words carry their particles. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u');
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{Lt}\p{M}]+|\p{N}+/gu;
/** Marks that writers leave out at will: accents, and the vowel points of Hebrew and Arabic. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
/** A longer word is data, not a name. */
const MAX_WORD_CHARS = 100;
const MAX_CACHED_STEMS = 30_000;
/** V8 copies a substring of up to this length. A longer one keeps the whole text alive. */
const MAX_COPIED_CHARS = 12;

const STOP_WORDS = new Set(
  `a an and are as at be but by can do does for from how i if in into is it its me of on or our should so that the their
  them then there these this to was we were what when where which while who why will with would you your`.split(/\s+/),
);

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

const plainOf = (text: string): string => text.normalize('NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC');

interface WordTerms {
  /** The stems of a name's pieces, in order: `parseHTTPHeaders` gives `pars`, `http`, `header`. */
  parts: string[];
  /** The name as one term, in any case style, and each two neighbouring pieces. */
  joined: string[];
}

function splitWord(word: string): WordTerms {
  if (/^[\w-]*$/.test(word)) return splitName(word);
  const terms: WordTerms = { parts: [], joined: [] };
  for (const [index, run] of plainOf(word).split(UNSPACED_RUN).entries()) {
    const { parts, joined } = index % 2 ? splitUnspaced(run) : splitName(run);
    for (const part of parts) terms.parts.push(part);
    for (const pair of joined) terms.joined.push(pair);
  }
  return terms;
}

function splitName(name: string): WordTerms {
  const pieces = name.length > MAX_WORD_CHARS ? [] : (name.match(PART) ?? []).map((piece) => piece.toLowerCase());
  const parts = pieces.map(stem);
  if (parts.length < 2) return { parts, joined: [] };
  // People write `websockets` for `WebSockets`. Nobody runs more words together, so a longer name is its stems.
  const whole = parts.length === 2 ? stemOf(pieces.join('')) : parts.join('');
  const joined = pairsOf(parts);
  return { parts, joined: whole === joined[0] ? joined : [whole, ...joined] };
}

function splitUnspaced(run: string): WordTerms {
  const parts = Array.from(run);
  return { parts, joined: pairsOf(parts) };
}

const stemOf = (piece: string): string => (/^[a-z]{3,}$/.test(piece) ? stemmer(piece) : piece);

const stems = new Map<string, string>();

export function stem(piece: string): string {
  let stemmed = stems.get(piece);
  if (stemmed === undefined) {
    stemmed = stemOf(piece);
    if (stems.size === MAX_CACHED_STEMS) stems.clear();
    if (piece.length <= MAX_COPIED_CHARS) stems.set(piece, stemmed);
  }
  return stemmed;
}

const pairsOf = (parts: readonly string[]): string[] => parts.slice(1).map((part, at) => parts[at] + part);

function runTerms(run: string): string {
  const terms: string[] = [];
  for (const word of wordsOf(run)) {
    const { parts, joined } = splitWord(word);
    for (const term of parts.concat(joined)) terms.push(term);
  }
  // Joined into a new string: a slice would keep its whole file in memory.
  terms.push('');
  return terms.join(' ');
}

const RUN_CHARS = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w-]/.test(String.fromCharCode(code))));
const SLOTS = 2 ** 17;
/** For each slot: the two halves of a run's hash, and the number of the last text that had it. */
const slots = new Int32Array(3 * SLOTS);
const slotTerms = Array.from({ length: SLOTS }, () => '');
let texts = 0;

/**
 * The terms of a text with spaces between them. How often and where each occurs is not kept. This is the index's inner
 * loop, so a run of characters that has been met before is known by its hash, and no string is made of it.
 */
export function termText(text: string): string {
  const found: string[] = [];
  texts++;
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let low = 0x1c9dc5;
    let high = 0;
    for (let code; at < text.length && ((code = text.charCodeAt(at)) > 127 || RUN_CHARS[code]); at++) {
      low = Math.imul(low ^ code, 0x1000193);
      high = Math.imul((high << 5) + (high >>> 27) + code, 0x5bd1e995);
    }
    if (at === start) continue;
    const slot = (low ^ (low >>> 15)) & (SLOTS - 1);
    if (slots[3 * slot] !== low || slots[3 * slot + 1] !== high) {
      const terms = runTerms(text.slice(start, at));
      if (at - start > MAX_WORD_CHARS) {
        found.push(terms);
        continue;
      }
      slots[3 * slot] = low;
      slots[3 * slot + 1] = high;
      slotTerms[slot] = terms;
    } else if (slots[3 * slot + 2] === texts) continue;
    slots[3 * slot + 2] = texts;
    found.push(slotTerms[slot] ?? '');
  }
  return found.join('');
}

export const termsOf = (text: string): Set<string> => new Set(termText(text).split(' ').filter(Boolean));

export interface QueryTerm {
  term: string;
  /** `name`: a compound that the query spells out. `phrase`: two of its words that a name in the code may join. */
  kind: 'part' | 'name' | 'phrase';
}

/** The pieces of all words and names, in lower case and unstemmed, without words such as "the". */
export function piecesOf(text: string): string[] {
  return (plainOf(text).match(PART) ?? [])
    .map((piece) => piece.toLowerCase())
    .filter((piece) => !STOP_WORDS.has(piece));
}

/** Words such as "the" count only in a query that has no others. */
export function queryTerms(query: string): QueryTerm[] {
  const all = wordsOf(query);
  const telling = all.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const kinds = new Map<string, QueryTerm['kind']>();
  let previous: string | undefined;
  for (const word of telling.length > 0 ? telling : all) {
    const { parts, joined } = splitWord(word);
    for (const part of parts) kinds.set(part, 'part');
    for (const name of joined) if (kinds.get(name) !== 'part') kinds.set(name, 'name');
    const phrase = previous && parts[0] && previous + parts[0];
    if (phrase && !kinds.has(phrase)) kinds.set(phrase, 'phrase');
    previous = parts.at(-1);
  }
  return [...kinds].map(([term, kind]) => ({ term, kind }));
}
