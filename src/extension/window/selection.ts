import * as vscode from 'vscode';
import { MAX_SELECTION_CHARS } from '../../bridge/protocol/markup.ts';
import type { EditorSelection } from '../../bridge/server/editor.ts';
import { openFiles, wireRange } from './open-files.ts';

/** Enough on either side of a selection to hold the start of a private key. */
const SURROUNDING_CHARS = 7000;

/** It outlasts the focus, which is in a terminal or the office when the user writes a prompt. */
let lastEditor: vscode.TextEditor | undefined;

export function windowSelection(): EditorSelection | undefined {
  const active = vscode.window.activeTextEditor;
  if (active?.document.isUntitled) return undefined;
  if (active?.document.uri.scheme === 'file') lastEditor = active;
  const file = lastEditor?.document.uri.fsPath;
  if (!lastEditor || !openFiles().some(({ uri }) => uri.fsPath === file)) return undefined;
  const { document, selection: range } = lastEditor;
  const between = (from: number, to: number): string =>
    document.getText(new vscode.Range(document.positionAt(Math.max(0, from)), document.positionAt(to)));
  const start = document.offsetAt(range.start);
  // One more than is ever shown, so that a prompt can say that the text was cut.
  const end = Math.min(document.offsetAt(range.end), start + MAX_SELECTION_CHARS + 1);
  return {
    uri: document.uri.toString(),
    ...wireRange(range),
    before: between(start - SURROUNDING_CHARS, start),
    text: between(start, end),
    after: between(end, end + SURROUNDING_CHARS),
  };
}
