// A disk that folds case or accents finds a renamed file under its next name already, so only the names that its folders
// list can be believed.
import { childrenOf, obstacleAbove, statOf } from '../../files/disk.ts';
import { childOf, folded, foldersOf, parentOf } from '../../files/names.ts';
import type { Delta } from '../store/trees.ts';

/** The folded names of the files and folders that these changes give another spelling, which the disk does not list yet. */
export function respeltBy(root: string, deltas: readonly Delta[]): Set<string> {
  const withFolders = (paths: string[]): Set<string> => new Set(paths).union(foldersOf(paths));
  const going = withFolders(deltas.filter(({ after }) => !after).map(({ path }) => path));
  const coming = withFolders(deltas.filter(({ before }) => !before).map(({ path }) => path));
  const goingByFold = new Set(Array.from(going, folded));
  const listings = new Map<string, Set<string>>();
  function isListed(path: string): boolean {
    const folder = parentOf(path);
    if (!listings.has(folder)) {
      const isThere = (!folder || isListed(folder)) && !obstacleAbove(root, path) && statOf(root, folder);
      listings.set(folder, new Set(isThere ? childrenOf(root, folder).map(({ name }) => childOf(folder, name)) : []));
    }
    return listings.get(folder)?.has(path) ?? false;
  }
  return new Set([...coming].filter((path) => goingByFold.has(folded(path)) && !isListed(path)).map(folded));
}
