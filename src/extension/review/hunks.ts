import { diffArrays } from 'diff';
import * as vscode from 'vscode';
import type { FileChange, Hunk } from '../../common/run/changes.ts';
import { pickOne } from '../window/messages.ts';
import { addressOf, SCHEMES } from './addresses.ts';
import { linesOf, revertLines, type LineRange } from './lines.ts';
import { agentsChanges, newest, proposalOf, saveEdits, type Review } from './review.ts';
import { readText } from './text.ts';

/** What the diff editor's gutter passes to a command, and the lenses imitate. */
export interface HunkArgument {
  modifiedUri: vscode.Uri;
  mapping?: { original: LineRange; modified: LineRange };
  /** From a lens: the engine's own hunk. */
  hunk?: Hunk;
}

function fileOf(review: Review): FileChange {
  const file = proposalOf(review).files.find(({ path, from }) => review.path && [path, from].includes(review.path));
  if (!file) throw new Error('Put the cursor in one of the proposed files first.');
  return file;
}

export async function dropFile(review: Review): Promise<void> {
  await saveEdits(review);
  await review.engine.call('proposal.drop', { ...newest(review), path: fileOf(review).path });
}

/** Drops the hunk of a lens, of the gutter, or else under the cursor. */
export async function dropHunk(review: Review, { hunk, mapping, modifiedUri }: Partial<HunkArgument>): Promise<void> {
  const cursor = vscode.window.activeTextEditor;
  await saveEdits(review);
  const file = fileOf(review);
  const at = { ...newest(review), path: file.path };
  const hunks = await review.engine.call('proposal.hunks', at);
  if (hunks.length === 0 || file.change === 'added' || file.change === 'deleted') return dropFile(review);
  if (mapping && modifiedUri) return dropRange(review, file, modifiedUri, mapping);

  const line = (cursor?.selection.active.line ?? -1) + 1;
  const onOldSide = cursor?.document.uri.scheme === SCHEMES.tree;
  if (!hunk && onOldSide && addressOf(cursor.document.uri).tree !== proposalOf(review).base) {
    throw new Error('Hunks are dropped in the review itself. Open it with "Gomi: Review the Proposal".');
  }
  const index = hunks.findIndex(({ oldStart, oldLines, newStart, newLines }) => {
    // Dropping another hunk moves this one's new lines, but not its old ones.
    if (hunk) return oldStart === hunk.oldStart && oldLines === hunk.oldLines && newLines === hunk.newLines;
    const [start, lines] = onOldSide ? [oldStart, oldLines] : [newStart, newLines];
    const first = Math.min(start, cursor?.document.lineCount ?? start);
    return line >= first && line < first + Math.max(lines, 1);
  });
  if (index < 0) throw new Error(hunk ? 'That hunk has changed. Look again.' : 'Put the cursor in a hunk first.');
  await review.engine.call('proposal.drop', { ...at, hunk: index });
}

/** The editor groups changes in its own way, so exactly the lines that it showed are taken back, as an edit. */
async function dropRange(
  review: Review,
  { path, from }: FileChange,
  uri: vscode.Uri,
  mapping: NonNullable<HunkArgument['mapping']>,
): Promise<void> {
  const { base, tree } = proposalOf(review);
  const [before, after] = await Promise.all([readText(review, base, from ?? path), readText(review, tree, path)]);
  const shown = (await vscode.workspace.openTextDocument(uri)).getText();
  const unified = (text: string): string => text.replaceAll(/\r\n?/g, '\n');
  if (!before || !after || unified(shown) !== unified(after.text))
    throw new Error('That hunk has changed. Look again.');
  const bytes = await after.encode(revertLines(before.text, after.text, mapping.original, mapping.modified));
  await review.engine.call('proposal.edit', { runId: review.runId, tree, path, base64: bytes.toString('base64') });
}

interface Restorable extends vscode.QuickPickItem {
  path: string;
  /** The file's bytes with one hunk back. Without it, the whole file is restored. */
  bytes?: () => Promise<Buffer>;
}

/** Each place in which a file differs from the agents' version of it. */
async function droppedHunks(review: Review, agentsTree: string, path: string): Promise<Restorable[]> {
  const [now, theirs] = await Promise.all(
    [newest(review).tree, agentsTree].map((tree) => readText(review, tree, path)),
  );
  if (!now || !theirs) return [];
  const lines = linesOf(now.text);
  const changes: { start: number; removed: string[]; added: string[] }[] = [];
  let line = 0;
  for (const { added, removed, value } of diffArrays(lines, linesOf(theirs.text), { maxEditLength: 2000 }) ?? []) {
    const last = changes.at(-1);
    if (added && last && last.start + last.removed.length === line) last.added = value;
    else if (added || removed) changes.push({ start: line, removed: removed ? value : [], added: added ? value : [] });
    if (!added) line += value.length;
  }
  return changes.map(({ start, removed, added }) => ({
    path,
    label: `${path}:${start + 1}`,
    description: (added.length > 0 ? `+ ${added.join('')}` : `− ${removed.join('')}`)
      .slice(0, 200)
      .replaceAll(/\s+/g, ' '),
    bytes: () => now.encode([lines.slice(0, start), added, lines.slice(start + removed.length)].flat().join('')),
  }));
}

/** Offers each file and hunk that the user has dropped or edited, and puts the chosen one back. */
export async function restore(review: Review): Promise<void> {
  await saveEdits(review);
  const proposal = newest(review);
  const { base, agents = proposalOf(review) } = proposalOf(review);
  const theirs = new Set((await agentsChanges(review)).map(({ path }) => path));
  const differing = await review.engine.call('tree.diff', { from: proposal.tree, to: agents.tree });
  const items: Restorable[] = [];
  for (const { path, change } of differing.filter((file) => theirs.has(file.path))) {
    items.push({ path, label: path, description: 'the whole file, as the agents left it' });
    // After a resolved conflict the file also differs by the user's own work, which is not a dropped hunk.
    if (change === 'modified' && agents.base === base) items.push(...(await droppedHunks(review, agents.tree, path)));
  }
  if (items.length === 0) throw new Error('Nothing has been dropped from this proposal.');
  items.sort((a, b) => Number(b.path === review.path) - Number(a.path === review.path));
  const item = await pickOne(items, { placeHolder: 'What to put back', matchOnDescription: true });
  if (!item) return;
  const at = { ...proposal, path: item.path };
  if (item.bytes) await review.engine.call('proposal.edit', { ...at, base64: (await item.bytes()).toString('base64') });
  else await review.engine.call('proposal.restore', at);
}
