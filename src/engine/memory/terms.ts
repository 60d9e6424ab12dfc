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
const MAX_CACHED_WORDS = 100_000;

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
  return { parts, joined: [stem(pieces.join('')), ...pairsOf(parts)] };
}

function splitUnspaced(run: string): WordTerms {
  const parts = Array.from(run);
  return { parts, joined: pairsOf(parts) };
}

export const stem = (piece: string): string => (/^[a-z]{3,}$/.test(piece) ? stemmer(piece) : piece);

const pairsOf = (parts: readonly string[]): string[] => parts.slice(1).map((part, at) => parts[at] + part);

const cachedWords = new Map<string, string>();

/** The terms of a text with spaces between them. How often and where each occurs is not kept. */
export function termText(text: string): string {
  let result = '';
  for (const word of new Set(text.match(WORD))) {
    let terms = cachedWords.get(word);
    if (terms === undefined) {
      // A matched word is a slice that would keep its whole file in memory, and so would the word's own slices.
      const copy = Buffer.from(word).toString();
      const { parts, joined } = splitWord(copy);
      terms = `${[...new Set([...parts, ...joined])].join(' ')} `;
      if (cachedWords.size >= MAX_CACHED_WORDS) cachedWords.clear();
      if (word.length <= MAX_WORD_CHARS) cachedWords.set(copy, terms);
    }
    result += terms;
  }
  return result;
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
