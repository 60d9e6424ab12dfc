// Nearest neighbours by a model's embeddings, for files and for notes. Each text is embedded once for each model.
import { hash } from 'node:crypto';
import type { DatabaseSync } from 'node:sqlite';
import { messageOf } from '../../common/text/errors.ts';
import { breathe } from '../files/disk.ts';
import type { EmbeddingsServer } from './embeddings.ts';

const BATCH_TEXTS = 32;
/** A chunk with its path. As code, that fits the 2,048 tokens of small models. */
const MAX_TEXT_CHARS = 4000;
const QUERY_TIMEOUT_MS = 10_000;
const BATCH_TIMEOUT_MS = 300_000;
/** How long a query waits for texts that are not embedded yet. They go on in the background. */
const PATIENCE_MS = 3000;
/** A server that hangs is left alone for this long, so that not every query waits for it. */
const REST_MS = 60_000;

export interface Item<Key> {
  /** Another key whenever the texts change. */
  key: Key;
  texts(): string[];
}

export interface Similarity<Key> {
  /** The items that are nearer than average, nearest first, each with the index of its nearest text. Never rejects. */
  nearest(
    server: EmbeddingsServer,
    query: string,
    items: readonly Item<Key>[],
    limit: number,
  ): Promise<{ nearest: Map<Key, number>; notice?: string }>;
  /** Takes the vectors of all other items off the disk. */
  keepOnly(isKept: (key: Key) => boolean): void;
  /** Takes a text's vectors off the disk, for every model. */
  forget(text: string): void;
  close(): void;
}

interface Embedded {
  digest: string;
  vector: Int8Array;
}

/** The vectors of one model. Its name includes their length, which gives away a server that has swapped models. */
interface Space<Key> {
  name: string;
  items: Map<Key, Embedded[]>;
  filling?: Promise<void>;
}

export const withoutEmbeddings = (error: unknown): string =>
  `Searched locally, without embeddings. ${messageOf(error)}`;

/** Most workspaces never ask a server, and the client would cost the index's thread more memory than the rest of its code. */
const embed = async (server: EmbeddingsServer, input: string[], signal: AbortSignal): Promise<number[][]> =>
  (await import('./embeddings.ts')).embed(server, input, signal);

const clip = (text: string): string => text.slice(0, MAX_TEXT_CHARS).toWellFormed();
const digestOf = (text: string): string => hash('sha256', clip(text));

export function openSimilarity<Key>(db: DatabaseSync): Similarity<Key> {
  db.exec('CREATE TABLE IF NOT EXISTS vectors (digest TEXT, model TEXT, vector BLOB, PRIMARY KEY (digest, model))');
  const select = db.prepare('SELECT vector FROM vectors WHERE digest = ? AND model = ?');
  const insert = db.prepare('INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)');
  const closed = new AbortController();
  let space: Space<Key> = { name: '', items: new Map() };
  let hung: { url: string; until: number; error: unknown } | undefined;

  async function fill(server: EmbeddingsServer, into: Space<Key>, missing: Item<Key>[], size: number): Promise<void> {
    const batch = new Map<string, string>();
    let unsettled: [Key, string[]][] = [];
    const stored = (digest: string): Uint8Array | undefined =>
      select.get(digest, into.name)?.vector as Uint8Array | undefined;
    const send = async (): Promise<void> => {
      const signal = AbortSignal.any([closed.signal, AbortSignal.timeout(BATCH_TIMEOUT_MS)]);
      const vectors = batch.size > 0 ? await embed(server, [...batch.values()], signal) : [];
      for (const [at, digest] of [...batch.keys()].entries()) {
        if (vectors[at]?.length !== size) throw new Error('The server gave vectors of different lengths.');
        insert.run(digest, into.name, quantize(vectors[at]));
      }
      batch.clear();
      for (const [key, digests] of unsettled) {
        const embedded = digests.map((digest) => ({ digest, vector: new Int8Array(stored(digest) ?? []) }));
        into.items.set(key, embedded);
      }
      unsettled = [];
    };
    for (const item of missing) {
      await breathe();
      if (space !== into) return;
      const digests: string[] = [];
      for (const text of item.texts()) {
        const digest = digestOf(text);
        digests.push(digest);
        if (batch.has(digest) || stored(digest)) continue;
        if (batch.size === BATCH_TEXTS) await send();
        batch.set(digest, clip(text));
      }
      unsettled.push([item.key, digests]);
      if (batch.size === 0) await send();
    }
    await send();
  }

  function keepOnly(isKept: (key: Key) => boolean): void {
    for (const key of space.items.keys()) if (!isKept(key)) space.items.delete(key);
    const digests = [...space.items.values()].flat().map(({ digest }) => digest);
    db.prepare('DELETE FROM vectors WHERE digest NOT IN (SELECT value FROM json_each(?))').run(JSON.stringify(digests));
  }

  async function embedQuery(server: EmbeddingsServer, query: string): Promise<Int8Array> {
    if (hung?.url === server.url && Date.now() < hung.until) throw hung.error;
    const timeout = AbortSignal.timeout(QUERY_TIMEOUT_MS);
    try {
      return quantize((await embed(server, [clip(query)], timeout))[0] ?? []);
    } catch (error) {
      if (timeout.aborted) hung = { url: server.url, until: Date.now() + REST_MS, error };
      throw error;
    }
  }

  async function catchUp(server: EmbeddingsServer, items: readonly Item<Key>[], size: number): Promise<Space<Key>> {
    const name = `${server.url.replace(/\?.*/, '')} ${server.model} ${size}`;
    if (space.name !== name) space = { name, items: new Map() };
    const into = space;
    const missing = items.filter(({ key }) => !into.items.has(key));
    if (missing.length === 0) return into;
    const current = new Set(items.map(({ key }) => key));
    into.filling ??= fill(server, into, missing, size)
      .then(() => (space === into ? keepOnly((key) => current.has(key)) : undefined))
      .finally(() => (into.filling = undefined));
    const patience = Promise.withResolvers<void>();
    using _timer = setTimeout(patience.resolve, PATIENCE_MS);
    await Promise.race([into.filling, patience.promise]);
    return into;
  }

  return {
    keepOnly,
    forget: (text) => void db.prepare('DELETE FROM vectors WHERE digest = ?').run(digestOf(text)),
    close: () => closed.abort(),
    async nearest(server, query, items, limit) {
      try {
        if (items.length === 0) return { nearest: new Map() };
        const wanted = await embedQuery(server, query);
        const { items: embedded } = await catchUp(server, items, wanted.length);
        const scored = items.flatMap(({ key }) => {
          const scores = embedded.get(key)?.map(({ vector }) => cosine(wanted, vector)) ?? [];
          const score = Math.max(...scores);
          return scores.length > 0 ? { key, score, text: scores.indexOf(score) } : [];
        });
        const mean = scored.reduce((sum, { score }) => sum + score, 0) / scored.length;
        const best = scored.filter(({ score }) => score > 0 && score >= mean).sort((a, b) => b.score - a.score);
        const left = items.filter(({ key }) => !embedded.has(key)).length;
        return {
          nearest: new Map(best.slice(0, limit).map(({ key, text }) => [key, text])),
          notice: left > 0 ? `Embeddings are still being made for ${left} of ${items.length}.` : undefined,
        };
      } catch (error) {
        return { nearest: new Map(), notice: withoutEmbeddings(error) };
      }
    },
  };
}

/** A quarter of the size, and the same direction to within a percent. */
function quantize(vector: readonly number[]): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
}

function cosine(a: Int8Array, b: Int8Array): number {
  let [dot, aa, bb] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] ?? 0;
    const y = b[at] ?? 0;
    dot += x * y;
    aa += x * x;
    bb += y * y;
  }
  return dot && dot / Math.sqrt(aa * bb);
}
