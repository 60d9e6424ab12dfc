// Above each hunk: who wrote it, for which task, and what can be done about it.
import * as vscode from 'vscode';
import type { FileChange } from '../../common/run/changes.ts';
import { isReviewable } from '../../common/run/state.ts';
import type { Engines } from '../folders/engines.ts';
import { asLabel } from '../window/messages.ts';
import { addressOf, SCHEMES, uriOf } from './addresses.ts';
import type { HunkArgument } from './hunks.ts';
import { authorsOf, newest, proposalOf, reviewAt, runOf, tasksOf, type Review } from './review.ts';

const lensAt = (line: number, title: string, command = '', ...args: unknown[]): vscode.CodeLens =>
  new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title: asLabel(title), command, arguments: args });

/** For a change that has no hunks on the right side: a deletion, a binary, a rename or a mode. */
function wholeFileLenses(review: Review, uri: vscode.Uri, file: FileChange): vscode.CodeLens[] {
  const { base, tree } = proposalOf(review);
  const { folder, runId } = review;
  const open = (title: string, path: string, id: string): vscode.CodeLens =>
    lensAt(0, title, 'vscode.open', uriOf('tree', { folder, runId, path, tree: id, raw: true }));
  return [
    ...(isReviewable(runOf(review)) ? [lensAt(0, 'Drop', 'gomi.dropFile', uri)] : []),
    ...(file.binary && file.change !== 'added' ? [open('Open Old', file.from ?? file.path, base)] : []),
    ...(file.binary && file.change !== 'deleted' ? [open('Open New', file.path, tree)] : []),
    lensAt(0, authorsOf(review, tasksOf(review, file))),
  ];
}

export function registerLenses(context: vscode.ExtensionContext, engines: Engines): void {
  const changed = new vscode.EventEmitter<void>();

  async function provideCodeLenses({ uri, isDirty, lineCount }: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const { path, tree, raw } = addressOf(uri);
    const review = await reviewAt(engines, addressOf(uri));
    const proposal = runOf(review).proposal;
    const file = proposal?.files.find((other) => other.path === path);
    if (isDirty || raw || !file) return [];
    if (tree) return file.change === 'deleted' && tree === proposal?.base ? wholeFileLenses(review, uri, file) : [];
    const hunks = await review.engine.call('proposal.hunks', { ...newest(review), path }).catch(() => undefined);
    if (hunks?.length === 0) return wholeFileLenses(review, uri, file);
    return (hunks ?? []).flatMap((hunk) => {
      const line = Math.max(0, Math.min(hunk.newStart, lineCount) - 1);
      const argument: HunkArgument = { modifiedUri: uri, hunk };
      const actions = [
        lensAt(line, 'Drop', 'gomi.dropHunk', argument),
        lensAt(line, 'Comment', 'gomi.comment', argument),
      ];
      // The authors come last, where their length cannot push an action out of view.
      return [...(isReviewable(runOf(review)) ? actions : []), lensAt(line, authorsOf(review, hunk.taskIds))];
    });
  }

  context.subscriptions.push(
    changed,
    vscode.languages.registerCodeLensProvider([{ scheme: SCHEMES.proposal }, { scheme: SCHEMES.tree }], {
      provideCodeLenses,
      onDidChangeCodeLenses: changed.event,
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.scheme === SCHEMES.proposal && changed.fire()),
    engines.each((engine) => {
      const matters = new Set(['proposal.made', 'run.offered', 'task.added']);
      context.subscriptions.push(
        engine.onEvents((events) => events.some(({ type }) => matters.has(type)) && changed.fire()),
      );
    }),
  );
}
