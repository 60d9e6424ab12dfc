import os from 'node:os';
import * as vscode from 'vscode';
import type { Engines } from '../folders/engines.ts';
import { registerCommands } from '../window/messages.ts';

const NAME = 'OMP';

/** `bridgePort` settles with the server's port, or with nothing if there is no server. */
export function registerOmpTerminal(
  context: vscode.ExtensionContext,
  engines: Engines,
  bridgePort: () => Promise<number | undefined>,
): void {
  async function options(...args: string[]): Promise<vscode.TerminalOptions | undefined> {
    const message = 'OMP reads this folder, and with your approval edits it and runs commands in it.';
    if (!vscode.workspace.isTrusted && !(await vscode.workspace.requestWorkspaceTrust({ message }))) return undefined;
    const port = await bridgePort();
    const file = vscode.window.activeTextEditor?.document.uri;
    const folder = (file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0];
    const settings = vscode.workspace.getConfiguration('gomi.omp');
    const { install } = engines;
    return {
      name: NAME,
      iconPath: new vscode.ThemeIcon('sparkle'),
      cwd: folder?.uri ?? os.homedir(),
      shellPath: install.node,
      // No --trust: after a restart the terminal is started again from these, and the trust may be gone by then.
      shellArgs: [
        ...install.nodeArguments('cli'),
        'omp',
        '--hold',
        ...(settings.get('reviewEdits') === false ? ['--accept-edits'] : []),
        ...args,
      ],
      env: port ? { OMP_IDE_PORT: String(port) } : {},
    };
  }

  async function start(...args: string[]): Promise<void> {
    const terminal = await options(...args);
    if (terminal) vscode.window.createTerminal(terminal).show();
  }

  registerCommands(context, {
    'gomi.openOmp': () => {
      const running = vscode.window.terminals.findLast(({ name, exitStatus }) => name === NAME && !exitStatus);
      return running ? running.show() : start();
    },
    'gomi.omp.new': () => start(),
    'gomi.omp.resume': () => start('--continue'),
  });
  context.subscriptions.push(
    vscode.window.registerTerminalProfileProvider('gomi.omp', {
      async provideTerminalProfile() {
        const terminal = await options();
        // The workbench reports a missing profile in words of its own.
        if (!terminal) throw new Error('OMP starts only in a trusted workspace.');
        return new vscode.TerminalProfile(terminal);
      },
    }),
  );
}
