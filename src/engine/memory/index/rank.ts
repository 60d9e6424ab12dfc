// Scores files for a query. The weights were fitted with the retrieval bench; docs/memory.md names the repositories.
import { basename, extname } from 'node:path/posix';
import { piecesOf, queryTerms, type QueryTerm } from '../terms.ts';
import type { FileKind } from './file-kind.ts';
import { FIRST_CHUNK_ROW, NAME_ROW, ROWS_PER_FILE, SYMBOL_ROW } from './file-rows.ts';
import { freshnessOf, pathsChangedFor, type History } from './history.ts';
import type { IndexedFile, IndexStore } from './index-store.ts';

/**
 * By row: a match in the file's name, in its folders and in what it defines. One in its text counts about 1. The words
 * of a name share its weight, so that `parser.ts` comes before `parser-error-codes.ts`.
 */
const FIELD_WEIGHTS = [5, 3.5, 0.5];
/** Whoever spells out `parseHeaders` wants the file that defines it before those that call it. */
const DEFINES_NAME = 2;
const PHRASE_WEIGHT = 0.45;
/** For terms that stand together in one chunk. */
const BEST_CHUNK_WEIGHT = 0.9;
/** BM25's constants, with chunks in the place of words. */
const K1 = 1.2;
const B = 0.65;
const KIND_FACTORS: Record<FileKind, number> = { source: 1, test: 0.45, docs: 0.4, other: 0.45, generated: 0.3 };
/** What history says of a file multiplies its score by `(1 + value / unit) ** power`. */
const CHURN = { unit: 1, power: 0.04 };
const LIKENESS = { unit: 0.04, power: 0.18 };
const TYPE_SHARE = { unit: 0.01, power: 0.16 };
const factorOf = ({ unit, power }: typeof CHURN, value = 0): number => (1 + value / unit) ** power;
const MAX_TYPE_FACTOR = factorOf(TYPE_SHARE, 1);
/** A pasted log has thousands of terms. Only so many are looked up, and of those only the rarest count. */
const MAX_LOOKUPS = 200;
const MAX_TERMS = 48;
const MIN_PREFIX_CHARS = 3;

export interface Ranked {
  file: IndexedFile;
  score: number;
  /** Which of its chunks matches best. */
  chunk: number;
}

export interface Ranking {
  files: Ranked[];
  /** How much each term of the query tells. */
  weights: Map<string, number>;
}

export interface RankOptions {
  limit: number;
  history: History;
  /** A factor for each file that the user is working on. */
  boosts: ReadonlyMap<string, number>;
}

interface Match extends QueryTerm {
  rows: number[];
  weight: number;
  fieldWeights: number[];
}

export function rank(store: IndexStore, query: string, { limit, history, boosts }: RankOptions): Ranking {
  const matches = queryTerms(query)
    .slice(0, MAX_LOOKUPS)
    .map((term) => lookUp(store, term, freshnessOf(history, term.term)))
    .filter(({ rows }) => rows.length > 0)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_TERMS);
  const fileScores = new Float32Array(store.byId.length);
  const rowScores = new Float32Array(store.rowCount());
  for (const match of matches) addScores(store, match, fileScores, rowScores);

  const weights = new Map(matches.map(({ term, weight }) => [term, weight]));
  const likeness = pathsChangedFor(history, [...weights.keys()]);
  const factors = new Map(boosts);
  for (const [path, churn] of history.churn) {
    const factor = factorOf(CHURN, churn) * factorOf(LIKENESS, likeness.get(path));
    factors.set(path, factor * (boosts.get(path) ?? 1));
  }

  let files: Ranked[] = [];
  let floor = 0;
  const keepBest = (): Ranked[] =>
    files.sort((a, b) => b.score - a.score || (a.file.path < b.file.path ? -1 : 1)).slice(0, limit);
  for (let id = 0; id < fileScores.length; id++) {
    const text = fileScores[id];
    const file = store.byId[id];
    if (!text || !file) continue;
    let chunk = 0;
    let best = 0;
    for (let row = FIRST_CHUNK_ROW; row < file.rows; row++) {
      const score = rowScores[file.offset + row] ?? 0;
      if (score <= best) continue;
      chunk = row - FIRST_CHUNK_ROW;
      best = score;
    }
    const own = (text + BEST_CHUNK_WEIGHT * best) * KIND_FACTORS[file.kind] * (factors.get(file.path) ?? 1);
    if (own * MAX_TYPE_FACTOR < floor) continue;
    const score = own * factorOf(TYPE_SHARE, history.shareByType.get(extname(file.path)));
    if (score < floor || files.push({ file, score, chunk }) < 4 * limit) continue;
    files = keepBest();
    floor = files.at(-1)?.score ?? 0;
  }
  return { files: keepBest(), weights };
}

function lookUp(store: IndexStore, { term, kind }: QueryTerm, freshness: number): Match {
  let rows = store.rowsWith(term);
  // The user may not have finished typing it.
  if (rows.length === 0 && kind === 'part' && term.length >= MIN_PREFIX_CHARS) rows = store.rowsWith(term, true);
  const inField = FIELD_WEIGHTS.map(() => 0);
  let inFiles = 0;
  let previous = -1;
  for (const row of rows) {
    const place = row % ROWS_PER_FILE;
    if (row - place !== previous) inFiles++;
    if (place < FIRST_CHUNK_ROW) inField[place] = (inField[place] ?? 0) + 1;
    previous = row - place;
  }
  const rarity = (count = 0): number =>
    (kind === 'phrase' ? PHRASE_WEIGHT : 1) * freshness * Math.log((store.byPath.size + 1) / (count + 0.5));
  const weight = rarity(inFiles);
  const fieldWeights = FIELD_WEIGHTS.map(
    (base, place) =>
      ((place === SYMBOL_ROW && kind === 'name' ? DEFINES_NAME : base) * (weight + rarity(inField[place]))) / 2,
  );
  return { term, kind, rows, weight, fieldWeights };
}

function addScores(store: IndexStore, match: Match, fileScores: Float32Array, rowScores: Float32Array): void {
  const { rows, weight, fieldWeights } = match;
  const meanChunks = Math.max(1, store.meanRows() - FIRST_CHUNK_ROW);
  for (let at = 0; at < rows.length;) {
    const id = Math.floor((rows[at] ?? 0) / ROWS_PER_FILE);
    const { path = '', offset = 0, rows: size = 0 } = store.byId[id] ?? {};
    let score = 0;
    let chunks = 0;
    for (let place; (place = (rows[at] ?? Infinity) - id * ROWS_PER_FILE) < ROWS_PER_FILE; at++) {
      if (place < FIRST_CHUNK_ROW) {
        score += (fieldWeights[place] ?? 0) / (place === NAME_ROW ? wordsInName(path) : 1);
      } else {
        chunks++;
        rowScores[offset + place] = (rowScores[offset + place] ?? 0) + weight;
      }
    }
    const length = 1 - B + (B * (size - FIRST_CHUNK_ROW)) / meanChunks;
    fileScores[id] = (fileScores[id] ?? 0) + score + (weight * chunks * (K1 + 1)) / (chunks + K1 * length);
  }
}

const wordsInName = (path: string): number => piecesOf(basename(path).replace(/(?<=.)\..*/, '')).length || 1;
