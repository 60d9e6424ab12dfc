// All that Gomi ever asks of the user's own git. None of these commands writes, refreshes the index or runs a filter.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../../common/text/errors.ts';
import { readAtMost } from '../../platform/read-at-most.ts';
import { isGone, isUnreadable } from './disk.ts';
import { runGit } from './git.ts';
import { defaultRules, ignores, ignoreText, inside, withIgnoreFile, withPatterns, type Rules } from './ignore-rules.ts';
import { splitFields } from './names.ts';

/** What git knows of a folder. Paths are relative to that folder. */
export interface Repository {
  /** Files, and submodules. */
  tracked: string[];
  /** The tracked files that a sparse checkout leaves off the disk. */
  sparse: string[];
  /** From everywhere but the folder's own `.gitignore`. */
  rules: Rules;
  /** Whether `core.excludesFile` or `info/exclude`, wherever they lie, has changed since. */
  isStale(this: void): boolean;
}

const NO_REPOSITORY: Repository = { tracked: [], sparse: [], rules: defaultRules(), isStale: () => false };

/** The repository that holds a workspace, at its top or further up. */
export async function repositoryAround(dir: string): Promise<Repository> {
  let top = dir;
  while (!fs.existsSync(path.join(top, '.git'))) {
    if (top === path.dirname(top)) return NO_REPOSITORY;
    top = path.dirname(top);
  }
  const repository = await readRepository(top, dir);
  if (!repository) return NO_REPOSITORY;
  let { rules } = repository;
  for (const name of path.relative(top, dir).split(path.sep).filter(Boolean)) {
    rules = withIgnoreFile(rules, top, rules.folder);
    // A project under a folder that some outer repository ignores, such as a home folder's, is no part of it.
    if (repository.tracked.length === 0 && ignores(rules, name, true)) return NO_REPOSITORY;
    rules = inside(rules, name);
  }
  return { ...repository, rules };
}

/** Undefined if the `.git` in `top` is not a repository, as when a worktree's main checkout has been deleted. */
export async function readRepository(top: string, cwd = top): Promise<Repository | undefined> {
  const ask = (...args: string[]): Promise<Buffer> =>
    runGit(args, { cwd, env: { GIT_CEILING_DIRECTORIES: path.dirname(top) } });
  const askPath = async (from: string, ...args: string[]): Promise<string> =>
    path.resolve(from, (await ask(...args)).toString().slice(0, -1));
  const usual = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'git', 'ignore');
  try {
    const [index, ignoreCase, ...ignoreFiles] = await Promise.all([
      ask('ls-files', '-z', '-t', '--cached'),
      ask('config', '--type=bool', '--default=false', '--get', 'core.ignoreCase'),
      askPath(top, 'config', '--type=path', `--default=${usual}`, '--get', 'core.excludesFile'),
      askPath(cwd, 'rev-parse', '--git-path', 'info/exclude'),
    ]);
    const lines = splitFields(index);
    return {
      isStale: changeOf(ignoreFiles),
      tracked: lines.map((line) => line.slice(2)),
      sparse: lines.filter((line) => line.startsWith('S')).map((line) => line.slice(2)),
      rules: ignoreFiles.map(readIfPresent).reduce(withPatterns, defaultRules(ignoreCase.includes('true'))),
    };
  } catch (error) {
    if (
      /not a git repository|invalid gitfile format|no path in gitfile|gitfile does not point to/.test(messageOf(error))
    )
      return undefined;
    throw error;
  }
}

/** The folder's path from the top of its repository, with a closing slash. Empty at the top, and without a repository. */
export async function prefixInRepository(dir: string): Promise<string> {
  const output = await runGit(['rev-parse', '--show-prefix'], { cwd: dir }).catch(() => '');
  return output.toString().slice(0, -1);
}

function changeOf(files: readonly string[]): () => boolean {
  const stamp = (): string => files.map((file) => fs.existsSync(file) && fs.statSync(file).ctimeMs).join();
  const before = stamp();
  return () => stamp() !== before;
}

function readIfPresent(file: string): string {
  try {
    return fs.statSync(file).isFile() ? ignoreText(readAtMost(file)) : '';
  } catch (error) {
    if (isGone(error) || isUnreadable(error)) return '';
    throw error;
  }
}
