// Gomi's own bare git repository. It owns its objects, and converts nothing on the way in or out.
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../common/text/errors.ts';
import { UNDO_DAYS } from '../../../common/run/state.ts';
import { MAX_TEXT_BYTES } from '../../../merge/text-limits.ts';
import { CHUNK_BYTES, type Entry } from '../../files/disk.ts';
import { runGit, type Git } from '../../files/git.ts';
import { formatSize, MAX_READ_BYTES } from '../../files/limits.ts';
import { isInnerPath, splitFields } from '../../files/names.ts';
import {
  batchReader,
  idOf,
  MAX_LOOSE,
  MissingObject,
  openReader,
  writeObjects,
  type GitObject,
  type Sink,
} from './objects.ts';
import { pruneStore } from './prune.ts';
import { openTrees, type Delta, type Trees } from './trees.ts';
import { partUnwieldy } from './unwieldy.ts';

/** This file outranks every `.gitattributes` in a project. */
export const NO_CONVERSIONS = '* -text -eol -filter -ident -working-tree-encoding !merge !diff\n';

// The window and threshold keep git's memory flat over large files; level 1 compresses three times as fast as the default.
// An import stays a pack: unpacked, git before 2.38 holds each file in memory, and before 2.36 does not sync it.
const CONFIG = `[core]
repositoryformatversion = 0
bare = true
attributesFile = /dev/null
excludesFile = /dev/null
protectNTFS = ${process.platform === 'win32'}
longpaths = true
compression = 1
bigFileThreshold = ${MAX_TEXT_BYTES}
packedGitWindowSize = 8m
packedGitLimit = 64m
fsync = loose-object
fsyncMethod = batch
[fastimport]
unpackLimit = 0
[pack]
window = 0
[gc]
auto = 0
`;

export interface Blob {
  size: number;
  chunks: Iterable<Buffer>;
}

/** New contents for paths; undefined removes one. */
export type Edits = Map<string, Entry | { mode: string; bytes: Buffer } | undefined>;

export interface Store {
  git: Git;
  addBlobs(blobs: AsyncIterable<Blob> | Iterable<Blob>): Promise<void>;
  edit(tree: string, edits: Edits): Promise<string>;
  /** A tree that holds only this one, at a path that ends in a slash. */
  nest(tree: string, folder: string): Promise<string>;
  entry: Trees['entry'];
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

/** The tasks of a run mostly start from the same few trees. */
const MAX_LISTED = 3;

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
  const isolated = {
    GIT_DIR: dir,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_COUNT: '0',
    GIT_ATTR_NOSYSTEM: '1',
    // Before 2.32, git does not know GIT_CONFIG_GLOBAL.
    HOME: path.join(dir, 'tmp'),
    XDG_CONFIG_HOME: path.join(dir, 'tmp'),
  };
  function explain(error: unknown): never {
    if (
      !(error instanceof MissingObject) &&
      !/not a tree object|bad object|failed to unpack tree/.test(messageOf(error))
    )
      throw error;
    throw new Error(`Gomi does not have those files. It keeps a decided run's for ${UNDO_DAYS} days.`, {
      cause: error,
    });
  }
  const git: Git = (args, options) =>
    runGit(args, { cwd: dir, ...options, env: { ...isolated, ...options?.env } }).catch(explain);
  const write = (objects: readonly GitObject[]): Promise<void> => writeObjects(dir, git, objects);
  const readObject = openReader(git);
  const trees = openTrees(readObject);
  const listed = new Map<string, Promise<ReadonlyMap<string, Entry>>>();

  const store: Store = {
    git,
    entry: trees.entry,
    blob: readObject,

    async addBlobs(blobs) {
      const rest = (async function* () {
        yield* blobs;
      })();
      const few: GitObject[] = [];
      for (let next = await rest.next(); !next.done; next = await rest.next()) {
        const { value } = next;
        if (few.length === MAX_LOOSE || value.size > CHUNK_BYTES / 4) {
          const head = [...few.map(({ bytes }) => ({ size: bytes.length, chunks: [bytes] })), value];
          const input = importStream([head, rest]);
          await git(['fast-import', '--quiet', '--depth=0'], { input }).finally(() => rest.return());
          return;
        }
        few.push({ type: 'blob', bytes: Buffer.concat([...value.chunks]) });
      }
      await write(few);
    },

    async edit(tree, edits) {
      if (edits.size === 0) return tree;
      const blobs: Blob[] = [];
      const entries = Array.from(edits, ([file, to]): [string, Entry | undefined] => {
        if (!isInnerPath(file)) throw new Error(`${file} is not a path inside the workspace and outside .git.`);
        if (!to || 'id' in to) return [file, to];
        blobs.push({ size: to.bytes.length, chunks: [to.bytes] });
        return [file, { mode: to.mode, id: idOf({ type: 'blob', bytes: to.bytes }) }];
      });
      const { id, objects } = await trees.edit(tree, entries);
      await store.addBlobs(blobs);
      await write(objects);
      if (objects.length <= MAX_LOOSE) trees.remember(objects);
      return id;
    },

    async nest(tree, folder) {
      let id = tree;
      for (const name of folder.split('/').slice(0, -1).reverse()) {
        const bytes = Buffer.concat([Buffer.from(`40000 ${name}\0`), Buffer.from(id, 'hex')]);
        await write([{ type: 'tree', bytes }]);
        id = idOf({ type: 'tree', bytes });
      }
      return id;
    },

    entries(tree) {
      const entries = listed.get(tree) ?? git(['ls-tree', '-r', '-z', tree]).then(parseEntries);
      entries.catch(() => listed.delete(tree));
      listed.delete(tree);
      listed.set(tree, entries);
      for (const old of [...listed.keys()].slice(0, -MAX_LISTED)) listed.delete(old);
      return entries;
    },

    async deltas(from, to, { renames } = { renames: true }) {
      const deltas = await trees.compare(from, to);
      if (!renames || deltas.every(({ before }) => before) || deltas.every(({ after }) => after)) return deltas;
      const { trees: pair, unwieldy } = await partUnwieldy(store, from, to, deltas);
      return [...parseDeltas(splitFields(await git(['diff-tree', '-r', '-z', ...RENAMES, ...pair]))), ...unwieldy];
    },

    async streamBlobs(ids, open) {
      let count = 0;
      const onOutput = batchReader(() => open(count++));
      if (ids.length > 0) await git(['cat-file', '--batch'], { input: `${ids.join('\n')}\n`, onOutput });
    },

    async read(tree, file) {
      const entry = await store.entry(tree, file);
      const bytes = entry && (await store.blob(entry.id, MAX_READ_BYTES));
      if (entry && !bytes) throw new Error(`${file} is larger than ${formatSize(MAX_READ_BYTES)}, too large to show.`);
      return bytes;
    },

    async existing(ids) {
      const input = [...new Set(ids)].map((tree) => `${tree}\n`).join('');
      const found = await git(['cat-file', '--batch-check'], { input });
      return found.toString().match(/^\w+(?= tree )/gm) ?? [];
    },

    async keepOnly(ids) {
      await pruneStore(dir, git, await store.existing(ids));
      trees.forget();
      listed.clear();
    },
  };
  return store;
}

async function* importStream(sources: (AsyncIterable<Blob> | Iterable<Blob>)[]): AsyncGenerator<Buffer, void> {
  let batch: Buffer[] = [];
  let batched = 0;
  for (const blobs of sources) {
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
  }
  if (batch.length > 0) yield Buffer.concat(batch);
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
