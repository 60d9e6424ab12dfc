import { lstatSync, mkdirSync, readdirSync, realpathSync, type Dirent } from 'node:fs';
import path from 'node:path';
import { isInside } from '../../platform/real-path.ts';

/** Whether `inner` is `outer` or lies under it. A relative path lies nowhere. */
export function isWithin(inner: string, outer: string): boolean {
  return path.isAbsolute(inner) && isInside(outer, inner);
}

/** Undefined if the path is relative, missing or out of this user's reach. */
export function existingPath(file: string | undefined): string | undefined {
  try {
    return file && path.isAbsolute(file) ? realpathSync.native(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Empty if the path is not a folder that this user can list. */
export function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The paths of a folder's entries. */
export function filesIn(dir: string): string[] {
  return entriesOf(dir).map(({ name }) => path.join(dir, name));
}

/** Makes a folder under `root`. False if a file or a link is in the way: an agent's link could lead anywhere. */
export function makeFolderIn(root: string, relative: string): boolean {
  let dir = root;
  for (const name of path.normalize(relative).split(path.sep)) {
    dir = path.join(dir, name);
    const stats = lstatSync(dir, { throwIfNoEntry: false });
    if (!stats) mkdirSync(dir);
    else if (!stats.isDirectory()) return false;
  }
  return true;
}
