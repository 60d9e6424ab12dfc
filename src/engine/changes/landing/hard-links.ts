// A write never goes through a hard link. The other names may be a backup, a package store or files that nobody has
// reviewed, and a file that is rewritten in place is torn by a crash. So links last only where all names keep the same bytes.
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { FileChange, Warning } from '../../../common/run/changes.ts';
import { plural } from '../../../common/text/text.ts';
import { entryOnDisk, isDiskFull, obstacleAbove, sameEntry, statOf, type Entry } from '../../files/disk.ts';
import { onDisk } from '../../files/names.ts';
import type { Store } from '../store/store.ts';
import { metadataOf } from './metadata.ts';
import { createFiles, type NewFile } from './place-file.ts';

export interface Spot {
  root: string;
  path: string;
}

export interface Successor extends NewFile {
  /** The file in the workspace that it replaces or is renamed from. */
  source?: string;
  /** For an undo: where the apply has kept a link to the original. */
  original?: Spot;
}

export function hasOtherLinks(root: string, path: string): boolean {
  const stats = statOf(root, path);
  return Boolean(stats?.isFile() && stats.nlink > 1 && !obstacleAbove(root, path));
}

/** False across disks, and where the disk or the file's owner allows no link. */
export function tryLink(from: Spot, to: Spot): boolean {
  try {
    fs.linkSync(onDisk(from.root, from.path), onDisk(to.root, to.path));
    return true;
  } catch (error) {
    if (isDiskFull(error)) throw error;
    return false;
  }
}

/** The same for the names of one file that all get the same bytes. */
function familyOf(root: string, source: string, entry: Entry): string {
  const { dev, ino } = fs.lstatSync(onDisk(root, source), { bigint: true });
  return `${dev} ${ino} ${entry.mode} ${entry.id}`;
}

function isJustLike({ root, path }: Spot, { entry, permissions, metadata }: NewFile): boolean {
  return (
    hasOtherLinks(root, path) &&
    ((statOf(root, path)?.mode ?? 0) & 0o7777) === permissions &&
    isDeepStrictEqual(metadataOf(root, path), metadata) &&
    sameEntry(entryOnDisk(root, path), entry)
  );
}

/** As `createFiles`, but a linked file that is only moved or brought back stays itself, and names that change alike stay one file. */
export async function createOrLink(store: Store, root: string, files: readonly Successor[]): Promise<void> {
  const link = (from: Spot, { path }: NewFile): boolean => !obstacleAbove(root, path) && tryLink(from, { root, path });
  const fresh = files.filter((file) => {
    const spots = [file.original ?? [], file.source === undefined ? [] : { root, path: file.source }].flat();
    return !spots.some((spot) => isJustLike(spot, file) && link(spot, file));
  });
  const families = [
    ...Map.groupBy(fresh, (file) =>
      file.source !== undefined && hasOtherLinks(root, file.source) ? familyOf(root, file.source, file.entry) : file,
    ).values(),
  ] as [Successor, ...Successor[]][];
  await createFiles(
    store,
    root,
    families.map(([first]) => first),
  );
  const unlinked = families.flatMap(([{ path }, ...others]) => others.filter((file) => !link({ root, path }, file)));
  if (unlinked.length > 0) await createFiles(store, root, unlinked);
}

/** Tells the reviewer of the files that an apply would part from another of their names. */
export async function linkWarnings(
  store: Store,
  root: string,
  { base, tree, files }: { base: string; tree: string; files: readonly FileChange[] },
): Promise<Warning[]> {
  const changed: { source: string; family: string }[] = [];
  for (const { path, from: source = path, change } of files) {
    if (change === 'added' || change === 'deleted' || !hasOtherLinks(root, source)) continue;
    const [before, after] = await Promise.all([store.entry(base, source), store.entry(tree, path)]);
    if (after && !sameEntry(before, after) && statOf(root, source))
      changed.push({ source, family: familyOf(root, source, after) });
  }
  const families = Map.groupBy(changed, ({ family }) => family);
  const [first, ...rest] = changed
    .filter(({ source, family }) => (families.get(family)?.length ?? 0) < (statOf(root, source)?.nlink ?? 0))
    .map(({ source }) => source);
  if (first === undefined) return [];
  const subject = rest.length > 0 ? `${first} and ${plural(rest.length, 'other file')} have` : `${first} has`;
  const message = `${subject} hard links under other names. Those keep the old contents, and are no longer linked once you apply.`;
  return [{ path: first, message }];
}
