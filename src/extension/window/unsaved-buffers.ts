import path from 'node:path';
import { diffArrays } from 'diff';
import * as vscode from 'vscode';
import type { Editor } from '../../common/protocol/engine-api.ts';
import { allTabs } from './open-files.ts';

/** A file's path as the engine names it, or undefined if it is not in the folder. */
export function pathIn(folder: vscode.WorkspaceFolder, uri: vscode.Uri): string | undefined {
  const relative = path.relative(folder.uri.fsPath, uri.fsPath);
  const parts = relative.split(path.sep);
  return uri.scheme !== 'file' || parts[0] === '..' || path.isAbsolute(relative) ? undefined : parts.join('/');
}

/** The API has no document for a notebook, a custom editor or a text over 50 MB. Only their tabs tell of unsaved edits. */
export function unsavedTabs(): vscode.Uri[] {
  const hasDocument = (uri: vscode.Uri): boolean =>
    vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri.toString());
  return allTabs().flatMap(({ input, isDirty }) => {
    if (!isDirty) return [];
    if (input instanceof vscode.TabInputNotebook || input instanceof vscode.TabInputCustom) return input.uri;
    if (input instanceof vscode.TabInputNotebookDiff) return input.modified;
    // A tab hears of a save later than its document does.
    return input instanceof vscode.TabInputText && !hasDocument(input.uri) ? input.uri : [];
  });
}

/** The window's unsaved documents in one folder, for the engine to read and edit. */
export function editorOf(folder: vscode.WorkspaceFolder): Editor {
  const documents = (): { path: string; document: vscode.TextDocument }[] =>
    vscode.workspace.textDocuments.flatMap((document) => {
      const name = pathIn(folder, document.uri);
      return name ? [{ path: name, document }] : [];
    });

  return {
    async buffers() {
      const unsaved = documents().filter(({ document }) => document.isDirty);
      const opaque = new Set(unsavedTabs().flatMap((uri) => pathIn(folder, uri) ?? []));
      const texts = unsaved.map(async ({ path, document }) => {
        opaque.delete(path);
        const { version, encoding } = document;
        const bytes = await vscode.workspace.encode(document.getText(), { encoding });
        return { path, version, base64: Buffer.from(bytes).toString('base64') };
      });
      return [
        ...(await Promise.all(texts)),
        ...[...opaque].map((path) => ({ path, version: 0, base64: '', opaque: true })),
      ];
    },

    async editBuffers(edits) {
      const open = new Map(documents().map(({ path, document }) => [path, document]));
      const changes = [];
      for (const { path, base64, version } of edits) {
        const document = open.get(path);
        if (!document) return false;
        const text = await vscode.workspace.decode(Buffer.from(base64, 'base64'), { encoding: document.encoding });
        changes.push({ document, version, text });
      }
      // Nothing is awaited from here on, and the workbench refuses the edit if a document has moved on meanwhile.
      if (changes.some(({ document, version }) => document.isClosed || document.version !== version)) return false;
      const edit = new vscode.WorkspaceEdit();
      for (const { document, text } of changes) edit.set(document.uri, editsTowards(document, text));
      return vscode.workspace.applyEdit(edit);
    },
  };
}

/** Past this many differing lines, finding the fewest edits takes longer than it is worth. */
const MAX_EDIT_LINES = 2000;

/** Touches only the lines that differ, so that cursors, folds and breakpoints elsewhere stay where they are. */
function editsTowards(document: vscode.TextDocument, text: string): vscode.TextEdit[] {
  const lines = (whole: string): string[] => whole.replaceAll('\r\n', '\n').split(/(?<=\n)/);
  const parts = diffArrays(lines(document.getText()), lines(text), { maxEditLength: MAX_EDIT_LINES });
  const range = (from: number, to: number): vscode.Range => document.validateRange(new vscode.Range(from, 0, to, 0));
  const edits = parts ? [] : [vscode.TextEdit.replace(range(0, document.lineCount), text)];
  let line = 0;
  for (const { added, removed, value, count } of parts ?? []) {
    const start = line;
    if (!added) line += count;
    if (added || removed) edits.push(vscode.TextEdit.replace(range(start, line), added ? value.join('') : ''));
  }
  const eol = text.includes('\r\n') ? vscode.EndOfLine.CRLF : vscode.EndOfLine.LF;
  if (text.includes('\n') && eol !== document.eol) edits.push(vscode.TextEdit.setEndOfLine(eol));
  return edits;
}
