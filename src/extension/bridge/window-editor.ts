// This window, as the bridge server sees it.
import * as vscode from 'vscode';
import { answering } from '../../bridge/methods/editor-requests.ts';
import { SEVERITIES } from '../../bridge/methods/shapes.ts';
import type { BridgeEditor } from '../../bridge/server/editor.ts';
import { isInside, realPath } from '../../platform/real-path.ts';
import type { Engines } from '../folders/engines.ts';
import { watchCommands } from '../window/last-command.ts';
import * as files from '../window/open-files.ts';
import { windowSelection } from '../window/selection.ts';
import { getChanges } from '../window/source-control.ts';
import { registerEditDiffs } from './edit-diffs.ts';

const { folders, openFiles, pathOfUri, unsavedDocument, windowUri, wireRange } = files;

export function windowEditor(context: vscode.ExtensionContext, engines: Engines): BridgeEditor {
  return {
    name: vscode.env.appName,
    version: (context.extension.packageJSON as { version: string }).version,
    requests: answering({
      vscode,
      ...files,
      getChanges,
      getLastCommand: watchCommands(context),
      async startRun(uri, request, text) {
        const holders = folders().filter(({ fsPath }) => isInside(realPath(fsPath), realPath(pathOfUri(uri))));
        const folder = holders.sort((a, b) => b.fsPath.length - a.fsPath.length)[0]?.fsPath;
        if (!folder) throw new Error(`${pathOfUri(uri)} is not open in this window. Open it, or use gomi run.`);
        const attachments = text ? [{ kind: 'text' as const, label: "The editor's context", text }] : [];
        const { runId } = await engines.startRun(folder, { request, attachments, origin: 'omp' });
        await engines.workIn(folder);
        await vscode.commands.executeCommand('gomi.openOffice');
        return runId;
      },
    }),
    folders: () => folders().map(({ fsPath }) => fsPath),
    selection: windowSelection,
    *diagnostics(file) {
      for (const uri of file ? [windowUri(vscode.Uri.file(file).toString())] : openFiles().map((open) => open.uri)) {
        for (const { range, severity, message, source = null } of vscode.languages.getDiagnostics(uri)) {
          yield { uri: uri.toString(), range: wireRange(range), severity: SEVERITIES[severity], message, source };
        }
      }
    },
    unsavedText: (file) => unsavedDocument(file)?.getText(),
    async reload(file) {
      const document = unsavedDocument(file);
      if (!document) return;
      // The command works on the active editor only, and must never hit another file's unsaved changes.
      const editor = await vscode.window.showTextDocument(document);
      if (vscode.window.activeTextEditor === editor)
        await vscode.commands.executeCommand('workbench.action.files.revert');
    },
    review: registerEditDiffs(context),
    subscribe(listener) {
      const editorsChanged = (): void => {
        listener({ kind: 'editors' });
        listener({ kind: 'selection' });
      };
      const subscriptions = vscode.Disposable.from(
        vscode.window.onDidChangeTextEditorSelection(() => listener({ kind: 'selection' })),
        vscode.window.onDidChangeActiveTextEditor(editorsChanged),
        vscode.window.tabGroups.onDidChangeTabs(editorsChanged),
        vscode.workspace.onDidChangeWorkspaceFolders(() => listener({ kind: 'folders' })),
        vscode.languages.onDidChangeDiagnostics(({ uris }) => {
          const open = new Set(openFiles().map(({ uri }) => uri.toString()));
          listener({ kind: 'diagnostics', uris: uris.map(String).filter((uri) => open.has(uri)) });
        }),
      );
      return () => void subscriptions.dispose();
    },
  };
}
