// The text logs of Gomi's background processes, which may run for weeks.
import fs from 'node:fs';

const MAX_LOG_BYTES = 1024 ** 2;

/** It always appends, so that it can be emptied while it is open. With `fresh`, it starts empty. */
export function openLogFile(file: string, { fresh = false } = {}): number {
  if (fresh) fs.writeFileSync(file, '', { mode: 0o600 });
  return fs.openSync(file, 'a', 0o600);
}

/** From now on, whenever the log has outgrown its limit, the last of it moves to `FILE.1` and it starts again. */
export function keepLogShort(file: string): void {
  function trim(): void {
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= MAX_LOG_BYTES) return;
    const last = Buffer.alloc(MAX_LOG_BYTES);
    const fd = fs.openSync(file, 'r+');
    try {
      fs.readSync(fd, last, 0, last.length, size - last.length);
      // First, so that it works on a full disk.
      fs.ftruncateSync(fd);
    } finally {
      fs.closeSync(fd);
    }
    fs.writeFileSync(`${file}.1`, last, { mode: 0o600 });
  }
  quietly(trim);
  quietly(() => fs.watch(file, { persistent: false }, () => quietly(trim)).on('error', () => {}));
}

/** A fault of the log has nowhere to be told, and must not end the process. */
function quietly(work: () => unknown): void {
  try {
    work();
  } catch {
    // The next write, or the next start, tries again.
  }
}
