// Reading and removing files without ever following a link. The calls are synchronous, which is several times faster
// over many small files; long loops call `breathe`.
import { createHash, randomUUID, type Hash } from 'node:crypto';
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../common/text/errors.ts';
import { replacePrivateFile } from '../../platform/replace-file.ts';
import { hasCode } from './git.ts';
import { childOf, foldersAbove, nameFromBytes, nameToBytes, onDisk, parentOf } from './names.ts';

export const FILE = '100644';
export const EXECUTABLE = '100755';
export const LINK = '120000';

/** A file or link, as git knows it. */
export interface Entry {
  mode: string;
  id: string;
}

export const sameEntry = (a?: Entry, b?: Entry): boolean => a?.id === b?.id && a?.mode === b?.mode;

/** Some disks keep no permissions, and give every file the same. */
export const sameContent = (a?: Entry, b?: Entry): boolean =>
  a?.id === b?.id && (a?.mode === LINK) === (b?.mode === LINK);

export const blobHash = (size: number): Hash => createHash('sha1').update(`blob ${size}\0`);

let lastBreath = 0;

/** Lets the engine answer its clients, if it has not had the chance lately. */
export async function breathe(): Promise<void> {
  if (performance.now() - lastBreath < 15) return;
  await setImmediate();
  lastBreath = performance.now();
}

export function statOf(root: string, path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(root, path), { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Whether two paths are one file. NTFS's ids need all their 64 bits. */
export function isSameFile(root: string, a: string, b: string): boolean {
  const idOf = (path: string): bigint | undefined =>
    statOf(root, path) && fs.lstatSync(onDisk(root, path), { bigint: true }).ino;
  return idOf(a) !== undefined && idOf(a) === idOf(b);
}

/** The outermost thing above a path that is a link or a file instead of a folder. */
export function obstacleAbove(root: string, path: string): string | undefined {
  return foldersAbove(path).find((folder) => statOf(root, folder)?.isDirectory() === false);
}

export function childrenOf(root: string, folder: string): { name: string; type: fs.Dirent<string | Buffer> }[] {
  const found = fs.readdirSync(onDisk(root, folder), { withFileTypes: true });
  if (!found.some(({ name }) => name.includes('\ufffd'))) return found.map((type) => ({ name: type.name, type }));
  const raw = fs.readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: 'buffer' });
  return raw.map((type) => ({ name: nameFromBytes(type.name), type }));
}

/** File times come from a clock that ticks every few milliseconds. */
export const CLOCK_TICK_MS = 20;

/**
 * A value that changes whenever the file does; no program can set the change time. It is empty for a file so fresh
 * that a second write could still get the same time, which is up to two seconds where a disk keeps whole seconds.
 */
export function stampOf({ ino, size, mode, mtimeMs, ctimeMs }: fs.Stats): string {
  const settled = Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : CLOCK_TICK_MS);
  return settled ? `${ino} ${size} ${mode} ${mtimeMs} ${ctimeMs}` : '';
}

export function stampAt(root: string, path: string): string {
  const stats = statOf(root, path);
  return stats ? stampOf(stats) : '';
}

export interface OpenFile extends Disposable {
  mode: string;
  size: number;
  stamp: string;
  /** Its bytes, a piece at a time. There are fewer than `size` if it shrinks meanwhile. */
  chunks(): Iterable<Buffer>;
}

export const CHUNK_BYTES = 1024 * 1024;

/** Undefined if the path is not a file or link under the real path `root`, even while an agent swaps folders for links. */
export function openFile(root: string, path: string): OpenFile | undefined {
  const file = onDisk(root, path);
  const found = statOf(root, path);
  if (found?.isSymbolicLink()) {
    const target = fs.readlinkSync(file, 'buffer');
    if (obstacleAbove(root, path)) return undefined;
    return { mode: LINK, size: target.length, stamp: stampOf(found), chunks: () => [target], [Symbol.dispose]() {} };
  }
  if (!found?.isFile()) return undefined;
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  const stats = fs.fstatSync(fd);
  if (!stats.isFile() || !liesIn(fd, root, path)) {
    fs.closeSync(fd);
    return undefined;
  }
  return {
    mode: stats.mode & 0o100 ? EXECUTABLE : FILE,
    size: stats.size,
    stamp: stampOf(stats),
    *chunks() {
      for (let at = 0, count = 1; at < stats.size && count > 0; at += count) {
        const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, stats.size - at));
        count = fs.readSync(fd, chunk, 0, chunk.length, at);
        yield chunk.subarray(0, count);
      }
    },
    [Symbol.dispose]: () => fs.closeSync(fd),
  };
}

function liesIn(fd: number, root: string, path: string): boolean {
  if (process.platform !== 'linux') return !obstacleAbove(root, path);
  const folder = nameToBytes(`${childOf(root, parentOf(path))}/`.replace(/\/+$/, '/'));
  return fs.readlinkSync(`/proc/self/fd/${fd}`, 'buffer').subarray(0, folder.length).equals(folder);
}

/** The id that the file would have in the store. */
export function entryOnDisk(root: string, path: string): Entry | undefined {
  try {
    using file = openFile(root, path);
    if (!file) return undefined;
    const hash = blobHash(file.size);
    for (const chunk of file.chunks()) hash.update(chunk);
    return { mode: file.mode, id: hash.digest('hex') };
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
}

/** The bytes of an ordinary file of at most `limit` bytes. */
export function readSmallFile(root: string, path: string, limit: number): Buffer | undefined {
  using file = openFile(root, path);
  return file && file.mode !== LINK && file.size <= limit ? Buffer.concat([...file.chunks()]) : undefined;
}

/** Folders can be nested deeper than any path may be long, so a removal moves those this far down up to its top. */
const MAX_REMOVAL_REACH = 256;

/** Removes whatever is at the path, read-only folders included. Of a link, only the link goes. */
export async function removeAll(root: string, path: string, top = path): Promise<void> {
  const stats = statOf(root, path);
  if (!stats) return;
  if (!stats.isDirectory()) return fs.unlinkSync(onDisk(root, path));
  if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(onDisk(root, path), 0o700);
  if (path.length - top.length > MAX_REMOVAL_REACH) {
    const moved = childOf(top, randomUUID());
    await fs.promises.rename(onDisk(root, path), onDisk(root, moved));
    return removeAll(root, moved, top);
  }
  for (const { name } of childrenOf(root, path)) await removeAll(root, childOf(path, name), top);
  fs.rmdirSync(onDisk(root, path));
  await breathe();
}

/** The space taken under a folder, which others may be changing. */
export async function sizeOf(root: string, path = ''): Promise<number> {
  let size = 0;
  try {
    const stats = statOf(root, path);
    size = (stats?.blocks ?? 0) * 512;
    if (stats?.isDirectory())
      for (const { name } of childrenOf(root, path)) size += await sizeOf(root, childOf(path, name));
  } catch (error) {
    if (!isUnreadable(error) && !isGone(error)) throw error;
  }
  await breathe();
  return size;
}

export const isUnreadable = (error: unknown): boolean => hasCode(error, 'EACCES', 'EPERM', 'EBUSY', 'ENAMETOOLONG');

/** As Node, git and SQLite say it. */
export const isDiskFull = (error: unknown): boolean =>
  /no space left on device|out of diskspace|disk quota exceeded|EDQUOT|disk (that holds .* )?is full/i.test(
    messageOf(error),
  );

/** It was removed, or became another kind of thing, after it was listed. */
export const isGone = (error: unknown): boolean => hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL');

/** Replaces one of Gomi's own files in one step. With `flush`, its bytes are on the disk before it has its name. */
export function saveJson(file: string, value: unknown, { flush = false } = {}): void {
  replacePrivateFile(file, JSON.stringify(value), { flush });
}

/** Waits until the disk has a file's bytes, or a folder's names. Windows can do neither through a handle that only reads. */
export async function syncPath(file: string | Buffer): Promise<void> {
  if (process.platform === 'win32') return;
  await using handle = await fs.promises.open(file, 'r');
  await handle.sync().catch((error: unknown) => {
    // Some network and virtual disks cannot sync a folder.
    if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error;
  });
}
