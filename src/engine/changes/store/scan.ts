// Turns files on a disk into a tree, reading only those that have changed since the last time.
import fs from 'node:fs';
import { z } from 'zod';
import {
  blobHash,
  breathe,
  CHUNK_BYTES,
  isDiskFull,
  isGone,
  isUnreadable,
  openFile,
  sameEntry,
  saveJson,
  stampOf,
  statOf,
  type Entry,
  type OpenFile,
} from '../../files/disk.ts';
import { formatSize, MAX_FILE_BYTES, MAX_TOTAL_BYTES, nameLargest } from '../../files/limits.ts';
import type { Blob, Edits, Store } from './store.ts';
import { EMPTY_TREE } from './trees.ts';

/** A tree, and the stamp that each of its files had on the disk when it held those bytes. */
export interface Scan {
  tree: string;
  files: Map<string, Entry & { stamp: string }>;
}

export const NO_SCAN: Scan = { tree: EMPTY_TREE, files: new Map() };

export interface Survey {
  /** Those that need reading, and those that do not. */
  changed: string[];
  unchanged: Scan['files'];
  tooLarge: Map<string, number>;
  unreadable: string[];
}

/** Looks at sizes and stamps only, so that what is past the limits is refused before anything is read. */
export async function survey(root: string, paths: readonly string[], last: Scan): Promise<Survey> {
  const found: Survey = { changed: [], unchanged: new Map(), tooLarge: new Map(), unreadable: [] };
  const sizes: [string, number][] = [];
  for (const [index, path] of paths.entries()) {
    if (index % 256 === 0) await breathe();
    const stats = attempt(found, path, () => statOf(root, path));
    if (!stats) continue;
    if (stats.size > MAX_FILE_BYTES) {
      found.tooLarge.set(path, stats.size);
      continue;
    }
    sizes.push([path, stats.size]);
    const known = last.files.get(path);
    if (known?.stamp && known.stamp === stampOf(stats)) found.unchanged.set(path, known);
    else found.changed.push(path);
  }
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  if (total <= MAX_TOTAL_BYTES) return found;
  throw new Error(
    `The files come to ${formatSize(total)}, and Gomi's limit is ${formatSize(MAX_TOTAL_BYTES)}. The largest are ${nameLargest(sizes, formatSize)}. Add them to .gitignore, or open a smaller folder.`,
  );
}

/** Stores the changed files. Any that turn out to be unreadable join `found.unreadable`. */
export async function scan(store: Store, root: string, found: Survey, last: Scan): Promise<Scan> {
  const files = found.unchanged;
  async function* blobs(): AsyncGenerator<Blob> {
    for (const path of found.changed) {
      await breathe();
      using file = attempt(found, path, () => openFile(root, path));
      if (!file) continue;
      const { mode, stamp } = file;
      if (file.size <= CHUNK_BYTES) {
        const bytes = Buffer.concat([...file.chunks()]);
        const id = blobHash(bytes.length).update(bytes).digest('hex');
        if (id !== last.files.get(path)?.id) yield { size: bytes.length, chunks: [bytes] };
        files.set(path, { mode, id, stamp });
      } else {
        yield { size: file.size, chunks: hashed(file, path, (id) => files.set(path, { mode, id, stamp })) };
      }
    }
  }
  await store.addBlobs(blobs());
  const edits: Edits = new Map();
  for (const path of last.files.keys()) if (!files.has(path)) edits.set(path, undefined);
  for (const path of found.changed) {
    if (!sameEntry(files.get(path), last.files.get(path))) edits.set(path, files.get(path));
  }
  return { tree: await store.edit(last.tree, edits), files };
}

function* hashed(file: OpenFile, path: string, done: (id: string) => void): Generator<Buffer> {
  const hash = blobHash(file.size);
  let size = 0;
  for (const chunk of file.chunks()) {
    hash.update(chunk);
    size += chunk.length;
    yield chunk;
  }
  if (size < file.size) throw new Error(`${path} was being rewritten while Gomi read it. Try again.`);
  done(hash.digest('hex'));
}

function attempt<T>(found: Survey, path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isUnreadable(error)) found.unreadable.push(path);
    else if (!isGone(error)) throw error;
    return undefined;
  }
}

const savedScan = z.object({
  version: z.literal(1),
  tree: z.string(),
  /** Path, mode, id and stamp of each file in turn, which loads several times faster than objects. */
  fields: z.array(z.string()),
});

/** A scan only saves time, so a full disk does without. */
export function saveScan(file: string, { tree, files }: Scan): void {
  const fields = [...files].flatMap(([path, { mode, id, stamp }]) => [path, mode, id, stamp]);
  try {
    saveJson(file, { version: 1, tree, fields } satisfies z.infer<typeof savedScan>);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    fs.rmSync(file, { force: true });
  }
}

/** Undefined if it is missing, damaged, of another format or of a lost tree. */
export async function loadScan(store: Store, file: string): Promise<Scan | undefined> {
  let saved: z.infer<typeof savedScan>;
  try {
    saved = savedScan.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
  if ((await store.existing([saved.tree])).length === 0) return undefined;
  const files: Scan['files'] = new Map();
  for (let at = 0; at < saved.fields.length; at += 4) {
    const [path = '', mode = '', id = '', stamp = ''] = saved.fields.slice(at, at + 4);
    files.set(path, { mode, id, stamp });
  }
  return { tree: saved.tree, files };
}
