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
  const rules = new Map<string, Ignore | undefined>();
  const excludes = (file: string): boolean => {
    if (isSecretFile(file.replaceAll(path.sep, '/'))) return true;
    for (let child = file, dir = path.dirname(file); dir !== child; child = dir, dir = path.dirname(dir)) {
      if (!rules.has(dir)) rules.set(dir, readRules(path.join(dir, '.gomiignore')));
      if (rules.get(dir)?.ignores(path.relative(dir, file))) return true;
    }
    return false;
  };
  return (file) => [...new Set([path.resolve(file), realPath(file)])].some(excludes);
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
