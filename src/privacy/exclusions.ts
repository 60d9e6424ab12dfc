import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { realPath } from '../platform/real-path.ts';
import { isSecretFile } from './secret-files.ts';

/** Whether the file at an absolute path must never be indexed or sent to a model. */
export type IsExcluded = (file: string) => boolean;

/**
 * The rules as they are now: secret files, and whatever a `.gomiignore` in any folder above a file names, in git's
 * syntax. A link counts under both its names. The result reads each `.gomiignore` once, so make a new one for each job.
 */
export function readExclusions(): IsExcluded {
  const { names } = readIgnoreFiles();
  const excludes = (file: string): boolean => isSecretFile(file.replaceAll(path.sep, '/')) || names(file);
  return (file) => [...new Set([path.resolve(file), realPath(file)])].some(excludes);
}

/** The `.gomiignore` files alone, for absolute paths without links. `govern` tells if any lies in or above a folder. */
export function readIgnoreFiles(): { names: IsExcluded; govern: (dir: string) => boolean } {
  const known = new Map<string, { dir: string; rules: Ignore }[]>();
  const rulesIn = (dir: string): { dir: string; rules: Ignore }[] => {
    let found = known.get(dir);
    if (!found) {
      const rules = readRules(path.join(dir, '.gomiignore'));
      const above = dir === path.dirname(dir) ? [] : rulesIn(path.dirname(dir));
      known.set(dir, (found = rules ? [...above, { dir, rules }] : above));
    }
    return found;
  };
  return {
    names: (file) =>
      rulesIn(path.dirname(file)).some(({ dir, rules }) => rules.ignores(path.relative(dir, file) || '.')),
    govern: (dir) => rulesIn(dir).length > 0,
  };
}

function readRules(file: string): Ignore | undefined {
  if (!existsSync(file)) return undefined;
  const rules = ignore({ allowRelativePaths: true });
  try {
    return rules.add(new TextDecoder().decode(readFileSync(file)));
  } catch {
    // Rules that cannot be read might name any file.
    return rules.add('*');
  }
}
