// The window's tabs and documents, found by file, however its URI or path is spelled.
import * as vscode from 'vscode';
import { realPath } from '../../platform/real-path.ts';

export const folders = (): vscode.Uri[] =>
  (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri).filter(({ scheme }) => scheme === 'file');

export const allTabs = (): vscode.Tab[] => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);

export function fileInTab({ input }: vscode.Tab): vscode.Uri | undefined {
  const isDiff = input instanceof vscode.TabInputTextDiff;
  const uri = isDiff ? input.modified : input instanceof vscode.TabInputText ? input.uri : undefined;
  return uri?.scheme === 'file' ? uri : undefined;
}

/** Once each, the active one first, so that it is among the few that a prompt lists. */
export function openFiles(): { uri: vscode.Uri; isActive: boolean }[] {
  const files = new Map<string, { uri: vscode.Uri; isActive: boolean }>();
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  for (const tab of [...(activeTab ? [activeTab] : []), ...allTabs()]) {
    const uri = fileInTab(tab);
    if (uri && !files.has(uri.fsPath)) files.set(uri.fsPath, { uri, isActive: tab === activeTab });
  }
  return [...files.values()];
}

export const isFile = (uri: vscode.Uri | undefined, file: string): boolean =>
  uri?.scheme === 'file' && realPath(uri.fsPath) === realPath(file);

export const unsavedDocument = (file: string): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && isFile(uri, file));

export const pathOfUri = (uri: string): string => vscode.Uri.parse(uri, true).fsPath;

/** The URI under which the window already has this file, which may differ from the client's by a link. */
export function windowUri(uri: string): vscode.Uri {
  const file = pathOfUri(uri);
  return openFiles().find((open) => isFile(open.uri, file))?.uri ?? vscode.Uri.file(file);
}

export function wireRange({ start, end }: vscode.Range): Record<'start' | 'end', { line: number; character: number }> {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}

/** Where to show something for OMP. The user may be typing in its terminal, so neither take the keys nor cover it. */
export function inBackground(): vscode.TextDocumentShowOptions {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const free = [activeTabGroup, ...all].find(({ activeTab }) => !(activeTab?.input instanceof vscode.TabInputTerminal));
  return { preserveFocus: true, viewColumn: free?.viewColumn ?? vscode.ViewColumn.Beside };
}
