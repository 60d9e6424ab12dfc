// Gomi's own bare git repository. It owns its objects, and converts nothing on the way in or out.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../common/errors.ts';
import { UNDO_DAYS } from '../../common/state.ts';
import { blobHash, removeAll, type Entry } from './disk.ts';
import { runGit, type GitOptions } from './git.ts';
import { formatSize, MAX_READ_BYTES, MAX_TEXT_BYTES } from './limits.ts';
import { isInnerPath, nameToBytes, splitFields } from './names.ts';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** This file outranks every `.gitattributes` in a project. */
export const NO_CONVERSIONS = '* -text -eol -filter -ident -working-tree-encoding !merge !diff\n';

// The window and threshold keep git's memory flat over large files; level 1 compresses three times as fast as the default.
const CONFIG = `[core]
repositoryformatversion = 0
bare = true
attributesFile = /dev/null
excludesFile = /dev/null
protectNTFS = ${process.platform === 'win32'}
compression = 1
bigFileThreshold = ${MAX_TEXT_BYTES}
packedGitWindowSize = 8m
packedGitLimit = 64m
fsync = loose-object
fsyncMethod = batch
[pack]
window = 0
[gc]
auto = 0
[user]
name = Gomi
email = gomi@localhost
`;

export interface Blob {
  size: number;
  chunks: Iterable<Buffer>;
}

/** New contents for paths; undefined removes one. */
export type Edits = Map<string, Entry | { mode: string; bytes: Buffer } | undefined>;

/** One file's difference between two trees. `from` differs from `path` in a rename. */
export interface Delta {
  path: string;
  from: string;
  before?: Entry;
  after?: Entry;
}

interface Sink {
  write(chunk: Buffer): unknown;
  end(): void;
}

export interface Store {
  git(args: readonly string[], options?: Partial<GitOptions>): Promise<Buffer>;
  addBlobs(blobs: AsyncIterable<Blob> | Iterable<Blob>): Promise<void>;
  edit(tree: string, edits: Edits): Promise<string>;
  entries(tree: string): Promise<ReadonlyMap<string, Entry>>;
  deltas(from: string, to: string, options?: { renames: boolean }): Promise<Delta[]>;
  /** Undefined if the blob is larger than `limit`. */
  blob(id: string, limit: number): Promise<Buffer | undefined>;
  /** Passes each blob, a piece at a time, to the sink that `open` gives for its index. */
  streamBlobs(ids: readonly string[], open: (index: number) => Sink): Promise<void>;
  read(tree: string, file: string): Promise<Buffer | undefined>;
  /** Those of the trees that the store holds. */
  existing(trees: Iterable<string>): Promise<string[]>;
  /** Deletes all that these trees do not hold. Nothing else may write meanwhile. */
  keepOnly(trees: Iterable<string>): Promise<void>;
}

export const RENAMES = ['--find-renames', '--no-rename-empty'];

export function openStore(dir: string): Store {
  for (const folder of ['objects/pack', 'refs', 'info', 'tmp'])
    fs.mkdirSync(path.join(dir, folder), { recursive: true });
  const files = { HEAD: 'ref: refs/heads/none\n', config: CONFIG, 'info/attributes': NO_CONVERSIONS };
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    // Only when it differs, so that an engine still starts, and recovers an apply, on a full disk.
    if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== content) fs.writeFileSync(file, content);
  }
  const isolated = { GIT_DIR: dir, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };
  const git: Store['git'] = (args, options) =>
    runGit(args, { cwd: dir, ...options, env: { ...isolated, ...options?.env } }).catch((error: unknown) => {
      const message = messageOf(error);
      if (/No space left|Disk quota/.test(message))
        throw new Error(`The disk that holds ${dir} is full. Free some space and try again.`);
      if (!/not a tree object|bad object|failed to unpack tree/.test(message)) throw error;
      throw new Error(`Gomi does not have those files. It keeps a decided run's for ${UNDO_DAYS} days.`, {
        cause: error,
      });
    });
  const listed = new Map<string, ReadonlyMap<string, Entry>>();

  const store: Store = {
    git,
    async addBlobs(blobs) {
      const stream = importStream(blobs);
      const first = await stream.next();
      if (first.done) return;
      const input = (async function* () {
        yield first.value;
        yield* stream;
      })();
      await git(['fast-import', '--quiet', '--depth=0'], { input });
    },

    async edit(tree, edits) {
      if (edits.size === 0) return tree;
      const blobs: Blob[] = [];
      const removals: string[] = [];
      const additions: string[] = [];
      // In order, because git inserts into a sorted array.
      for (const file of [...edits.keys()].sort()) {
        if (!isInnerPath(file)) throw new Error(`${file} is not a path inside the workspace and outside .git.`);
        const to = edits.get(file);
        if (to && 'bytes' in to) blobs.push({ size: to.bytes.length, chunks: [to.bytes] });
        const id = to && ('bytes' in to ? blobHash(to.bytes.length).update(to.bytes).digest('hex') : to.id);
        if (to) additions.push(`${to.mode} ${id}\t${file}\0`);
        else removals.push(`0 ${EMPTY_TREE}\t${file}\0`);
      }
      const env = { GIT_INDEX_FILE: path.join(dir, 'tmp', randomUUID()) };
      try {
        await Promise.all([store.addBlobs(blobs), tree !== EMPTY_TREE && git(['read-tree', tree], { env })]);
        const input = nameToBytes([...removals.reverse(), ...additions].join(''));
        await git(['update-index', '-z', '--index-info'], { env, input });
        return (await git(['write-tree'], { env })).toString().trim();
      } finally {
        fs.rmSync(env.GIT_INDEX_FILE, { force: true });
      }
    },

    async entries(tree) {
      const entries = listed.get(tree) ?? parseEntries(await git(['ls-tree', '-r', '-z', tree]));
      listed.delete(tree);
      listed.set(tree, entries);
      for (const old of [...listed.keys()].slice(0, -4)) listed.delete(old);
      return entries;
    },

    async deltas(from, to, { renames } = { renames: true }) {
      if (from === to) return [];
      return parseDeltas(splitFields(await git(['diff-tree', '-r', '-z', ...(renames ? RENAMES : []), from, to])));
    },

    async blob(id, limit) {
      const chunks: Buffer[] = [];
      let size = 0;
      const onOutput = (chunk: Buffer): void => {
        size += chunk.length;
        if (size > limit) throw new RangeError();
        chunks.push(chunk);
      };
      await git(['cat-file', 'blob', id], { onOutput }).catch((error: unknown) => {
        if (size <= limit) throw error;
      });
      return size > limit ? undefined : Buffer.concat(chunks);
    },

    async streamBlobs(ids, open) {
      if (ids.length > 0)
        await git(['cat-file', '--batch'], { input: `${ids.join('\n')}\n`, onOutput: batchReader(open) });
    },

    async read(tree, file) {
      const entry = (await store.entries(tree)).get(file);
      const bytes = entry && (await store.blob(entry.id, MAX_READ_BYTES));
      if (entry && !bytes) throw new Error(`${file} is larger than ${formatSize(MAX_READ_BYTES)}, too large to show.`);
      return bytes;
    },

    async existing(trees) {
      const input = [...new Set(trees)].map((tree) => `${tree}\n`).join('');
      const found = await git(['cat-file', '--batch-check'], { input });
      return found.toString().match(/^\w+(?= tree )/gm) ?? [];
    },

    async keepOnly(trees) {
      const kept = (await store.existing(trees)).sort();
      fs.writeFileSync(path.join(dir, 'tmp', 'refs'), kept.map((tree) => `${tree} refs/keep/${tree}\n`).join(''));
      fs.renameSync(path.join(dir, 'tmp', 'refs'), path.join(dir, 'packed-refs'));
      listed.clear();
      // What a killed git leaves: half-written packs, marks that would keep a pack for ever, and crash reports.
      for (const folder of ['', 'tmp', 'objects', 'objects/pack']) {
        for (const name of fs.readdirSync(path.join(dir, folder))) {
          const leftover = folder === 'tmp' || /^(\.?tmp[_-]|fast_import_crash)|\.keep$/.test(name);
          if (leftover) await removeAll(path.join(dir, folder), name);
        }
      }
      await git(['prune', '--expire=now']);
      await git(['repack', '-a', '-d', '-q', '-n', '--no-write-bitmap-index']);
    },
  };
  return store;
}

async function* importStream(blobs: AsyncIterable<Blob> | Iterable<Blob>): AsyncGenerator<Buffer, void> {
  let batch: Buffer[] = [];
  let batched = 0;
  for await (const { size, chunks } of blobs) {
    batch.push(Buffer.from(`blob\ndata ${size}\n`));
    for (const chunk of chunks) {
      batch.push(chunk);
      batched += chunk.length;
      if (batched < 65_536) continue;
      yield Buffer.concat(batch);
      [batch, batched] = [[], 0];
    }
  }
  if (batch.length > 0) yield Buffer.concat(batch);
}

/** Each blob comes as a line, `id blob size`, then its bytes, then a newline. */
function batchReader(open: (index: number) => Sink): (chunk: Buffer) => void {
  let [header, left, count] = ['', 0, 0];
  let sink: Sink | undefined;
  return (chunk) => {
    for (let at = 0; at < chunk.length;) {
      if (sink && left > 0) {
        const piece = chunk.subarray(at, at + left);
        sink.write(piece);
        [at, left] = [at + piece.length, left - piece.length];
      } else if (chunk[at++] !== 0x0a) header += chunk.toString('latin1', at - 1, at);
      else if (sink) {
        sink.end();
        sink = undefined;
      } else {
        const [id, type, size] = header.split(' ');
        if (type !== 'blob') throw new Error(`Gomi's store has lost the file ${id}. Run the request again.`);
        [header, left, sink] = ['', Number(size), open(count++)];
      }
    }
  };
}

/** Each field is `mode blob id<tab>path`. */
function parseEntries(output: Buffer): Map<string, Entry> {
  return new Map(
    splitFields(output).map((line) => [line.slice(53), { mode: line.slice(0, 6), id: line.slice(12, 52) }]),
  );
}

/** Takes git's raw records, `:mode mode id id status` and one or two paths each, off the front of `fields`. */
export function parseDeltas(fields: string[]): Delta[] {
  const deltas: Delta[] = [];
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, oldId, newId, status] = (fields[at++] ?? '').slice(1).split(' ');
    const from = fields[at++] ?? '';
    const entry = (mode = '', id = ''): Entry | undefined => (mode === '000000' ? undefined : { mode, id });
    const file = status?.startsWith('R') ? (fields[at++] ?? '') : from;
    deltas.push({ path: file, from, before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  fields.splice(0, at);
  return deltas;
}
