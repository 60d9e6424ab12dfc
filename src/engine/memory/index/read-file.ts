import fs from 'node:fs';
import { isGone, isUnreadable, stampOf, statOf } from '../../files/disk.ts';
import { onDisk } from '../../files/names.ts';
import { secrets } from '../../secrets/secrets.ts';

/** A larger file is found by its path alone. */
const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** As for git, a file is binary if it has a zero byte this near its start. */
const SNIFFED_BYTES = 8000;

/** One for all files. A buffer for each would pile up faster than the collector notices. */
const buffer = Buffer.allocUnsafeSlow(MAX_FILE_BYTES);
const decoder = new TextDecoder();

function unlessLost<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isGone(error) || isUnreadable(error)) return undefined;
    throw error;
  }
}

export function stampNow(root: string, path: string): string | undefined {
  const stats = unlessLost(() => statOf(root, path));
  return stats && stampOf(stats);
}

/** A file's text without its secrets: empty if it is binary or very large, and undefined if it is no ordinary file. */
export function readText(root: string, path: string): { stamp: string; text: string } | undefined {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  const fd = unlessLost(() => fs.openSync(onDisk(root, path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    const stats = fs.fstatSync(fd);
    if (!stats.isFile()) return undefined;
    const stamp = stampOf(stats);
    const bytes = buffer.subarray(0, stats.size > MAX_FILE_BYTES ? 0 : fs.readSync(fd, buffer, 0, stats.size, 0));
    return { stamp, text: bytes.subarray(0, SNIFFED_BYTES).includes(0) ? '' : secrets.blank(decoder.decode(bytes)) };
  } finally {
    fs.closeSync(fd);
  }
}
