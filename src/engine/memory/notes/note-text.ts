// What is done to a note's text before it is kept.
import { piecesOf, stem } from '../terms.ts';

/** Small words and signs that turn a statement around, and that search passes over. */
const DECISIVE = /n['’]t\b|\b(?:not|no|never|without|except|unless|only|or|if|from)\b|[<>=!]=|[<>+*]|(?<!\w)-(?=\d)/gi;
const FILLER = new Set('also all always just note currently now here has have been still very'.split(' '));
/** A swap of two letters in a shorter word, such as `form` and `from`, makes another word. */
const MIN_TYPO_LETTERS = 6;

function claimOf(text: string): string[] {
  const marked = text.replace(DECISIVE, (sign) => ` ${Buffer.from(sign.toLowerCase()).join('')} `);
  return piecesOf(marked).filter((word) => !FILLER.has(word));
}

/** Two letters swapped, or one doubled. A letter more or another letter often means something else: `unlock`, `encode`. */
function isSlip(a: string, b: string): boolean {
  if (Math.max(a.length, b.length) < MIN_TYPO_LETTERS || /\d/.test(a + b)) return false;
  const single = (word: string): string => word.replace(/(.)\1/g, '$1');
  const at = a.split('').findIndex((letter, index) => letter !== b[index]);
  return single(a) === single(b) || a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b;
}

/**
 * Tells whether another text says the same as this one: the same words in the same order, but for case, punctuation,
 * word forms, filler and slips of the finger. Merging two notes that differ loses one, so it errs towards no.
 */
export function saysTheSame(text: string): (other: string) => boolean {
  const words = claimOf(text);
  return (other) => {
    const others = claimOf(other);
    if (words.length === 0 || words.length !== others.length) return text === other;
    return words.every((word, at) => {
      const counterpart = others[at] ?? '';
      return word === counterpart || stem(word) === stem(counterpart) || isSlip(word, counterpart);
    });
  };
}

const LEFT_OUT = '(code left out)';
const BLOCK = /(`{3,}|~{3,})[^]*?(?:\1|$(?![^]))|(?:^(?: {4}|\t).*\n?)+/gm;
/** A name, a path or a bare call is a reference to code, not code. */
const NAME = /^[\p{L}\p{N}_$@#./\\:-]+(?:\(\))?$/u;
const STATEMENT = /[{}]|;\s*$|=>|[\w)\]] ?(?:[-+*/:!=<>]?=|&&|\|\|) ?\S|\w\([^()]{0,200}[,"'.(][^()]{0,200}\)|<\/\w+>/;

/** For strict mode: takes out code blocks, inline code other than names, and sentences that have the shape of code. */
export function withoutCode(text: string): string {
  return text
    .replace(BLOCK, `${LEFT_OUT}\n`)
    .replace(/`([^`\n]+)`/g, (span, code: string) => (NAME.test(code) ? span : LEFT_OUT))
    .split(/(\n|(?<=[.:!?]) )/)
    .map((sentence) => (STATEMENT.test(sentence) ? LEFT_OUT : sentence))
    .join('')
    .trim();
}
