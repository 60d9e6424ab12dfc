// git holds a file whole to look for its new name, and takes hundreds of bytes for each line that it compares. So changes
// to files past the limits of text are kept from it.
import { hasTooManyLines, MAX_TEXT_BYTES, MAX_TEXT_LINES } from '../../../merge/text-limits.ts';
import type { Entry } from '../../files/disk.ts';
import { byPath } from '../../files/names.ts';
import type { Store } from './store.ts';
import type { Delta } from './trees.ts';

export interface Parted {
  /** Both trees without those changes. */
  trees: string[];
  /** The changes. Only a file that is exactly the same counts as renamed. */
  unwieldy: Delta[];
}

/** `deltas` are those between the two trees, without renames. */
export async function partUnwieldy(store: Store, from: string, to: string, deltas: readonly Delta[]): Promise<Parted> {
  async function isUnwieldy(entry: Entry | undefined): Promise<boolean> {
    if (!entry) return false;
    const bytes = await store.blob(entry.id, MAX_TEXT_BYTES);
    return !bytes || (bytes.length > MAX_TEXT_LINES && hasTooManyLines(bytes.toString('latin1')));
  }
  const found: Delta[] = [];
  const rest = deltas.values();
  const look = async (): Promise<void> => {
    for (const delta of rest)
      if ((await isUnwieldy(delta.before)) || (await isUnwieldy(delta.after))) found.push(delta);
  };
  // Several at a time, so that git's answers overlap.
  await Promise.all(Array.from({ length: 16 }, look));
  const without = (tree: string, side: 'before' | 'after'): Promise<string> =>
    store.edit(tree, new Map(found.filter((delta) => delta[side]).map(({ path }) => [path, undefined])));
  return {
    trees: [await without(from, 'before'), await without(to, 'after')],
    unwieldy: withRenames(found.sort(byPath)),
  };
}

function withRenames(deltas: readonly Delta[]): Delta[] {
  const deleted = Map.groupBy(
    deltas.filter(({ after }) => !after),
    ({ before }) => before?.id,
  );
  const present = deltas
    .filter(({ after }) => after)
    .map((delta) => {
      const source = delta.before ? undefined : deleted.get(delta.after?.id)?.shift();
      return source ? { ...delta, from: source.path, before: source.before } : delta;
    });
  return [...present, ...[...deleted.values()].flat()];
}
