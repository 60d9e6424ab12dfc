import { closeSync, openSync, readSync } from 'node:fs';

/** Far above any settings, policy or ignore file that a person or a generator writes. */
export const MAX_SETTINGS_MIB = 1;

/** A file's bytes. It stops reading at the limit, so that a pipe or a device without an end is refused too. */
export function readAtMost(file: string, mebibytes = MAX_SETTINGS_MIB): Buffer {
  const fd = openSync(file, 'r');
  try {
    const chunks: Buffer[] = [];
    const chunk = Buffer.allocUnsafe(65_536);
    for (let size = 0; size <= mebibytes * 1024 ** 2;) {
      const count = readSync(fd, chunk);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, count)));
      size += count;
    }
    throw tooLarge(file, mebibytes);
  } finally {
    closeSync(fd);
  }
}

export const tooLarge = (file: string, mebibytes = MAX_SETTINGS_MIB): Error =>
  new Error(`${file} is larger than ${mebibytes} MiB, which is Gomi's limit for it. Shorten it, or remove it.`);
