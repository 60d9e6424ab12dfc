import { mkdirSync } from 'node:fs';
import path from 'node:path';

/** Where the workbench keeps its settings, extensions, logs and browser profile. */
export function workbenchDir(home: string): string {
  const dir = path.join(home, 'workbench');
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}
