// Which files of a folder count. The workspace and the agents' copies are judged by the same walk.
import type { LeftOut } from '../../common/run/changes.ts';
import { isSecretFile } from '../../privacy/secret-files.ts';
import { breathe, childrenOf, isGone, isUnreadable, stampAt } from './disk.ts';
import { ignores, inside, withIgnoreFile, type Rules } from './ignore-rules.ts';
import { MAX_FILES, nameLargest } from './limits.ts';
import { childOf, folded, foldersOf, isGitName } from './names.ts';
import type { Repository } from './repository.ts';

export interface ListOptions {
  /** These count whatever the ignore rules say. */
  tracked: Iterable<string>;
  rules: Rules;
  /** A folder to pass over in silence. */
  hidden?: string;
  /** Reads a repository that lies inside. Without it, such a folder is an ordinary one. */
  nested?: (folder: string) => Promise<Repository | undefined>;
}

export interface Listing {
  files: string[];
  /** A folder stands for all that it holds. */
  leftOut: (LeftOut & { folder: boolean })[];
  /** The rules in each folder that was entered, or undefined where all that is not tracked is ignored. */
  rules: Map<string, Rules | undefined>;
  /** The stamp that each folder had before it was read. */
  stamps: Map<string, string>;
}

/** Files that tools put at the top of a folder of their own making: a Python environment, and a build cache. */
const GENERATED_MARKS = new Set(['pyvenv.cfg', 'CACHEDIR.TAG']);

/** Off Linux, git's name for a file may differ from the disk's in case or in the form of its accents. */
const keyOf = (path: string): string => (process.platform === 'linux' ? path : folded(path));

export async function listFolder(root: string, options: ListOptions): Promise<Listing> {
  const tracked = new Set(Array.from(options.tracked, keyOf));
  const trackedFolders = foldersOf(tracked);
  const listing: Listing = { files: [], leftOut: [], rules: new Map(), stamps: new Map() };
  const leaveOut = (path: string, reason: LeftOut['reason'], folder = false): void =>
    void listing.leftOut.push({ path, reason, folder });

  async function visit(folder: string, outer: Rules | undefined): Promise<void> {
    await breathe();
    let children: ReturnType<typeof childrenOf>;
    try {
      listing.stamps.set(folder, stampAt(root, folder));
      children = childrenOf(root, folder);
    } catch (error) {
      if (!folder || !(isGone(error) || isUnreadable(error))) throw error;
      return isGone(error) ? undefined : leaveOut(folder, 'unsupported', true);
    }
    const has = (wanted: string): boolean => children.some(({ name }) => name === wanted);
    const repository = folder && has('.git') ? await options.nested?.(folder) : undefined;
    if (repository) {
      const paths = repository.tracked.map((path) => keyOf(childOf(folder, path)));
      for (const path of paths) tracked.add(path);
      for (const path of foldersOf(paths)) trackedFolders.add(path);
    }
    let rules = repository?.rules ?? outer;
    if (rules && has('.gitignore')) rules = withIgnoreFile(rules, root, folder);
    if (rules && folder && !trackedFolders.has(keyOf(folder))) {
      const here = rules;
      const ignoresItself =
        has('.gitignore') && children.every(({ name, type }) => ignores(here, name, type.isDirectory()));
      if (ignoresItself || children.some(({ name }) => GENERATED_MARKS.has(name)))
        return leaveOut(folder, 'ignored', true);
    }
    listing.rules.set(folder, rules);

    for (const { name, type } of children) {
      const path = childOf(folder, name);
      if (path === options.hidden || name === '.git') continue;
      const key = keyOf(path);
      const isFolder = type.isDirectory();
      const ignored = (isFolder || !tracked.has(key)) && (!rules || ignores(rules, name, isFolder));
      // Git can store neither another spelling of `.git` nor a `.gitmodules` that is a link.
      if (isGitName(name) || (type.isSymbolicLink() && name.toLowerCase() === '.gitmodules')) {
        leaveOut(path, 'unsupported', isFolder);
      } else if (isFolder) {
        if (ignored && !trackedFolders.has(key) && !tracked.has(key)) leaveOut(path, 'ignored', true);
        else await visit(path, rules && !ignored ? inside(rules, name) : undefined);
      } else if (isSecretFile(path)) leaveOut(path, 'secret');
      else if (ignored) leaveOut(path, 'ignored');
      else if (!type.isFile() && !type.isSymbolicLink()) leaveOut(path, 'unsupported');
      else if (listing.files.push(path) > MAX_FILES) throw tooMany(listing.files);
    }
  }

  await visit('', options.rules);
  listing.files.sort();
  return listing;
}

/** Whether every folder still holds the same names. */
export const isCurrent = (root: string, { stamps }: Listing): boolean =>
  stamps.entries().every(([folder, stamp]) => stamp && stamp === stampAt(root, folder));

function tooMany(files: readonly string[]): Error {
  const groups = Map.groupBy(files, (path) => (path.includes('/') ? path.slice(0, path.indexOf('/') + 1) : './'));
  const counts = [...groups].map(([folder, paths]): [string, number] => [folder, paths.length]);
  return new Error(
    `There are more than ${MAX_FILES} files, which is Gomi's limit. Most are in ${nameLargest(counts, String)}. Add generated folders to .gitignore, or open a smaller folder.`,
  );
}
