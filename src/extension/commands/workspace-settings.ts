import * as vscode from 'vscode';
import { settingsSchema } from '../../common/run/schemas.ts';
import type { WorkspaceSettings } from '../../common/run/settings.ts';
import { isReviewable } from '../../common/run/state.ts';
import { plural } from '../../common/text/text.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { pickOne, withProgress } from '../window/messages.ts';
import { pathIn } from '../window/unsaved-buffers.ts';

type Change = Partial<WorkspaceSettings> | undefined;

/** Sets the workspace's check, and runs it on the run's proposal if one is waiting. */
export async function editCheck(engine: FolderEngine, runId?: string): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: 'The check',
    prompt: 'A shell command that passes when the project works. Leave it empty for none.',
    value: engine.state.settings.check ?? engine.state.runs[runId ?? '']?.check?.command,
    ignoreFocusOut: true,
  });
  if (typed === undefined) return;
  const command = typed.trim() || null;
  const run = engine.state.runs[runId ?? ''];
  if (run && isReviewable(run)) {
    const checked = engine.call('proposal.check', { runId: run.id, tree: run.proposal.tree, command });
    await withProgress(`Checking run ${run.id}`, checked);
  } else {
    await engine.call('settings.change', { check: command });
  }
}

async function editCopyFiles({ folder, state }: FolderEngine): Promise<Change> {
  const { copyFiles } = state.settings;
  const add = { label: 'Add a file…', iconPath: new vscode.ThemeIcon('add'), file: undefined };
  const listed = copyFiles.map((file) => ({ label: file, description: 'choose to stop copying it', file }));
  const placeHolder = 'Secret or ignored files that agents and checks get all the same';
  const choice = await pickOne([add, ...listed], { placeHolder });
  if (choice !== add) return choice && { copyFiles: copyFiles.filter((file) => file !== choice.file) };
  const inFolder = (text: string): string | undefined => pathIn(folder, vscode.Uri.joinPath(folder.uri, text.trim()));
  const typed = await vscode.window.showInputBox({
    prompt: 'Its path in the workspace, such as .env.test. Agents can read it, and so can their model.',
    validateInput: (text) => (inFolder(text) ? undefined : 'Name a file inside the workspace.'),
  });
  const file = typed && inFolder(typed);
  return file ? { copyFiles: [...new Set([...copyFiles, file])] } : undefined;
}

async function editHosts({ state: { settings } }: FolderEngine): Promise<Change> {
  const items = Object.entries(settings.hosts).map(([label, allowed]) => ({
    label,
    description: allowed ? 'allowed' : 'refused',
  }));
  const placeHolder = items.length > 0 ? 'Choose the answers to forget' : 'No sandbox has asked for a host yet';
  const forgotten = await vscode.window.showQuickPick(items, { placeHolder, canPickMany: true });
  const kept = Object.entries(settings.hosts).filter(([host]) => !forgotten?.some(({ label }) => label === host));
  return forgotten && { hosts: Object.fromEntries(kept) };
}

async function toggleUnconfined({ state: { settings } }: FolderEngine): Promise<Change> {
  if (settings.allowUnconfined) return { allowUnconfined: false };
  const detail = 'Where no sandbox works, an agent can then read and change anything that you can, without review.';
  const choice = await vscode.window.showWarningMessage(
    'Allow unconfined agents here?',
    { modal: true, detail },
    'Allow',
  );
  return choice && { allowUnconfined: true };
}

async function editConcurrency({ state: { settings } }: FolderEngine): Promise<Change> {
  const schema = settingsSchema.shape.concurrency;
  const typed = await vscode.window.showInputBox({
    prompt: 'How many tasks run at once',
    value: String(settings.concurrency),
    validateInput: (text) =>
      schema.safeParse(Number(text)).success
        ? undefined
        : `Give a whole number from ${schema.minValue} to ${schema.maxValue}.`,
  });
  return typed === undefined ? undefined : { concurrency: Number(typed) };
}

/** These are kept by the engine and not in settings.json, where a project's own files could set them. */
export async function workspaceSettings(engine: FolderEngine): Promise<void> {
  const { check, copyFiles, hosts, allowUnconfined, concurrency } = engine.state.settings;
  const choice = await pickOne(
    [
      { label: 'Check', description: check ?? (check === null ? 'none' : 'not chosen yet'), edit: undefined },
      { label: 'Files to copy', description: copyFiles.join(', ') || 'none', edit: editCopyFiles },
      { label: 'Remembered hosts', description: plural(Object.keys(hosts).length, 'answer'), edit: editHosts },
      { label: 'Unconfined agents', description: allowUnconfined ? 'allowed' : 'refused', edit: toggleUnconfined },
      { label: 'Tasks at once', description: String(concurrency), edit: editConcurrency },
    ],
    { title: `Gomi in ${engine.folder.name}` },
  );
  if (!choice) return;
  if (!choice.edit) return editCheck(engine);
  const change = await choice.edit(engine);
  if (change) await engine.call('settings.change', change);
}
