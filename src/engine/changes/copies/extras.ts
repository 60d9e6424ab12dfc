// The secret or ignored files that the user has listed for copies.
import fs from 'node:fs';
import path from 'node:path';
import { breathe, childrenOf, obstacleAbove, statOf } from '../../files/disk.ts';
import { childOf, foldersAbove, isInnerPath, onDisk, parentOf } from '../../files/names.ts';
import { homeInWorkspace, type Place } from '../workspace.ts';

const literalOf = (pattern: string): string => path.posix.normalize(pattern).replace(/\/$/, '');

/** Copies them from the workspace into `dir`, and returns their paths. What the copy has already is left alone. */
export async function copyExtras(place: Place, dir: string, patterns: readonly string[]): Promise<string[]> {
  const { workspace } = place;
  const home = homeInWorkspace(place);
  const copied: string[] = [];
  async function copy(file: string, named: boolean): Promise<void> {
    if (!isInnerPath(file) || [...foldersAbove(file), file].includes(home) || obstacleAbove(dir, file)) return;
    const source = onDisk(workspace, file);
    const stats = statOf(workspace, file);
    if (stats?.isDirectory()) {
      for (const { name } of childrenOf(workspace, file)) await copy(childOf(file, name), false);
      return;
    }
    if (!stats || statOf(dir, file)) return;
    // A `.env` that the user names is often a link to a file kept elsewhere, which the sandbox would not show.
    const isFile = stats.isFile() || (named && fs.statSync(source, { throwIfNoEntry: false })?.isFile());
    if (!isFile && !stats.isSymbolicLink()) return;
    fs.mkdirSync(onDisk(dir, parentOf(file)), { recursive: true });
    if (isFile) fs.copyFileSync(source, onDisk(dir, file), fs.constants.COPYFILE_FICLONE);
    else fs.symlinkSync(fs.readlinkSync(source, 'buffer'), onDisk(dir, file));
    copied.push(file);
    await breathe();
  }
  for (const pattern of patterns) {
    const literal = literalOf(pattern);
    if (!isInnerPath(literal)) {
      throw new Error(
        `"${pattern}" is listed for copying, but is not a path inside the workspace. Remove it from the list.`,
      );
    }
    const matches = statOf(workspace, literal) ? [literal] : fs.globSync(literal, { cwd: workspace });
    for (const match of matches) await copy(match.replaceAll(path.sep, '/'), true);
  }
  return copied;
}

/** Whether `copyExtras` would copy the file. */
export function isListed(file: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) =>
    [...foldersAbove(file), file].some(
      (at) => at === literalOf(pattern) || path.posix.matchesGlob(at, literalOf(pattern)),
    ),
  );
}
