import * as vscode from 'vscode';
import { startBridgeServer, type BridgeClient, type BridgeServer } from '../../bridge/server/server.ts';
import { WINDOW_PRESENCE } from '../../common/protocol/window-protocol.ts';
import { messageOf } from '../../common/text/errors.ts';
import type { Engines } from '../folders/engines.ts';
import { notify, registerCommands } from '../window/messages.ts';
import { registerOmpTerminal } from './omp-terminal.ts';
import { windowEditor } from './window-editor.ts';

const LAST_PORT = 'gomi.bridgePort';

/** The bridge server, which runs only in a trusted workspace, and the OMP terminal. */
export function registerBridge(context: vscode.ExtensionContext, engines: Engines): void {
  const editor = windowEditor(context, engines);
  const status = vscode.window.createStatusBarItem('omp', vscode.StatusBarAlignment.Right);
  status.name = 'OMP';
  status.command = 'gomi.openOmp';
  context.environmentVariableCollection.persistent = false;
  let starting: Promise<BridgeServer | undefined> | undefined;
  let connected = 0;
  let hasWindow = true;

  function showClients(clients: BridgeClient[]): void {
    connected = clients.length;
    const names = clients.map(({ name, pid }) => `${name} (process ${pid})`).join(', ');
    status.text = connected > 0 ? `$(plug) OMP: ${connected} connected` : '$(sparkle) OMP';
    status.tooltip = connected > 0 ? `This window's editor context goes to ${names}.` : 'Open OMP';
  }

  async function start(): Promise<BridgeServer | undefined> {
    try {
      const preferredPort = context.workspaceState.get<number>(LAST_PORT);
      const started = await startBridgeServer({ editor, preferredPort, onClients: showClients });
      context.environmentVariableCollection.replace('OMP_IDE_PORT', String(started.port));
      void context.workspaceState.update(LAST_PORT, started.port);
      return started;
    } catch (error) {
      notify('error', `OMP will not see this window, because the bridge could not start: ${messageOf(error)}`);
      return undefined;
    }
  }
  const server = async (): Promise<BridgeServer | undefined> =>
    vscode.workspace.isTrusted && hasWindow ? (starting ??= start()) : undefined;

  function stop(): void {
    void starting?.then((running) => running?.dispose());
    starting = undefined;
    showClients([]);
  }

  /** This host outlives a crashed window, and OMP would wait for ever on a diff that it cannot show. */
  function onPresence(isPresent: boolean): void {
    hasWindow = isPresent;
    if (isPresent) void server();
    else stop();
  }

  registerOmpTerminal(context, engines, async () => (await server())?.port);
  registerCommands(context, {
    'gomi.omp.mention': async () => {
      const running = await server();
      if (!running) throw new Error('OMP sees the editor only in a trusted workspace.');
      running.mention();
      const hasTerminal = vscode.window.terminals.some(({ name }) => name === 'OMP');
      if (connected === 0 || hasTerminal) await vscode.commands.executeCommand('gomi.openOmp');
    },
  });
  process.on(WINDOW_PRESENCE, onPresence);
  context.subscriptions.push({ dispose: stop }, status, vscode.workspace.onDidGrantWorkspaceTrust(server), {
    dispose: () => process.off(WINDOW_PRESENCE, onPresence),
  });
  showClients([]);
  status.show();
  void server();
}
