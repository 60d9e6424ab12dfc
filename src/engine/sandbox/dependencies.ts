import { constants, existsSync, lstatSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { cp, glob, lstat, mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { foldersAbove } from '../files/names.ts';
import { entriesOf, isWithin, makeFolderIn, existingPath } from './real-paths.ts';
import type { SandboxOptions } from './sandbox.ts';
import { removeFolder, runTool } from './system-tools.ts';

const DEPENDENCY_FOLDER =
  /(^|\/)(node_modules|bower_components|\.yarn(\/(cache|unplugged))?|__pypackages__|\.tox|\.nox|\.pixi|target|vendor(\/bundle)?|\.gradle|Pods|\.build|deps|_build|\.dart_tool)$/;

export interface Dependency {
  /** In the workspace. */
  source: string;
  /** The same place in the copy: an empty folder. */
  inCopy: string;
}

/** The workspace's ignored dependencies, other than those in whose place the copy has something of its own. */
export function findDependencies({ workspace, copy, ignoredFolders }: SandboxOptions): Dependency[] {
  const found = new Map<string, Dependency>();
  for (const folder of ignoredFolders.toSorted()) {
    const source = path.resolve(workspace, folder);
    // A link named node_modules could lead to any folder of the user's.
    if (!isWithin(source, workspace) || existingPath(source) !== source) continue;
    if (foldersAbove(folder).some((outer) => found.has(path.resolve(workspace, outer)))) continue;
    const isEnvironment = ['pyvenv.cfg', 'conda-meta'].some((marker) => existsSync(path.join(source, marker)));
    if (!isEnvironment && !DEPENDENCY_FOLDER.test(folder.replace(/\/$/, ''))) continue;
    const relative = path.relative(workspace, source);
    const inCopy = path.join(copy, relative);
    if (makeFolderIn(copy, relative) && entriesOf(inCopy).length === 0) found.set(source, { source, inCopy });
  }
  return [...found.values()];
}

/** The copies belong to the user and share no inode with the originals. Times are kept, as build tools compare them. */
export const CP_OPTIONS = ['-R', '-P', '--preserve=mode,timestamps', '--reflink=auto'];

/** Copies a folder's contents, with reflinks where the disk has them. Files that the user cannot read are left out. */
export async function copyFolder(source: string, target: string): Promise<void> {
  await mkdir(target, { recursive: true });
  if (process.platform !== 'linux') {
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    const filter = process.platform === 'win32' ? copyJunction : undefined;
    return cp(source, target, { ...options, filter, mode: constants.COPYFILE_FICLONE });
  }
  requireCopied(source, await runTool('cp', [...CP_OPTIONS, '-T', source, target]));
}

/** On Windows any other link takes a privilege to make. False if there is nothing left to copy. */
function copyJunction(source: string, target: string): boolean {
  if (!lstatSync(source).isSymbolicLink()) return true;
  mkdirSync(path.dirname(target), { recursive: true });
  symlinkSync(readlinkSync(source), target, 'junction');
  return false;
}

export function requireCopied(source: string, { stderr }: { stderr: string }): void {
  const fault = stderr.split('\n').find((line) => line && !/Permission denied|No such file/.test(line));
  if (fault) throw new Error(`Could not copy ${source} for the sandbox: ${fault}`);
}

/** Where nothing can be mounted, the dependencies are copied into the copy, for as long as the sandbox lasts. */
export async function copyDependencies(options: SandboxOptions, cleanup: AsyncDisposableStack): Promise<void> {
  const copyRoot = existingPath(options.copy) ?? options.copy;
  for (const { source, inCopy } of findDependencies(options)) {
    const parent = path.join(copyRoot, path.relative(options.copy, path.dirname(inCopy)));
    cleanup.defer(async () => {
      // The agent may have put a link in the place of a folder above.
      if (existingPath(path.dirname(inCopy)) === parent) await removeFolder(inCopy);
    });
    await copyFolder(source, inCopy);
    await relocate(inCopy, options);
  }
}

/** Launchers and editable installs name the workspace. Left so, `.venv/bin/pip` in the copy would change the original. */
const NAMES_ITS_OWN_PATH = [
  '{bin,.bin,Scripts}/*',
  'pyvenv.cfg',
  '{lib/*,Lib}/site-packages/{*.pth,*.egg-link,__editable__*.py}',
];
const MAX_LAUNCHER_BYTES = 1 << 20;

async function relocate(dir: string, { workspace, copy }: SandboxOptions): Promise<void> {
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    if (!entry.isSymbolicLink()) continue;
    const link = path.join(entry.parentPath, entry.name);
    const target = await readlink(link);
    if (!isWithin(target, workspace) || existingPath(entry.parentPath) !== realUnder(dir, entry.parentPath)) continue;
    await rm(link);
    await symlink(path.join(copy, path.relative(workspace, target)), link, 'junction');
  }
  // On Windows pip's launcher is a binary that names the original environment. `python -m pip` still works.
  for await (const name of glob('Scripts/pip*.exe', { cwd: dir })) await rm(path.join(dir, name));
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const named = new RegExp(`${RegExp.escape(asBytes(workspace))}(?![\\w.-])`, 'g');
  for await (const name of glob(NAMES_ITS_OWN_PATH, { cwd: dir })) {
    const file = path.join(dir, name);
    const stats = await lstat(file);
    if (!stats.isFile() || stats.size > MAX_LAUNCHER_BYTES || existingPath(file) !== realUnder(dir, file)) continue;
    const text = await readFile(file, 'latin1');
    const moved = text.replace(named, () => asBytes(copy));
    if (moved === text || text.includes('\0')) continue;
    await rm(file);
    await writeFile(file, moved, { encoding: 'latin1', mode: stats.mode });
  }
}

/** The real path that `file` has if no link lies between `dir` and it. */
function realUnder(dir: string, file: string): string {
  return path.join(existingPath(dir) ?? dir, path.relative(dir, file));
}
