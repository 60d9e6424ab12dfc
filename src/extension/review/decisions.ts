import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { CheckResult } from '../../common/run/changes.ts';
import { checkBadge } from '../../common/run/state.ts';
import { plural } from '../../common/text/text.ts';
import { excerpt } from '../../common/text/wording.ts';
import type { Install } from '../../platform/install.ts';
import { notify, withProgress } from '../window/messages.ts';
import type { Comments } from './comments.ts';
import { describeConflicts, offerWaysOut } from './conflicts.ts';
import { newest, runOf, saveEdits, type Review } from './review.ts';
import type { ReviewTabs } from './tabs.ts';

const SHOWN_FAILURES = 10;

const ask = <T extends string>(message: string, detail: string, ...choices: T[]): Thenable<T | undefined> =>
  vscode.window.showWarningMessage(message, { modal: true, detail }, ...choices);

export async function approve(review: Review, tabs: ReviewTabs, comments: Comments): Promise<void> {
  await saveEdits(review);
  await tabs.settled();
  // Fixed from here on: the engine refuses if the run moves on while a question is open.
  const proposal = newest(review);
  const requirePreview = vscode.workspace.getConfiguration('gomi.review').get('requirePreview', true);
  if (requirePreview && runOf(review).viewedTree !== proposal.tree) {
    await tabs.open(review);
    return notify('info', 'Nothing was applied yet. Read the changes, then approve.');
  }
  const unsent = comments.pending(review);
  if (unsent > 0) {
    const choice = await ask(
      `${plural(unsent, 'comment')} not sent`,
      'Approving discards them.',
      'Send',
      'Approve Anyway',
    );
    if (choice !== 'Approve Anyway') return choice && comments.send(review);
  }

  let force = false;
  if (checkBadge(runOf(review)) === 'stale') {
    const detail = 'The proposal or the workspace has changed since the check ran.';
    const choice = await ask('The check is out of date', detail, 'Check, Then Apply', 'Apply Without Checking');
    if (!choice) return;
    force = choice === 'Apply Without Checking';
  }
  const title = `Applying run ${review.runId}${!force && runOf(review).check ? ', once its check holds' : ''}`;
  let outcome = await withProgress(title, review.engine.call('proposal.apply', { ...proposal, force }));
  if (outcome.status === 'check-failed') {
    if (!(await overrides(outcome.check))) return;
    outcome = await review.engine.call('proposal.apply', { ...proposal, force: true });
  }
  if (outcome.status === 'conflict') return offerWaysOut(review, outcome.conflicts);
  if (outcome.status !== 'applied') return;
  const { files, unsaved, reminders } = outcome;
  const todo = [
    // Until then the disk holds only a part of what was checked.
    ...(unsaved.length > 0 ? [`Not saved yet, with your own edits: ${excerpt(unsaved.join(', '))}.`] : []),
    ...(reminders.length > 0 ? [`Now run: ${reminders.join('; ')}`] : []),
  ];
  const save = (): Promise<unknown> =>
    Promise.all(
      unsaved.map(async (file) => vscode.workspace.save(vscode.Uri.joinPath(review.engine.folder.uri, file))),
    );
  notify(
    todo.length > 0 ? 'warning' : 'info',
    [`Applied run ${review.runId}: ${plural(files.length, 'file')}.`, ...todo].join(' '),
    { ...(unsaved.length > 0 && { Save: save }), Undo: () => undo(review) },
  );
}

async function overrides({ command, newFailures, log }: CheckResult): Promise<boolean> {
  const more = newFailures.length - SHOWN_FAILURES;
  const detail = [`${command} fails with these changes. Nothing was written.`, ...newFailures.slice(0, SHOWN_FAILURES)];
  if (more > 0) detail.push(`and ${more} more`);
  const choice = await ask('The check fails', detail.join('\n'), 'Show Log', 'Apply Anyway');
  if (choice === 'Show Log') {
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content: log, language: 'log' }));
  }
  return choice === 'Apply Anyway';
}

export async function reject({ engine, runId }: Review): Promise<void> {
  await engine.call('proposal.reject', { runId });
  notify('info', `Rejected run ${runId}. Nothing was written.`);
}

export async function undo({ engine, runId }: Review): Promise<void> {
  const outcome = await engine.call('proposal.undo', { runId });
  if (outcome.status === 'undone') notify('info', `Took back run ${runId}: ${plural(outcome.files.length, 'file')}.`);
  else
    notify(
      'warning',
      `Run ${runId} was not taken back, and nothing was written. ${describeConflicts(outcome.conflicts)}`,
    );
}

export async function tryIt(review: Review, install: Install): Promise<void> {
  await saveEdits(review);
  vscode.window
    .createTerminal({
      name: `Try run ${review.runId}`,
      iconPath: new vscode.ThemeIcon('beaker'),
      cwd: review.folder,
      shellPath: install.node,
      shellArgs: [...install.nodeArguments('cli'), 'try', review.runId, '--dir', review.folder],
    })
    .show();
}

export async function savePatch(review: Review): Promise<void> {
  await saveEdits(review);
  // Not in the workspace, where the next run would take it for part of the project.
  const name = `${path.basename(review.folder)}-run-${review.runId}.patch`;
  const defaultUri = vscode.Uri.file(path.join(os.homedir(), name));
  const uri = await vscode.window.showSaveDialog({ defaultUri, title: 'Save the proposal as a patch' });
  if (!uri) return;
  const { base64 } = await review.engine.call('proposal.patch', { runId: review.runId });
  await vscode.workspace.fs.writeFile(uri, Buffer.from(base64, 'base64'));
  notify('info', `Saved ${uri.fsPath}. git apply takes it.`);
}
