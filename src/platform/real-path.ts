import { realpathSync } from 'node:fs';
import path from 'node:path';

/** The path with its links resolved, as far as it exists. */
export function realPath(file: string): string {
  const absolute = path.resolve(file);
  try {
    return realpathSync.native(absolute);
  } catch {
    const parent = path.dirname(absolute);
    return parent === absolute ? absolute : path.join(realPath(parent), path.basename(absolute));
  }
}

/** Whether an absolute path is `folder` or lies in it: by whole segments, and in any case on Windows and macOS. */
export function isInside(folder: string, file: string): boolean {
  const fold = (name: string): string => (process.platform === 'darwin' ? name.toLowerCase() : name);
  const relative = path.relative(fold(folder), fold(file));
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
