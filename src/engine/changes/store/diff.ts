import type { FileChange } from '../../../common/run/changes.ts';
import { MAX_TEXT_LINES } from '../../../merge/text-limits.ts';
import { formatSize, MAX_READ_BYTES } from '../../files/limits.ts';
import { byPath, splitFields } from '../../files/names.ts';
import { parseDeltas, RENAMES, type Edits, type Store } from './store.ts';
import type { Delta } from './trees.ts';
import { partUnwieldy, type Parted } from './unwieldy.ts';

const part = async (store: Store, from: string, to: string): Promise<Parted> =>
  partUnwieldy(store, from, to, await store.deltas(from, to, { renames: false }));

export async function diffTrees(store: Store, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return [];
  const { trees, unwieldy } = await part(store, from, to);
  const fields = splitFields(await store.git(['diff-tree', '-r', '-z', '--raw', '--numstat', ...RENAMES, ...trees]));
  let at = 0;
  const changes = parseDeltas(fields).map((delta) => {
    const counts = (fields[at] ?? '').split('\t');
    at += delta.from === delta.path ? 1 : 3;
    return changeOf(delta, counts);
  });
  return unwieldy.length > 0 ? [...changes, ...unwieldy.map((delta) => changeOf(delta, ['-']))].sort(byPath) : changes;
}

/** git counts a binary's lines as `-`. */
function changeOf({ path, from, before, after }: Delta, [added, removed]: string[]): FileChange {
  return {
    path,
    change: from !== path ? 'renamed' : !before ? 'added' : after ? 'modified' : 'deleted',
    ...(from !== path && { from }),
    added: Number(added) || 0,
    removed: Number(removed) || 0,
    binary: added === '-',
    ...(before && after && before.mode !== after.mode && { mode: { from: before.mode, to: after.mode } }),
  };
}

/** `from` with the change to one file alone. A rename answers to both of its paths. */
async function withOnly(store: Store, from: string, to: string, path: string): Promise<string> {
  const edits: Edits = new Map();
  for (const delta of await store.deltas(from, to)) {
    if (delta.path === path || delta.from === path) edits.set(delta.from, undefined).set(delta.path, delta.after);
  }
  return store.edit(from, edits);
}

/** git reads both sides of a file whole, and compresses them, before it writes the first byte of their patch. */
async function refuseLargeFiles(store: Store, deltas: readonly Delta[]): Promise<void> {
  const sides = deltas
    .filter(({ before, after }) => before?.id !== after?.id)
    .flatMap(({ path, before, after }) => [before, after].flatMap((entry) => (entry ? { path, id: entry.id } : [])));
  const input = sides.map(({ id }) => `${id}\n`).join('');
  const sizes = (await store.git(['cat-file', '--batch-check=%(objectsize)'], { input })).toString().split('\n');
  const large = sides.find((_, index) => Number(sizes[index]) > MAX_READ_BYTES);
  if (large)
    throw new Error(
      `${large.path} is larger than ${formatSize(MAX_READ_BYTES)}, too large for a patch. Review it in the IDE, or apply without one.`,
    );
}

export interface PatchOptions {
  /** Only the change to this file. */
  path?: string;
  /** A folder, with its closing slash, that every path gets in front. */
  prefix?: string;
  /** For reading, not for applying: a binary or very large file is only named. */
  textOnly?: boolean;
}

/** A patch that `git apply` takes, binaries and modes included. */
export async function patchTrees(
  store: Store,
  from: string,
  to: string,
  { path, prefix, textOnly }: PatchOptions = {},
): Promise<Buffer> {
  // A tree with just that change stands in for a pathspec, which cannot spell every name.
  const target = path === undefined ? to : await withOnly(store, from, to, path);
  const { trees: wieldy, unwieldy } = await part(store, from, target);
  const holdsUnwieldy = unwieldy.length > 0 && !textOnly;
  if (holdsUnwieldy) await refuseLargeFiles(store, unwieldy);
  // No smaller file has too many lines, and any larger one then goes into the patch as a binary.
  const limit = holdsUnwieldy ? ['-c', `core.bigFileThreshold=${MAX_TEXT_LINES}`] : [];
  // git's own --src-prefix leaves the paths of a rename as they are.
  const trees = await Promise.all(
    (textOnly ? wieldy : [from, target]).map(async (tree) => (prefix ? store.nest(tree, prefix) : tree)),
  );
  const chunks: Buffer[] = textOnly ? unwieldy.map((delta) => Buffer.from(`Too large to show: ${delta.path}\n`)) : [];
  let size = 0;
  await store.git([...limit, 'diff-tree', '-r', textOnly ? '--patch' : '--binary', ...RENAMES, ...trees], {
    onOutput(chunk) {
      size += chunk.length;
      if (size > MAX_READ_BYTES)
        throw new Error(`The patch is larger than ${formatSize(MAX_READ_BYTES)}. Review it one file at a time.`);
      chunks.push(chunk);
    },
  });
  return Buffer.concat(chunks);
}
