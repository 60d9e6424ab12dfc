import * as vscode from 'vscode';
import type { FileChange, Proposal } from '../../common/run/changes.ts';
import { ROLE_INFO } from '../../common/run/roles.ts';
import type { Run } from '../../common/run/state.ts';
import type { Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { addressOf, SCHEMES, type Address } from './addresses.ts';

/** One run, and perhaps one file of it, that a command acts on. */
export interface Review {
  engine: FolderEngine;
  folder: string;
  runId: string;
  path?: string;
}

export async function reviewAt(engines: Engines, at: Pick<Review, 'folder' | 'runId' | 'path'>): Promise<Review> {
  const engine = engines.get(at.folder);
  await engine.ready();
  return { engine, folder: at.folder, runId: at.runId, path: at.path };
}

export function runOf({ engine, runId }: Review): Run {
  const run = engine.state.runs[runId];
  if (!run) throw new Error(`There is no run ${runId} in ${engine.folder.name}.`);
  return run;
}

export function proposalOf(review: Review): Proposal {
  const { proposal } = runOf(review);
  if (!proposal) throw new Error(`Run ${review.runId} has proposed no changes.`);
  return proposal;
}

/** The parameters that name the newest proposal in a call. */
export const newest = (review: Review): { runId: string; tree: string } => ({
  runId: review.runId,
  tree: proposalOf(review).tree,
});

export const belongsTo = (address: Address, { folder, runId }: Review): boolean =>
  address.folder === folder && address.runId === runId;

export function proposedDocuments(review: Review): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ uri }) => uri.scheme === SCHEMES.proposal && belongsTo(addressOf(uri), review),
  );
}

/** Makes what the user has typed in the review part of the proposal, so that a command acts on what is on the screen. */
export async function saveEdits(review: Review): Promise<void> {
  for (const document of proposedDocuments(review).filter(({ isDirty }) => isDirty)) {
    if (!(await document.save())) throw new Error(`Save or revert your edit of ${addressOf(document.uri).path} first.`);
  }
}

/** The changes as the agents left them, before the user dropped or edited anything. */
export async function agentsChanges(review: Review): Promise<FileChange[]> {
  const { agents, files } = proposalOf(review);
  return agents ? review.engine.call('tree.diff', { from: agents.base, to: agents.tree }) : files;
}

/** The tasks of the proposal that changed a file. */
export function tasksOf(review: Review, file: FileChange): string[] {
  const changedIt = ({ path }: FileChange): boolean => path === file.path || path === file.from;
  const { taskIds } = proposalOf(review);
  return runOf(review).tasks.flatMap(({ id, result }) =>
    taskIds.includes(id) && result?.files.some(changedIt) ? [id] : [],
  );
}

export function authorsOf(review: Review, taskIds: readonly string[]): string {
  const authors = runOf(review)
    .tasks.filter(({ id }) => taskIds.includes(id))
    .map(({ memberId, role, title }) => {
      const member = review.engine.state.staff.find(({ id }) => id === memberId);
      return `${member?.name ?? ROLE_INFO[role].title}: ${title}`;
    });
  return authors.join(' + ') || 'Your edit';
}

/** In the status bar, so that it does not crowd out the notification that the next revision brings. */
export const mention = (text: string): void => void vscode.window.setStatusBarMessage(text, 10_000);
