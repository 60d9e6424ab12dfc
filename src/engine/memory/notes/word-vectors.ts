// The offline vectors: a word becomes a few of 2^30 dimensions by hashing, such that its misspellings and other forms
// share some of them. With so many dimensions, unrelated words practically never do.
import { crc32 } from 'node:zlib';
import { stem } from '../terms.ts';

const DIMENSIONS = 2 ** 30;
/** A shorter word with a letter changed is usually another word. */
const MIN_LETTERS = 5;
const MAX_LETTERS = 30;
const PREFIX_LETTERS = 6;

/** The word and its stem, each also with any one letter left out, and its beginning. */
export function vectorOf(word: string): Set<number> {
  const features = new Set([word, stem(word)]);
  for (const form of new Set(features)) {
    if (form.length < MIN_LETTERS || form.length > MAX_LETTERS || /\d/.test(form)) continue;
    for (let at = 0; at < form.length; at++) features.add(form.slice(0, at) + form.slice(at + 1));
    if (form.length >= PREFIX_LETTERS) features.add(`${form.slice(0, PREFIX_LETTERS)}…`);
  }
  return new Set([...features].map((feature) => crc32(feature) % DIMENSIONS));
}
