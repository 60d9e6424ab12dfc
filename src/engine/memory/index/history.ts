// What recent commits say about files: which change often, and which were changed under subjects like the query.
import { extname } from 'node:path/posix';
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
  /** For each extension of a file's name, its share of all churn. */
  shareByType: Map<string, number>;
}

const emptyHistory = (): History => ({ commits: [], byTerm: new Map(), churn: new Map(), shareByType: new Map() });
export const NO_HISTORY = emptyHistory();

/** Held in memory only. A folder without a repository, without commits or with objects missing has none. */
export async function readHistory(root: string): Promise<History> {
  const format = ['-z', '--format=%x00%s', '--name-only', '--no-renames', '--relative', '--no-show-signature'];
  const output = await runGit(['log', `-${MAX_COMMITS}`, '--no-merges', '--encoding=UTF-8', ...format], {
    cwd: root,
  }).catch(() => null);
  if (!output) return NO_HISTORY;
  const history = emptyHistory();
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
  const total = history.churn.values().reduce((sum, churn) => sum + churn, 0);
  for (const [path, churn] of history.churn) {
    history.shareByType.set(extname(path), (history.shareByType.get(extname(path)) ?? 0) + churn / total);
  }
  return history;
}

/** From 1 down to 0 for a word of every subject. "Fix" and "update" say what is done, not where, however rare in the code. */
export const freshnessOf = ({ byTerm }: History, term: string): number =>
  1 - Math.log1p(byTerm.get(term)?.length ?? 0) / Math.log(MAX_COMMITS + 2);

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
