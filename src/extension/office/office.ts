import * as vscode from 'vscode';
import type { EngineCall } from '../../common/protocol/engine-api.ts';
import type { Connection, Surroundings } from '../../common/protocol/office-protocol.ts';
import { EMPTY_STATE, needsYou } from '../../common/run/state.ts';
import { readyEngine, type Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { setUpCalls } from '../folders/set-up-engine.ts';
import { registerCommands } from '../window/messages.ts';
import { allTabs } from '../window/open-files.ts';
import { registerSetUp } from '../commands/set-up.ts';
import { registerErrands } from './errands.ts';
import { createHub, type Backend } from './hub.ts';
import { openSavedMemory } from './saved-memory.ts';
import { registerSendToGomi } from './send-to-gomi.ts';
import { registerSignals } from './signals.ts';
import { registerViews } from './views.ts';

const WELCOMED = 'gomi.welcomed';

export function registerOffice(context: vscode.ExtensionContext, engines: Engines): void {
  const callSetUp = setUpCalls(context, engines);
  const hub = createHub(backendOf(context, engines, callSetUp));
  const views = registerViews(context, hub);
  registerSignals(context, engines, hub, views);
  registerSendToGomi(context, engines, hub, views);
  registerSetUp(context, engines, { call: callSetUp, open: () => views.goTo('set-up'), refresh: () => hub.refresh() });
  registerErrands(context, engines, hub, views);

  /** A folder with no runs opens on the office, once. After that it opens as the user left it. */
  async function welcome({ info, state }: FolderEngine): Promise<void> {
    if (!info || Object.keys(state.runs).length > 0 || context.workspaceState.get(WELCOMED)) return;
    await context.workspaceState.update(WELCOMED, true);
    if (info.demoRequest) {
      await views.openPane();
      views.openTab();
    } else if (hub.onScreen().length === 0 && allTabs().length === 0 && !hasOwnStartupEditor()) views.openTab(true);
  }

  registerCommands(context, {
    'gomi.openOffice': () => views.openTab(),
    'gomi.reconnect': () => readyEngine(engines),
    'gomi.showNeeds': () =>
      views.goTo(needsYou(engines.current()?.state ?? EMPTY_STATE).length > 0 ? 'needs' : 'guide'),
    'gomi.newConversation'() {
      hub.remember({ runId: null });
      return views.goTo('composer');
    },
    async 'gomi.exportRun'(target?: { folder?: string; runId?: string }) {
      const engine = await readyEngine(engines, target?.folder);
      const runId = target?.runId ?? hub.memory().runId;
      if (runId === null) throw new Error('Choose a run in the office first.');
      const content = await engine.call('run.export', { runId });
      await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
    },
  });
  context.subscriptions.push(
    engines.onDidChangeCurrent(() => hub.refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('gomi.review') && hub.refresh()),
    engines.each((engine) => {
      engine.onEvents((events) => engine === engines.current() && hub.pass(events));
      engine.onStatus(() => {
        if (engine !== engines.current()) return;
        hub.refresh();
        void welcome(engine);
      });
    }),
  );
}

function hasOwnStartupEditor(): boolean {
  const setting = vscode.workspace.getConfiguration('workbench').inspect('startupEditor');
  return (setting?.workspaceValue ?? setting?.globalValue) !== undefined;
}

function connectionOf(engine: FolderEngine | undefined): Connection {
  if (!engine) return { status: 'no-folder' };
  const { status, info } = engine;
  if (status.kind === 'failed') return { status: 'failed', error: status.error };
  return status.kind === 'connected' && info ? { status: 'ready', info } : { status: 'connecting' };
}

function backendOf(context: vscode.ExtensionContext, engines: Engines, callSetUp: EngineCall): Backend {
  const memory = openSavedMemory(context.globalStorageUri.fsPath);
  context.subscriptions.push(memory);
  const folder = (): string => engines.current()?.folder.uri.fsPath ?? '';
  return {
    surroundings(): Surroundings {
      const engine = engines.current();
      return {
        connection: connectionOf(engine),
        folder: engine && { path: engine.folder.uri.fsPath, name: engine.folder.name },
        multiRoot: (vscode.workspace.workspaceFolders?.length ?? 0) > 1,
        requirePreview: vscode.workspace.getConfiguration('gomi.review').get('requirePreview', true),
      };
    },
    state: () => engines.current()?.state ?? EMPTY_STATE,
    call: async (method, params) =>
      method.startsWith('setUp.') ? callSetUp(method, params) : (await readyEngine(engines)).call(method, params),
    start: async (params) => engines.startRun((await readyEngine(engines)).folder.uri.fsPath, params),
    command: (command, target) => vscode.commands.executeCommand(command, target),
    load: () => memory.load(folder()),
    save: (saved) => memory.save(folder(), saved),
  };
}
