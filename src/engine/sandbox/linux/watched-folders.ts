import { statSync, writeFileSync } from 'node:fs';
import { runTool } from '../system-tools.ts';

/** The kernel takes 2 MB of arguments. */
const FOLDERS_AT_ONCE = 2000;

/**
 * Marks this moment in the file `stamp`. The function that it returns says whether anything in the folders has been
 * added, removed or changed since.
 */
export function markTime(stamp: string): (folders: readonly string[]) => Promise<boolean> {
  writeFileSync(stamp, '');
  return async (folders) => {
    if (folders.length === 0) return false;
    if (!folders.every((dir) => statSync(dir, { throwIfNoEntry: false }))) return true;
    // A clock that was once wrong leaves files with dates that are still to come.
    writeFileSync(`${stamp}.now`, '');
    const between = ['-cnewer', stamp, '!', '-cnewer', `${stamp}.now`];
    for (let at = 0; at < folders.length; at += FOLDERS_AT_ONCE) {
      const some = folders.slice(at, at + FOLDERS_AT_ONCE);
      if ((await runTool('find', [...some, ...between, '-print', '-quit'])).stdout !== '') return true;
    }
    return false;
  };
}
