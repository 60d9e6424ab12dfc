import * as vscode from 'vscode';
import type { Changes } from '../../bridge/methods/shapes.ts';
import { readShareable } from '../../bridge/protocol/guard.ts';
import { isFile, pathOfUri } from './open-files.ts';

const MAX_CHANGES = 5000;
const MAX_DIFF_CHARS = 100_000;

/** The built-in Git extension's `Status`, in its order. The rest are kinds of conflict. */
const STATUSES = [
  'staged: modified',
  'staged: added',
  'staged: deleted',
  'staged: renamed',
  'staged: copied',
  'modified',
  'deleted',
  'untracked',
  'ignored',
  'added',
  'renamed',
  'type changed',
];
const GROUPS = ['mergeChanges', 'indexChanges', 'workingTreeChanges', 'untrackedChanges'] as const;

/** The part of that extension's API that is used here. */
interface Repository {
  state: Record<(typeof GROUPS)[number], { uri: vscode.Uri; originalUri: vscode.Uri; status: number }[]>;
  status(): Promise<void>;
  diffWithHEAD(file: string): Promise<string>;
  diffIndexWithHEAD(file: string): Promise<string>;
}
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { repositories: Repository[] };
}

const statusName = (status: number): string => STATUSES[status] ?? 'conflict';

/** What the source control view shows now, without asking git. */
export function shownChanges(): { file: string; status: string }[] {
  const git = vscode.extensions.getExtension<GitExtension>('vscode.git');
  const repositories = git?.isActive && git.exports.enabled ? git.exports.getAPI(1).repositories : [];
  const changes = repositories.flatMap(({ state }) => GROUPS.flatMap((group) => state[group]));
  return changes.slice(0, MAX_CHANGES).map(({ uri, status }) => ({ file: uri.fsPath, status: statusName(status) }));
}

/** All changes, or those of one file with its diff. */
export async function getChanges(wanted?: string): Promise<Changes> {
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  if (!git?.enabled) throw new Error('Git is switched off in this window.');
  const isShareable = readShareable();
  const changes = [];
  for (const repository of git.getAPI(1).repositories) {
    // The view refreshes only while the window has the focus.
    await repository.status();
    for (const group of GROUPS) {
      for (const { uri, originalUri, status } of repository.state[group]) {
        if ((wanted && !isFile(uri, pathOfUri(wanted))) || !isShareable(originalUri.toString())) continue;
        const read = group === 'indexChanges' ? 'diffIndexWithHEAD' : 'diffWithHEAD';
        const diff = wanted && cut(await repository[read](uri.fsPath));
        changes.push({ uri: uri.toString(), status: statusName(status), diff });
      }
    }
  }
  return { changes: changes.slice(0, MAX_CHANGES) };
}

/** At a line's end, so that no secret is cut into a piece that redaction would miss. */
const cut = (diff: string): string =>
  diff.length > MAX_DIFF_CHARS
    ? `${diff.slice(0, diff.lastIndexOf('\n', MAX_DIFF_CHARS))}\n… (the rest is left out)`
    : diff;
