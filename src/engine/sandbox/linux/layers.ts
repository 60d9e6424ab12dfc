import { constants } from 'node:fs';
import { copyFile, glob, mkdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { copyFolder, CP_OPTIONS, requireCopied } from '../dependencies.ts';
import { runTool } from '../system-tools.ts';

export interface Layer {
  /** bubblewrap's option, up to the target. */
  how: string[];
  /** The folder that takes the changes: an overlay's upper one, or a whole copy. */
  written: string;
}

/**
 * For `find`. A sandbox maps one user and one group, and its overlays can change no other file: another group gives
 * "Value too large for defined data type", and root's files "Permission denied".
 */
const FOREIGN = ['(', '!', '-user', `${process.getuid?.()}`, '-o', '!', '-group', `${process.getgid?.()}`, ')'];

/** Folders with no foreign file. Looking takes as long as listing them, so the answer is kept for a while. */
const ownFolders = new Map<string, { changed: number; until: number }>();
const REMEMBER_MS = 5 * 60_000;

async function isAllOwn(source: string, limits: readonly string[]): Promise<boolean> {
  const { ctimeMs: changed } = await stat(source);
  const known = ownFolders.get(source);
  if (known?.changed === changed && known.until > Date.now()) return true;
  const { stdout } = await runTool('find', [source, ...limits, ...FOREIGN, '-print', '-quit']);
  if (!stdout) ownFolders.set(source, { changed, until: Date.now() + REMEMBER_MS });
  return !stdout;
}

export async function overlay(source: string, dir: string): Promise<Layer> {
  const [upper, work] = [path.join(dir, 'upper'), path.join(dir, 'work')];
  await Promise.all([upper, work].map((folder) => mkdir(folder, { recursive: true })));
  return { how: ['--overlay-src', source, '--overlay', upper, work], written: upper };
}

/** How to mount `source` so that it can be changed, with the changes going to `dir`. */
export async function dependencyLayer(source: string, dir: string, canOverlay: boolean): Promise<Layer> {
  if (!canOverlay) {
    await copyFolder(source, dir);
    return { how: ['--bind', dir], written: dir };
  }
  const layer = await overlay(source, dir);
  if (await isAllOwn(source, [])) return layer;
  // The user's own copies of the foreign files cover the originals.
  const copy = ['-exec', 'cp', ...CP_OPTIONS, '--parents', '-t', layer.written, '{}', '+'];
  requireCopied(source, await runTool('find', ['.', ...FOREIGN, '-prune', ...copy], source));
  return layer;
}

/** A cache can be huge and can be filled again, so one that is costly to share starts empty. */
export async function cacheLayer(source: string, dir: string, canOverlay: boolean): Promise<Layer> {
  if (canOverlay && (await isAllOwn(source, ['-maxdepth', '3']))) return overlay(source, dir);
  await mkdir(dir, { recursive: true });
  if (await canReflink(source, `${dir}.probe`)) await copyFolder(source, dir);
  return { how: ['--bind', dir], written: dir };
}

async function canReflink(source: string, probe: string): Promise<boolean> {
  for await (const entry of glob('**', { cwd: source, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    return copyFile(path.join(entry.parentPath, entry.name), probe, constants.COPYFILE_FICLONE_FORCE).then(
      () => true,
      () => false,
    );
  }
  return false;
}
