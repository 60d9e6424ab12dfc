// The few ways in which a file enters or leaves a place in the workspace. None goes through a link.
import fs from 'node:fs';
import PQueue from 'p-queue';
import { EXECUTABLE, LINK, obstacleAbove, statOf, syncPath, type Entry } from '../../files/disk.ts';
import { hasCode } from '../../files/git.ts';
import { onDisk, parentOf } from '../../files/names.ts';
import type { Store } from '../store/store.ts';
import { giveMetadata, givePermissions, metadataOf, offerMetadata, type Metadata } from './metadata.ts';

/** The workspace is no longer as it was when the write was planned. */
export class Interference extends Error {
  readonly path: string;

  constructor(path: string) {
    super(`${path} changed while Gomi was writing, so nothing was written. Try again.`);
    this.path = path;
  }
}

export interface NewFile {
  path: string;
  entry: Entry;
  /** Without them, the user's umask decides. */
  permissions?: number;
  metadata?: Metadata;
}

/** Writes blobs as new files, a piece at a time, and waits until the disk has them. */
export async function createFiles(store: Store, root: string, files: readonly NewFile[]): Promise<void> {
  let open: number | undefined;
  const ids = files.map(({ entry }) => entry.id);
  try {
    await store.streamBlobs(ids, (index) => {
      const { path, entry, permissions, metadata } = files[index] as NewFile;
      if (obstacleAbove(root, path)) throw new Interference(path);
      if (entry.mode === LINK) {
        const target: Buffer[] = [];
        return {
          write: (chunk) => target.push(chunk),
          end: () => fs.symlinkSync(Buffer.concat(target), onDisk(root, path)),
        };
      }
      const usual = entry.mode === EXECUTABLE ? 0o777 : 0o666;
      const fd = (open = fs.openSync(onDisk(root, path), 'wx', permissions === undefined ? usual : 0o600));
      return {
        write: (chunk) => fs.writeFileSync(fd, chunk),
        end() {
          // Windows syncs only through a handle that may write, which a read-only file does not give later.
          if (process.platform === 'win32') fs.fsyncSync(fd);
          if (metadata) giveMetadata(root, path, metadata);
          if (permissions !== undefined) givePermissions(root, path, permissions);
          open = undefined;
          fs.closeSync(fd);
        },
      };
    });
  } finally {
    if (open !== undefined) fs.closeSync(open);
  }
  await syncAll(
    root,
    files.filter(({ entry }) => entry.mode !== LINK).map(({ path }) => path),
  );
}

/** Several at a time, which a disk commits together. */
async function syncAll(root: string, paths: readonly string[]): Promise<void> {
  await new PQueue({ concurrency: 16 }).addAll(paths.map((path) => () => syncPath(onDisk(root, path))));
}

/** Moves a file or link to a path at which there must be nothing. */
export function moveFile(root: string, from: string, to: string): void {
  const blocked = obstacleAbove(root, from) ?? obstacleAbove(root, to);
  if (blocked ?? statOf(root, to)) throw new Interference(blocked ?? to);
  fs.renameSync(onDisk(root, from), onDisk(root, to));
}

/** As `moveFile`, for a path at which an editor might save at this very moment: a hard link cannot overwrite. */
export function placeFile(root: string, from: string, to: string): void {
  if (obstacleAbove(root, to) || !statOf(root, from)?.isFile()) return moveFile(root, from, to);
  try {
    fs.linkSync(onDisk(root, from), onDisk(root, to));
  } catch {
    // Either something is there, which this reports, or the disk has no hard links.
    return moveFile(root, from, to);
  }
  fs.unlinkSync(onDisk(root, from));
}

/** For a recovery, which takes Gomi's edit out of a file that the user has saved since. This alone overwrites. */
export function replaceFile(
  root: string,
  path: string,
  { temp, bytes, permissions = 0o600 }: { temp: string; bytes: Buffer; permissions?: number },
): void {
  fs.writeFileSync(onDisk(root, temp), bytes, { flag: 'wx', mode: 0o600, flush: true });
  offerMetadata(root, temp, metadataOf(root, path));
  givePermissions(root, temp, permissions);
  fs.renameSync(onDisk(root, temp), onDisk(root, path));
}

/** Removes a folder if it is empty. */
export function removeFolder(root: string, folder: string): void {
  try {
    if (!obstacleAbove(root, folder)) fs.rmdirSync(onDisk(root, folder));
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM')) throw error;
  }
}

export function syncFoldersOf(root: string, paths: readonly string[]): Promise<void> {
  return syncAll(
    root,
    [...new Set(paths.map(parentOf))].filter((folder) => statOf(root, folder)?.isDirectory()),
  );
}
