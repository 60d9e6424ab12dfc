// What recent commits say about files: which change often, and which were changed under subjects like the query.
import { runGit } from '../../files/git.ts';
import { splitFields } from '../../files/names.ts';
import { termsOf } from '../terms.ts';

const MAX_COMMITS = 2000;
/** A larger commit is a reformatting or a move, and says nothing of any one file. */
const MAX_FILES_IN_COMMIT = 30;
/** A commit counts half as much as one that is this many commits newer. */
const HALF_LIFE = 300;

export interface History {
  /** The paths that each commit changed, newest first. */
  commits: string[][];
  /** The commits whose subject has the term. */
  byTerm: Map<string, number[]>;
  churn: Map<string, number>;
}

export const NO_HISTORY: History = { commits: [], byTerm: new Map(), churn: new Map() };

/** Held in memory only. A folder without a repository, without commits or with objects missing has none. */
export async function readHistory(root: string): Promise<History> {
  const format = ['-z', '--format=%x00%s', '--name-only', '--no-renames', '--relative', '--no-show-signature'];
  const output = await runGit(['log', `-${MAX_COMMITS}`, '--no-merges', ...format], { cwd: root }).catch(() => null);
  if (!output) return NO_HISTORY;
  const history: History = { commits: [], byTerm: new Map(), churn: new Map() };
  // Each commit is an empty field, its subject, then its paths, the first of them after a line break.
  const fields = splitFields(output);
  for (let start = 0, end = 0; start < fields.length; start = end) {
    end = fields.indexOf('', start + 2);
    if (end < 0) end = fields.length;
    if (end - start - 2 > MAX_FILES_IN_COMMIT) continue;
    const paths = fields.slice(start + 2, end).map((path) => Buffer.from(path.replace(/^\n/, '')).toString());
    const commit = history.commits.push(paths) - 1;
    for (const term of termsOf(fields[start + 1] ?? '')) {
      if (!history.byTerm.get(term)?.push(commit)) history.byTerm.set(term, [commit]);
    }
    for (const path of paths) history.churn.set(path, (history.churn.get(path) ?? 0) + 0.5 ** (commit / HALF_LIFE));
  }
  return history;
}

/** For each path, how much the subjects of its commits resemble the terms. */
export function pathsChangedFor({ commits, byTerm }: History, terms: readonly string[]): Map<string, number> {
  const likeness = new Map<number, number>();
  for (const term of terms) {
    const having = byTerm.get(term) ?? [];
    const rarity = Math.log(commits.length / having.length);
    for (const commit of having) likeness.set(commit, (likeness.get(commit) ?? 0) + rarity);
  }
  const best = Math.max(Math.log(MAX_COMMITS), ...likeness.values());
  const scores = new Map<string, number>();
  for (const [commit, score] of likeness) {
    const paths = commits[commit] ?? [];
    for (const path of paths) scores.set(path, (scores.get(path) ?? 0) + (score / best) ** 3 / Math.sqrt(paths.length));
  }
  return scores;
}
