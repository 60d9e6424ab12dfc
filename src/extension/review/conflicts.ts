import * as vscode from 'vscode';
import type { Conflict } from '../../common/run/changes.ts';
import { aboutFile } from '../../common/text/wording.ts';
import type { Engines } from '../folders/engines.ts';
import { notify } from '../window/messages.ts';
import { addressOf, SCHEMES, uriOf, type Address } from './addresses.ts';
import { readDocument } from './documents.ts';
import { mention, newest, reviewAt, runOf, type Review } from './review.ts';
import { readText } from './text.ts';

const SHOWN_CONFLICTS = 3;

export function describeConflicts(conflicts: readonly Conflict[]): string {
  const reasons = conflicts.slice(0, SHOWN_CONFLICTS).map(({ path, reason }) => aboutFile(path, reason));
  const more = conflicts.length - reasons.length;
  return [...reasons, ...(more > 0 ? [`And ${more} more.`] : [])].join(' ');
}

export function offerWaysOut(review: Review, conflicts: readonly Conflict[]): void {
  const mergeable = conflicts.some((conflict) => conflict.mergeable);
  notify('warning', `Nothing was written. ${describeConflicts(conflicts)}`, {
    ...(mergeable && { 'Open Merge Editor': () => resolveConflicts({ ...review, path: undefined }) }),
    'Send Back to the Author': () => sendBack(review),
  });
}

export async function sendBack(review: Review): Promise<void> {
  await review.engine.call('proposal.sendBack', newest(review));
  mention(`Run ${review.runId} is redoing its changes on the workspace as it is now.`);
}

/** Opens the merge editor on the given file, or on the first conflict that it can resolve. */
export async function resolveConflicts(review: Review): Promise<void> {
  const { conflicts } = runOf(review);
  if (conflicts.length === 0) throw new Error(`Run ${review.runId} has no conflict to resolve.`);
  const mergeable = conflicts.filter((conflict) => conflict.mergeable);
  const path = (mergeable.find((conflict) => conflict.path === review.path) ?? mergeable[0])?.path;
  if (path === undefined) return offerWaysOut(review, conflicts);

  const proposal = newest(review);
  const { base, current, proposed } = await review.engine.call('proposal.conflict', { ...proposal, path });
  const file = { folder: review.folder, runId: review.runId, path };
  await vscode.commands.executeCommand('_open.mergeEditor', {
    base: uriOf('tree', { ...file, tree: base }),
    input1: { uri: uriOf('tree', { ...file, tree: proposed }), title: 'Proposed', description: `run ${review.runId}` },
    input2: { uri: uriOf('tree', { ...file, tree: current }), title: 'Yours', description: 'the workspace now' },
    output: uriOf('merge', { ...file, tree: proposal.tree, current }),
  });
}

/** Makes the open merge editor's result a revision of the proposal. Returns its review, unless the user backs out. */
export async function completeMerge(engines: Engines): Promise<Review | undefined> {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri = input instanceof vscode.TabInputTextMerge ? input.result : undefined;
  if (uri?.scheme !== SCHEMES.merge) throw new Error('Open a conflict in the merge editor first.');
  const { tree, current, ...file } = addressOf(uri) as Required<Address>;
  const review = await reviewAt(engines, file);
  const accepted = await vscode.commands.executeCommand<{ successful: boolean }>('mergeEditor.acceptMerge');
  if (!accepted.successful) return undefined;
  const yours = await readText(review, current, file.path);
  if (!yours) throw new Error(`${file.path} is no longer text. Send the proposal back to its author instead.`);
  const base64 = (await yours.encode(await readDocument(uri))).toString('base64');
  await review.engine.call('proposal.resolve', { runId: review.runId, tree, path: file.path, current, base64 });
  return review;
}
