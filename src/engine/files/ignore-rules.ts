import ignore, { type Ignore } from 'ignore';
import { MAX_SETTINGS_MIB, tooLarge } from '../../platform/read-at-most.ts';
import { isGone, isUnreadable, LINK, openFile } from './disk.ts';
import { childOf, nameFromBytes, nameToBytes } from './names.ts';

/** The ignore rules in force in one folder. */
export interface Rules {
  patterns: Ignore;
  ignoreCase: boolean;
  /** The folder's path from the top of its repository, which is what the patterns match. */
  folder: string;
}

/** Installed or generated, whatever the project's own rules forget. Any `.gitignore` can take one back with `!`. */
const BY_DEFAULT = `node_modules
bower_components/
.pnpm-store/
.venv/
__pycache__/
.mypy_cache/
.pytest_cache/
.ruff_cache/
.tox/
.gradle/
.next/
.nuxt/
.turbo/
.terraform/
.hg/
.svn/
.jj/
.DS_Store`;

const noPatterns = (ignoreCase: boolean): Ignore => ignore({ ignoreCase, allowRelativePaths: true });

/**
 * git matches bytes, so its `?` is half of an `é`. Each byte past ASCII becomes one character that has no other case and is
 * no kind of space.
 */
const bytewise = (text: string): string =>
  text.replace(/\P{ASCII}+/gu, (run) =>
    Array.from(nameToBytes(run), (byte) => String.fromCharCode(0xe000 + byte)).join(''),
  );

export function defaultRules(ignoreCase = process.platform !== 'linux'): Rules {
  return { patterns: noPatterns(ignoreCase).add(BY_DEFAULT), ignoreCase, folder: '' };
}

/** The text of an ignore file, in which each line spells names as they are spelt everywhere else. */
export function ignoreText(bytes: Buffer): string {
  const lines = bytes.toString('latin1').split('\n');
  return lines.map((line) => nameFromBytes(Buffer.from(line, 'latin1'))).join('\n');
}

/** Adds the text of an ignore file that lies in the rules' folder. Later patterns outrank earlier ones, as in git. */
export function withPatterns(rules: Rules, text: string): Rules {
  const prefix = rules.folder && `/${bytewise(rules.folder).replace(/[\\*?[\]]/g, '\\$&')}`;
  const lines = bytewise(text.replace(/^\ufeff/, '')).split(/\r?\n/);
  const rebased = lines
    // A lone `!` means nothing to git. With the folder before it, it would take back every folder there.
    .filter((line) => !/^(!?\s*$|#)/.test(line))
    .map((line) => {
      if (!prefix) return line;
      const [, not, pattern = ''] = /^(!?)(.*)$/s.exec(line) ?? [];
      const anchored = pattern.trimEnd().slice(0, -1).includes('/');
      return `${not}${prefix}/${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
    });
  return { ...rules, patterns: noPatterns(rules.ignoreCase).add(rules.patterns).add(rebased) };
}

/** Adds the `.gitignore` of `folder` under `root`, if it has one that is not a link. */
export function withIgnoreFile(rules: Rules, root: string, folder: string): Rules {
  try {
    const name = childOf(folder, '.gitignore');
    using file = openFile(root, name);
    if (!file || file.mode === LINK) return rules;
    // Passing it over would hand the files that it names to the agents.
    if (file.size > MAX_SETTINGS_MIB * 1024 ** 2) throw tooLarge(name);
    return withPatterns(rules, ignoreText(Buffer.concat([...file.chunks()])));
  } catch (error) {
    if (isUnreadable(error) || isGone(error)) return rules;
    throw error;
  }
}

export const inside = (rules: Rules, name: string): Rules => ({ ...rules, folder: childOf(rules.folder, name) });

export function ignores(rules: Rules, name: string, isFolder: boolean): boolean {
  return rules.patterns.ignores(bytewise(childOf(rules.folder, name)) + (isFolder ? '/' : ''));
}
