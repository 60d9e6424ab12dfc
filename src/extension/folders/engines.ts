import path from 'node:path';
import * as vscode from 'vscode';
import type { Params, Result } from '../../common/protocol/engine-api.ts';
import { installAt, type Install } from '../../platform/install.ts';
import { openFolderEngine, type FolderEngine } from './folder-engine.ts';

/** The engines of this window: one for each workspace folder, opened when it is first asked for. */
export interface Engines {
  readonly install: Install;
  /** The engine of the folder that the office works in; undefined in a window with no folder. */
  current(): FolderEngine | undefined;
  /** Makes a workspace folder the current one. */
  workIn(folder: string): Promise<void>;
  readonly onDidChangeCurrent: vscode.Event<void>;
  /** The engine of a workspace folder, by its `fsPath`. Throws if that folder is not in this window. */
  get(folder: string): FolderEngine;
  /** Calls the listener with every engine that is open now, and with each that opens later. */
  each(listener: (engine: FolderEngine) => void): vscode.Disposable;
  /** Starts a run. If the engine refuses in an untrusted window, offers to trust the workspace and tries again. */
  startRun(folder: string, params: Params<'run.start'>): Promise<Result<'run.start'>>;
}

const CURRENT_FOLDER = 'gomi.currentFolder';

export function registerEngines(context: vscode.ExtensionContext): Engines {
  const install = installAt(path.resolve(context.extensionPath, '../../..'));
  const open = new Map<string, FolderEngine>();
  const opened = new vscode.EventEmitter<FolderEngine>();
  const currentChanged = new vscode.EventEmitter<void>();

  const folders = (): vscode.WorkspaceFolder[] =>
    (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  const find = (fsPath: string | undefined): vscode.WorkspaceFolder | undefined =>
    folders().find(({ uri }) => uri.fsPath === fsPath);

  function get(fsPath: string): FolderEngine {
    const folder = find(fsPath);
    if (!folder) throw new Error(`${fsPath} is not open in this window. Open that folder and try again.`);
    let engine = open.get(fsPath);
    if (!engine) {
      open.set(fsPath, (engine = openFolderEngine(install, folder)));
      opened.fire(engine);
    }
    return engine;
  }

  function current(): FolderEngine | undefined {
    const folder = find(context.workspaceState.get(CURRENT_FOLDER)) ?? folders()[0];
    return folder && get(folder.uri.fsPath);
  }

  async function pickFolder(): Promise<void> {
    if (folders().length === 0) return vscode.commands.executeCommand('workbench.action.files.openFolder');
    const folder = await vscode.window.showWorkspaceFolderPick({ placeHolder: 'The folder that Gomi works in' });
    if (folder) await workIn(folder.uri.fsPath);
  }

  async function workIn(folder: string): Promise<void> {
    if (current()?.folder.uri.fsPath === folder) return;
    await context.workspaceState.update(CURRENT_FOLDER, folder);
    currentChanged.fire();
  }

  async function startRun(folder: string, params: Params<'run.start'>): Promise<Result<'run.start'>> {
    const engine = get(folder);
    const start = async (): Promise<Result<'run.start'>> => {
      await engine.ready();
      // The window has the last word, so that a folder put back into Restricted Mode gets no agents.
      const trusted = vscode.workspace.isTrusted;
      if (engine.state.settings.trusted !== trusted) await engine.call('settings.change', { trusted });
      return engine.call('run.start', params);
    };
    try {
      return await start();
    } catch (error) {
      if (vscode.workspace.isTrusted || engine.status.kind !== 'connected') throw error;
      const message = 'Agents read this folder and run its code, in private copies.';
      if (!(await vscode.workspace.requestWorkspaceTrust({ message }))) throw error;
      await engine.call('settings.change', { trusted: true });
      return engine.call('run.start', params);
    }
  }

  context.subscriptions.push(
    opened,
    currentChanged,
    vscode.commands.registerCommand('gomi.pickFolder', pickFolder),
    vscode.workspace.onDidChangeWorkspaceFolders(({ removed }) => {
      for (const { uri } of removed) {
        open.get(uri.fsPath)?.dispose();
        open.delete(uri.fsPath);
      }
      currentChanged.fire();
    }),
    { dispose: () => open.forEach((engine) => void engine.dispose()) },
  );

  return {
    install,
    current,
    get,
    startRun,
    workIn,
    onDidChangeCurrent: currentChanged.event,
    each(listener) {
      for (const engine of open.values()) listener(engine);
      return opened.event(listener);
    },
  };
}

/** The connected engine of the given folder, or of the current one. */
export async function readyEngine(engines: Engines, folder?: string): Promise<FolderEngine> {
  const engine = folder ? engines.get(folder) : engines.current();
  if (!engine) throw new Error('Open a folder first: Gomi works on a project.');
  await engine.ready();
  return engine;
}
