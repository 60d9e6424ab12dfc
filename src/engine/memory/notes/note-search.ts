// Finds notes by their terms and by their hashed vectors. It lives in memory and is made from the notes as they load.
import { piecesOf, queryTerms, termsOf } from '../terms.ts';
import type { StoredNote } from './note-store.ts';
import { vectorOf } from './word-vectors.ts';

const MAX_QUERY_WORDS = 200;
/** A note that scores less than this share of the best has only common words to show. */
const MIN_SHARE = 0.25;
const DUPLICATE_TERMS = 3;

export interface NoteSearch {
  add(note: StoredNote): void;
  remove(note: StoredNote): void;
  /** The lexical ranking and the vector ranking, as ids. */
  rankings(query: string): string[][];
  /** The notes that have one of the text's rarest terms, which any note that says the same must. */
  resembling(text: string): Set<string>;
}

type Postings<Key, Value> = Map<Key, Set<Value>>;

function post<Key, Value>(postings: Postings<Key, Value>, key: Key, value: Value): void {
  if (!postings.get(key)?.add(value)) postings.set(key, new Set([value]));
}

export function openNoteSearch(): NoteSearch {
  const byTerm: Postings<string, string> = new Map();
  const byWord: Postings<string, string> = new Map();
  const byDimension: Postings<number, string> = new Map();
  const lengths = new Map<string, number>();
  const searchable = ({ text, files }: StoredNote): string => [text, ...files].join(' ');

  /** Each set holds the notes that match one part of the query. Rare parts count more, and so do short notes. */
  function ranking(matches: readonly ReadonlySet<string>[]): string[] {
    const scores = new Map<string, number>();
    for (const ids of matches) {
      const rarity = Math.log(1 + lengths.size / ids.size);
      for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + rarity);
    }
    const scored = [...scores].map(([id, score]) => ({ id, score: score / (20 + (lengths.get(id) ?? 0)) ** 0.3 }));
    const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
    return scored
      .filter(({ score }) => score >= best * MIN_SHARE)
      .sort((a, b) => b.score - a.score)
      .map(({ id }) => id);
  }

  function near(word: string): Set<string> {
    const words = new Set([...vectorOf(word)].flatMap((dimension) => [...(byDimension.get(dimension) ?? [])]));
    return new Set([...words].flatMap((other) => [...(byWord.get(other) ?? [])]));
  }

  return {
    add(note) {
      const words = piecesOf(searchable(note));
      lengths.set(note.id, words.length);
      for (const term of termsOf(searchable(note))) post(byTerm, term, note.id);
      for (const word of words) {
        if (!byWord.has(word)) for (const dimension of vectorOf(word)) post(byDimension, dimension, word);
        post(byWord, word, note.id);
      }
    },
    remove(note) {
      lengths.delete(note.id);
      for (const term of termsOf(searchable(note))) byTerm.get(term)?.delete(note.id);
      for (const word of piecesOf(searchable(note))) byWord.get(word)?.delete(note.id);
    },
    rankings: (query) => [
      ranking(
        queryTerms(query)
          .flatMap(({ term }) => byTerm.get(term) ?? [])
          .slice(0, MAX_QUERY_WORDS),
      ),
      ranking([...new Set(piecesOf(query))].slice(0, MAX_QUERY_WORDS).map(near)),
    ],
    resembling(text) {
      const having = [...termsOf(text)].flatMap((term) => byTerm.get(term) ?? []).filter(({ size }) => size > 0);
      const rarest = having.sort((a, b) => a.size - b.size).slice(0, DUPLICATE_TERMS);
      return new Set(rarest.flatMap((ids) => [...ids]));
    },
  };
}
