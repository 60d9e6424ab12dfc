// The index of one workspace, kept level with its files. It does its work in the calling thread: see worker.ts.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FileHit, IndexStatus } from '../../../common/protocol/memory.ts';
import { head } from '../../../common/text/text.ts';
import { breathe } from '../../files/disk.ts';
import type { EmbeddingsServer } from '../embeddings.ts';
import { fuse } from '../fusion.ts';
import { openSimilarity, type Item } from '../similarity.ts';
import { termsOf } from '../terms.ts';
import { openBacklog } from './backlog.ts';
import { chunksOf, FIRST_CHUNK_ROW, symbolsOf } from './file-rows.ts';
import { NO_HISTORY, readHistory } from './history.ts';
import { openIndexStore, type IndexedFile } from './index-store.ts';
import { rank, type Ranked } from './rank.ts';
import { readText, stampNow } from './read-file.ts';
import { BATCH_FILES, readRows } from './read-rows.ts';
import { startReader } from './reader-thread.ts';
import { trackFiles } from './tracker.ts';

const COMMIT_EVERY_MS = 3000;
/** So many batches are with the reader thread at once, so that it has work while SQLite writes a segment. */
const BATCHES_AHEAD = 16;
const HISTORY_LIFE_MS = 5 * 60_000;
/** How long after a write the index catches up by itself, so that the next query finds little to do. */
const SETTLE_MS = 1000;
/** Under a second's work. */
const FEW_FILES = 2000;
const HURRIED_MS = 200;
const FUSED_CANDIDATES = 50;
const MAX_EMBEDDED_CHUNKS = 20_000;
const MAX_EXCERPT_CHARS = 160;

export interface IndexPlace {
  root: string;
  /** The database. */
  file: string;
  /** A folder to pass over: GOMI_HOME, from the workspace. */
  hidden: string;
  /** The program of reader.ts. */
  reader: string;
}

export interface Query {
  query: string;
  limit: number;
  boosts?: [path: string, factor: number][];
  embeddings?: EmbeddingsServer;
  /** Waits for no more than a few files to be read, and leaves a cancelled index as it is. */
  hurried?: boolean;
}

export interface Found {
  files: FileHit[];
  notices: string[];
}

export interface CodeIndex {
  update(): Promise<IndexStatus>;
  /** As `update`, but for a hurried query. */
  warm(): Promise<IndexStatus>;
  search(query: Query): Promise<Found>;
  status(): IndexStatus;
  /** Stops reading files until the next `update`. */
  cancel(): IndexStatus;
  close(): Promise<void>;
}

export function openCodeIndex({ root, file, hidden, reader }: IndexPlace): CodeIndex {
  const store = openIndexStore(file);
  const similarity = openSimilarity<IndexedFile>(store.db);
  const waiting = openBacklog();
  let cancelled = false;
  let surveys: Promise<unknown> = Promise.resolve();
  let surveying = 0;
  let reading: Promise<void> | undefined;
  let history = NO_HISTORY;
  let historyAt = 0;
  let firstHistory: Promise<unknown> | undefined;

  let settling: NodeJS.Timeout | undefined;
  const tracker = trackFiles(root, hidden, () => {
    settling ??= setTimeout(() => {
      settling = undefined;
      warm().catch(() => {});
    }, SETTLE_MS);
  });

  /** Takes out all that has changed or no longer counts, so that even an unfinished index tells nothing untrue. */
  function survey(): Promise<void> {
    surveying++;
    const done = surveys.then(async () => {
      const { paths, complete } = await tracker.take();
      const listed = new Set(paths);
      const unlisted = complete ? [...store.byPath.keys(), ...waiting.paths()].filter((path) => !listed.has(path)) : [];
      for (const path of unlisted) {
        store.remove(path);
        waiting.delete(path);
      }
      for (const path of paths) {
        const stamp = store.byPath.get(path)?.stamp;
        if (stamp && stamp === stampNow(root, path)) continue;
        store.remove(path);
        waiting.add(path);
      }
      if (unlisted.some((path) => stampNow(root, path) !== undefined)) {
        similarity.keepOnly((indexed) => store.byId[indexed.id] !== undefined);
        store.purge();
      }
    });
    surveys = done.catch(() => {}).then(() => surveying--);
    return done;
  }

  async function readBacklog(): Promise<void> {
    await using thread = waiting.size() > FEW_FILES ? startReader(reader, root) : undefined;
    let committedAt = performance.now();
    async function readBatches(): Promise<void> {
      for (;;) {
        await breathe();
        const loan = cancelled ? [] : waiting.lend(BATCH_FILES);
        if (loan.length === 0) return;
        try {
          for (const { path, content } of thread ? await thread.read(loan) : readRows(root, loan)) {
            if (waiting.settle(loan, path) && content) store.put(path, content.stamp, content.rows);
          }
        } finally {
          waiting.takeBack(loan);
        }
        if (performance.now() - committedAt < COMMIT_EVERY_MS) continue;
        store.commit();
        committedAt = performance.now();
      }
    }
    const lanes = Array.from({ length: thread ? BATCHES_AHEAD : 1 }, readBatches);
    await Promise.allSettled(lanes);
    await Promise.all(lanes);
  }

  async function read(): Promise<void> {
    // Files may come while a reading ends.
    while (waiting.size() > 0 && !cancelled) await (reading ??= readBacklog().finally(() => (reading = undefined)));
    store.commit();
  }

  const status = (): IndexStatus => ({
    state: cancelled ? 'cancelled' : reading || surveying > 0 ? 'building' : 'idle',
    files: store.byPath.size,
    waiting: waiting.size(),
  });

  async function update(): Promise<IndexStatus> {
    cancelled = false;
    await survey();
    await read();
    return status();
  }

  async function warm(): Promise<IndexStatus> {
    void refreshHistory();
    await survey();
    if (waiting.size() <= FEW_FILES) await read();
    // The next query meets the same failure, and reports it.
    else read().catch(() => {});
    return status();
  }

  /** Only the first reading is ever waited for. */
  function refreshHistory(): Promise<unknown> {
    if (firstHistory && Date.now() - historyAt < HISTORY_LIFE_MS) return firstHistory;
    historyAt = Date.now();
    const read = readHistory(root).then((commits) => (history = commits));
    return (firstHistory ??= read);
  }

  function* embeddable(): Generator<Item<IndexedFile>> {
    let room = MAX_EMBEDDED_CHUNKS;
    for (const kind of ['source', 'docs', 'test', 'other']) {
      for (const key of store.byPath.values()) {
        const chunks = key.rows - FIRST_CHUNK_ROW;
        if (key.kind !== kind || chunks === 0 || chunks > room) continue;
        room -= chunks;
        // By the time that its turn comes, the file may have been excluded.
        const text = (): string => (store.byId[key.id] && readText(root, key.path)?.text) ?? '';
        yield { key, texts: () => chunksOf(text()).map((chunk) => `${key.path}\n${chunk}`) };
      }
    }
  }

  async function search({ query, limit, boosts, embeddings, hurried }: Query): Promise<Found> {
    await Promise.all(
      hurried ? [Promise.race([refreshHistory(), sleep(HURRIED_MS)]), warm()] : [refreshHistory(), update()],
    );
    const { files, weights } = rank(store, query, {
      limit: embeddings ? Math.max(limit, FUSED_CANDIDATES) : limit,
      history,
      boosts: new Map(boosts),
    });
    const { files: indexed, waiting: unread } = status();
    const notices = unread > 0 ? [`The index holds only ${indexed} of ${indexed + unread} files so far.`] : [];
    const fault = tracker.fault();
    if (fault) notices.push(fault);
    let ranked: Ranked[] = files;
    if (embeddings) {
      const { nearest, notice } = await similarity.nearest(embeddings, query, [...embeddable()], FUSED_CANDIDATES);
      if (notice) notices.push(notice);
      const chunks = new Map([...nearest, ...files.map(({ file, chunk }) => [file, chunk] as const)]);
      const fused = nearest.size > 0 && fuse([files.map(({ file }) => file), [...nearest.keys()]]);
      if (fused) ranked = [...fused].map(([file, score]) => ({ file, score, chunk: chunks.get(file) ?? 0 }));
    }
    return { files: ranked.slice(0, limit).map((found) => locate(root, found, weights)), notices };
  }

  return {
    update,
    warm,
    search,
    status,
    cancel() {
      cancelled = true;
      return status();
    },
    async close() {
      cancelled = true;
      clearTimeout(settling);
      similarity.close();
      await Promise.allSettled([surveys, reading]);
      tracker[Symbol.dispose]();
      store.close();
    },
  };
}

/** Finds the line of the best chunk that has most of the query, and prefers one that defines it. */
function locate(root: string, { file: { path }, score, chunk }: Ranked, weights: Map<string, number>): FileHit {
  const chunks = chunksOf(readText(root, path)?.text ?? '');
  const weigh = (text: string): number => [...termsOf(text)].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
  const lines = (chunks[chunk] ?? '').split('\n');
  const scores = lines.map((line) => weigh(line) && weigh(line) + weigh(symbolsOf(path, `${line}\n`)));
  const best = scores.indexOf(Math.max(...scores));
  return {
    path,
    line: chunks.slice(0, chunk).join('').split('\n').length + best,
    score: Number(score.toPrecision(4)),
    excerpt: head((lines[best] ?? '').trim(), MAX_EXCERPT_CHARS),
  };
}
