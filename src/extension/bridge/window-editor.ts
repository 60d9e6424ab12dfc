// This window, as the bridge server sees it.
import * as vscode from 'vscode';
import { SEVERITIES, type Handlers } from '../../bridge/protocol/messages.ts';
import type { BridgeEditor } from '../../bridge/server/editor.ts';
import { isInside, realPath } from '../../platform/real-path.ts';
import type { Engines } from '../folders/engines.ts';
import { watchCommands } from '../window/last-command.ts';
import {
  allTabs,
  fileInTab,
  folders,
  inBackground,
  isFile,
  openFiles,
  pathOfUri,
  unsavedDocument,
  windowUri,
  wireRange,
} from '../window/open-files.ts';
import { windowSelection } from '../window/selection.ts';
import { getChanges } from '../window/source-control.ts';
import { registerEditDiffs } from './edit-diffs.ts';
import { languageServerRequests } from './language-server.ts';

export function windowEditor(context: vscode.ExtensionContext, engines: Engines): BridgeEditor {
  return {
    name: vscode.env.appName,
    version: (context.extension.packageJSON as { version: string }).version,
    requests: {
      ...fileRequests,
      ...languageServerRequests,
      getChanges,
      getLastCommand: watchCommands(context),
      async startOfficeRun({ uri, request, context: text }) {
        const holders = folders().filter(({ fsPath }) => isInside(realPath(fsPath), realPath(pathOfUri(uri))));
        const folder = holders.sort((a, b) => b.fsPath.length - a.fsPath.length)[0]?.fsPath;
        if (!folder) throw new Error(`${pathOfUri(uri)} is not open in this window. Open it, or use gomi run.`);
        const attachments = text ? [{ kind: 'text' as const, label: "The editor's context", text }] : [];
        const { runId } = await engines.startRun(folder, { request, attachments, origin: 'omp' });
        await engines.workIn(folder);
        await vscode.commands.executeCommand('gomi.openOffice');
        return { runId };
      },
    },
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

const fileRequests: Handlers<
  'getWorkspaceFolders' | 'getOpenEditors' | 'openFile' | 'checkDocumentDirty' | 'saveDocument' | 'closeTab'
> = {
  getWorkspaceFolders: () => ({ folders: folders().map(String) }),
  getOpenEditors: () => ({ editors: openFiles().map(({ uri, isActive }) => ({ uri: uri.toString(), isActive })) }),
  async openFile({ uri, line, character, preview }) {
    const position = typeof line === 'number' ? new vscode.Position(line, character ?? 0) : undefined;
    const selection = position && new vscode.Range(position, position);
    await vscode.window.showTextDocument(windowUri(uri), { ...inBackground(), selection, preview: preview ?? false });
    return { opened: true };
  },
  checkDocumentDirty: ({ uri }) => ({ isDirty: unsavedDocument(pathOfUri(uri)) !== undefined }),
  async saveDocument({ uri }) {
    const file = pathOfUri(uri);
    return { saved: (await unsavedDocument(file)?.save()) ?? openFiles().some((open) => isFile(open.uri, file)) };
  },
  async closeTab({ uri }) {
    const tabs = allTabs().filter((tab) => isFile(fileInTab(tab), pathOfUri(uri)));
    return { closed: tabs.length > 0 && (await vscode.window.tabGroups.close(tabs, true)) };
  },
};
