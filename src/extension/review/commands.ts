import * as vscode from 'vscode';
import { canUndo, isReviewable, type Run } from '../../common/run/state.ts';
import { readyEngine, type Engines } from '../folders/engines.ts';
import { registerCommands } from '../window/messages.ts';
import { pathIn, unsavedTabs } from '../window/unsaved-buffers.ts';
import { editCheck, workspaceSettings } from '../commands/workspace-settings.ts';
import { addressOf, isReviewUri } from './addresses.ts';
import { registerComments } from './comments.ts';
import { completeMerge, resolveConflicts, sendBack } from './conflicts.ts';
import { approve, reject, savePatch, tryIt, undo } from './decisions.ts';
import { registerDocuments } from './documents.ts';
import { registerDrift } from './drift.ts';
import { dropFile, dropHunk, restore, type HunkArgument } from './hunks.ts';
import { registerLenses } from './lenses.ts';
import { pickFile, pickProposal } from './picks.ts';
import { reviewAt, runOf, type Review } from './review.ts';
import { registerTabs } from './tabs.ts';

/** From the office; from a menu, the address of its tab or file; from the palette or a key, nothing. */
type Argument = { folder?: string; runId?: string; path?: string } | vscode.Uri | undefined;

const CAN = {
  review: { fits: isReviewable, none: 'No proposal is waiting for review' },
  undo: { fits: (run: Run) => canUndo(run, Date.now()), none: 'No applied run can be taken back' },
  resolve: { fits: (run: Run) => isReviewable(run) && run.conflicts.length > 0, none: 'No proposal has a conflict' },
};

export function registerReview(context: vscode.ExtensionContext, engines: Engines): void {
  registerDocuments(context, engines);
  registerLenses(context, engines);
  registerDrift(context, engines);
  const tabs = registerTabs(context, engines);
  const comments = registerComments(context, engines);
  // A run that the command line starts must see this window's unsaved buffers, in whichever folder they are.
  const connect = (uri: vscode.Uri): void => {
    // One folder of a window may lie inside another.
    for (const folder of vscode.workspace.workspaceFolders ?? [])
      if (pathIn(folder, uri)) engines.get(folder.uri.fsPath);
  };
  const connectDocument = ({ uri, isDirty }: vscode.TextDocument): void => (isDirty ? connect(uri) : undefined);
  vscode.workspace.textDocuments.forEach(connectDocument);
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(connectDocument),
    vscode.workspace.onDidChangeTextDocument(({ document }) => connectDocument(document)),
    vscode.window.tabGroups.onDidChangeTabs(() => unsavedTabs().forEach(connect)),
  );

  const named = (argument: Argument): Exclude<Argument, vscode.Uri> =>
    argument instanceof vscode.Uri ? (isReviewUri(argument) ? addressOf(argument) : undefined) : argument;

  /** The run that is named, or else the one on the screen, or else the newest that fits. */
  async function find(argument: Argument, fits: (run: Run) => boolean): Promise<Review | undefined> {
    const { folder, runId, path } = named(argument) ?? {};
    if (folder && runId) return reviewAt(engines, { folder, runId, path });
    const active = folder ? undefined : tabs.active();
    // Another run must never stand in for the one that the user is looking at.
    if (active) return active;
    const engine = await readyEngine(engines, folder);
    const runs = Object.values(engine.state.runs).filter(fits);
    const run = runs.sort((a, b) => (a.appliedAt ?? a.startedAt) - (b.appliedAt ?? b.startedAt)).at(-1);
    return run && { engine, folder: engine.folder.uri.fsPath, runId: run.id };
  }

  const on =
    (action: (review: Review) => Promise<void>, { fits, none }: (typeof CAN)['undo'] = CAN.review) =>
    async (argument: Argument): Promise<void> => {
      const review = await find(argument, fits);
      if (!review) throw new Error(`${none} in this folder.`);
      await action(review);
    };

  const open = async (review?: Review): Promise<void> => review && tabs.open(review);

  registerCommands(context, {
    'gomi.review': (argument: Argument) =>
      on(async (review) => open(named(argument)?.runId ? review : await pickProposal(review)))(argument),
    'gomi.reviewFile': on(async (review) => open(await pickFile(review))),
    'gomi.reviewNextPart': on((review) => tabs.openNextPart(review)),
    'gomi.reviewChanges': on((review) => tabs.openChanges(review)),
    'gomi.approve': on((review) => approve(review, tabs, comments)),
    // A button with a word instead of an icon also prints its command's key, for which the title has no room.
    'gomi.approveButton': (argument: Argument) => vscode.commands.executeCommand('gomi.approve', argument),
    'gomi.reject': on(reject),
    'gomi.undo': on(undo, CAN.undo),
    'gomi.try': on((review) => tryIt(review, engines.install)),
    'gomi.savePatch': on(savePatch),
    'gomi.resolveConflicts': on(resolveConflicts, CAN.resolve),
    'gomi.sendBack': on(sendBack, CAN.resolve),
    'gomi.sendComments': on((review) => comments.send(review)),
    'gomi.restore': on(restore),
    'gomi.dropFile': on(dropFile),
    'gomi.dropHunk': (argument?: HunkArgument) =>
      on((review) => dropHunk(review, argument ?? {}))(argument?.modifiedUri),
    async 'gomi.completeMerge'() {
      const review = await completeMerge(engines);
      if (review) await (runOf(review).conflicts.length > 0 ? resolveConflicts(review) : tabs.open(review));
    },
    async 'gomi.editCheck'(argument: Argument) {
      const review = await find(argument, isReviewable);
      await editCheck(review?.engine ?? (await readyEngine(engines, named(argument)?.folder)), review?.runId);
    },
    'gomi.workspaceSettings': async (argument: Argument) =>
      workspaceSettings(await readyEngine(engines, named(argument)?.folder)),
  });
}
