// Stands in for a native logger that would need a compiler. Without one, Code - OSS writes no logs and its Output
// panel stays empty.
import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';

const LEVELS = ['trace', 'debug', 'info', 'warning', 'error'];

export function setFlushOn() {}

export async function createAsyncRotatingLogger(_name, file, maxBytes) {
  mkdirSync(path.dirname(file), { recursive: true });
  let threshold = 0;
  let raw = false;
  let written = 0;
  const writer = (level) => (message) => {
    if (level < threshold) return;
    const time = new Date().toISOString().replace('T', ' ').slice(0, -1);
    const text = raw ? message : `${time} [${LEVELS[level]}] ${message}\n`;
    try {
      if (written > maxBytes) {
        written = 0;
        renameSync(file, `${file}.1`);
      }
      appendFileSync(file, text);
      written += text.length;
    } catch {
      // A full disk or a removed log folder must not take the IDE down.
    }
  };
  return {
    trace: writer(0),
    debug: writer(1),
    info: writer(2),
    warn: writer(3),
    error: writer(4),
    setLevel: (level) => void (threshold = level),
    clearFormatters: () => void (raw = true),
    setPattern() {},
    flush() {},
    drop() {},
  };
}
