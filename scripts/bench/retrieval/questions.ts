// Questions with known answers, from a repository's own history.
import { execa } from 'execa';

const QUESTIONS = 80;
const MAX_ANSWERS = 10;
const CODE = /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|swift|[ch](pp)?|cc|cs|php|lua|dart|exs?|zig)$/;
const NOT_PRODUCT = /(^|[/._-])(tests?|specs?|testing|docs?|examples?|playground|bench\w*)([/._-])|[a-z]Tests?\./;

export const isSource = (path: string): boolean => CODE.test(path) && !NOT_PRODUCT.test(path);

export interface Question {
  /** A commit's subject. */
  query: string;
  /** The source files that it modified. */
  answers: string[];
}

/** Clones the repository as it was before its latest commits, and makes a question of each of those. */
export async function questionsFrom(repository: string, clone: string, count = QUESTIONS): Promise<Question[]> {
  await execa('git', ['clone', '--quiet', '--shared', '--no-checkout', '--', repository, clone]);
  const git = async (...args: string[]): Promise<string[]> =>
    (await execa('git', ['-c', 'core.quotePath=false', ...args], { cwd: clone, lines: true })).stdout;
  const mainline = await git('rev-list', '--first-parent', 'HEAD');
  for (let back = 10; ; back = Math.ceil(back * 1.2)) {
    const base = mainline[Math.min(back, mainline.length - 1)] ?? 'HEAD';
    const existing = new Set(await git('ls-tree', '-r', '--name-only', base));
    const log = await git(
      'log',
      '--no-merges',
      '--no-renames',
      '--format=%x00%s',
      '--name-only',
      '--diff-filter=M',
      `${base}..HEAD`,
    );
    const questions = log
      .join('\n')
      .split('\0')
      .map((commit) => commit.split('\n'))
      .map(([query = '', ...paths]) => ({
        query,
        answers: paths.filter((path) => existing.has(path) && isSource(path)),
      }))
      .filter(({ answers }) => answers.length > 0 && answers.length <= MAX_ANSWERS);
    if (questions.length < count && back < mainline.length) continue;
    if (questions.length === 0) throw new Error(`${repository} has no commits that modify source files.`);
    await git('checkout', '--quiet', '--detach', base);
    return questions.slice(-count);
  }
}
