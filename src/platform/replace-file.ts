import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { realPath } from './real-path.ts';

/**
 * Writes a file for the user alone. Readers see the old content or the new, never half, and with `flush` so does whoever
 * comes after a power cut. A link, such as a dotfile manager makes, stays a link.
 */
export function replacePrivateFile(file: string, content: string | Buffer, { flush = true } = {}): void {
  const target = realPath(file);
  const temporary = `${target}.${randomUUID()}`;
  fs.mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(temporary, content, { mode: 0o600, flush });
    fs.renameSync(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
