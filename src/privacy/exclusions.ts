import { existsSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { messageOf } from '../common/text/errors.ts';
import { readAtMost } from '../platform/read-at-most.ts';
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

interface IgnoreFiles {
  names: IsExcluded;
  /** Whether any lies in or above a folder. */
  govern(this: void, dir: string): boolean;
  /** Why one of those read so far cannot be used. Until it is mended, it names every file in its folder. */
  fault(this: void): Error | undefined;
  /** Throws that fault, if there is one. */
  requireUsable(this: void): void;
}

/** The `.gomiignore` files alone, for absolute paths without links. */
export function readIgnoreFiles(): IgnoreFiles {
  let fault: Error | undefined;
  const rulesOf = (file: string): Ignore | undefined => {
    const rules = ignore({ allowRelativePaths: true });
    try {
      return existsSync(file) ? rules.add(patternsIn(new TextDecoder().decode(readAtMost(file)))) : undefined;
    } catch (error) {
      fault ??= new Error(
        `No file in its folder is searched or sent to a model while ${file} cannot be read: ${messageOf(error)}`,
      );
      return rules.add('*');
    }
  };
  const known = new Map<string, { dir: string; rules: Ignore }[]>();
  const rulesIn = (dir: string): { dir: string; rules: Ignore }[] => {
    let found = known.get(dir);
    if (!found) {
      const rules = rulesOf(path.join(dir, '.gomiignore'));
      const above = dir === path.dirname(dir) ? [] : rulesIn(path.dirname(dir));
      known.set(dir, (found = rules ? [...above, { dir, rules }] : above));
    }
    return found;
  };
  return {
    names: (file) =>
      rulesIn(path.dirname(file)).some(({ dir, rules }) => rules.ignores(path.relative(dir, file).normalize() || '.')),
    govern: (dir) => rulesIn(dir).length > 0,
    fault: () => fault,
    requireUsable() {
      if (fault) throw fault;
    },
  };
}

/** A line that git would pass over, such as `./payroll` or `payroll\2024`, also counts as what its writer meant. */
function patternsIn(text: string): string[] {
  const lines = text.normalize().split(/\r\n?|\n/);
  return lines.flatMap((line) => {
    if (/^\s*#/.test(line) && !line.includes('\0')) return [];
    if (/\uFFFD/.test(line) || line.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8.');
    const meant = line.trimStart().replace(/\\(?=[\p{L}\p{N}._]|$)/gu, '/');
    return [line, meant.replace(/^(!?)\.\//, '$1/')];
  });
}
