import * as vscode from 'vscode';
import { isReviewable } from '../../common/run/state.ts';
import type { Engines } from '../folders/engines.ts';
import { pathIn } from '../window/unsaved-buffers.ts';

const QUIET_MS = 500;

/** Tells the engine when files or buffers change under an open proposal, so that its check's badge stays true. */
export function registerDrift(context: vscode.ExtensionContext, engines: Engines): void {
  const watcher = vscode.workspace.createFileSystemWatcher('**');
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const fire = (uri: vscode.Uri): void => changed.fire(uri);
  context.subscriptions.push(
    watcher,
    changed,
    watcher.onDidChange(fire),
    watcher.onDidCreate(fire),
    watcher.onDidDelete(fire),
    vscode.workspace.onDidChangeTextDocument(({ document }) => fire(document.uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => fire(uri)),
    engines.each((engine) => {
      let timer: NodeJS.Timeout | undefined;
      const touch = (): void => {
        clearTimeout(timer);
        timer = setTimeout(() => {
          if (!Object.values(engine.state.runs).some(isReviewable)) return;
          // Approving looks at the workspace again, so a call that is lost costs only a late badge.
          engine.call('workspace.touched', {}).catch(() => {});
        }, QUIET_MS);
      };
      context.subscriptions.push(
        changed.event((uri) => {
          if (pathIn(engine.folder, uri)?.split('/').includes('.git') === false) touch();
        }),
        // Whatever changed while no window was open, or while the agents worked, raised no event that counted.
        engine.onStatus(({ kind }) => kind === 'connected' && touch()),
        engine.onEvents((events) => events.some(({ type }) => type === 'run.offered') && touch()),
        { dispose: () => clearTimeout(timer) },
      );
    }),
  );
}
