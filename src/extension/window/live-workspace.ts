// What this window shows, for the engine's searches and the CEO's brief. The engine leaves out the excluded files.
import * as vscode from 'vscode';
import { linesOf } from '../../bridge/protocol/markup.ts';
import { SEVERITIES } from '../../bridge/methods/shapes.ts';
import { redactSelection } from '../../bridge/server/editor.ts';
import type { LiveWorkspace } from '../../common/protocol/memory.ts';
import { redact } from '../../privacy/redact.ts';
import { getLastCommand } from './last-command.ts';
import { folders, openFiles, pathOfUri } from './open-files.ts';
import { windowSelection } from './selection.ts';
import { shownChanges } from './source-control.ts';

const PROBLEMS_PER_FILE = 10;
const MAX_PROBLEMS = 200;

/** Errors before warnings, and a few of each file, so that one broken file does not hide the others. */
function problems(): LiveWorkspace['diagnostics'] {
  const files = vscode.languages.getDiagnostics().filter(([uri]) => uri.scheme === 'file');
  const found = [vscode.DiagnosticSeverity.Error, vscode.DiagnosticSeverity.Warning].flatMap((level) =>
    files.flatMap(([{ fsPath: file }, all]) =>
      all
        .filter(({ severity }) => severity === level)
        .slice(0, PROBLEMS_PER_FILE)
        .map(({ range, message }) => ({ file, line: range.start.line + 1, severity: SEVERITIES[level], message })),
    ),
  );
  return found.slice(0, MAX_PROBLEMS);
}

export async function liveWorkspace(): Promise<LiveWorkspace | undefined> {
  if (!vscode.workspace.isTrusted) return undefined;
  const found = windowSelection();
  return {
    folders: folders().map(({ fsPath }) => fsPath),
    openFiles: openFiles().map(({ uri }) => uri.fsPath),
    selection: found?.text
      ? { file: pathOfUri(found.uri), ...linesOf(found), text: redactSelection(found, redact).text }
      : undefined,
    diagnostics: problems(),
    terminal: (await getLastCommand()).command ?? undefined,
    changes: shownChanges(),
  };
}
