// "Send to Gomi": a selection, a problem or a failed terminal command becomes an attachment of the next request.
import path from 'node:path';
import * as vscode from 'vscode';
import { linesOf } from '../../bridge/protocol/markup.ts';
import { MAX_REQUEST_CHARS } from '../../common/run/limits.ts';
import { paragraphs } from '../../common/text/text.ts';
import { excerpt } from '../../common/text/wording.ts';
import type { Engines } from '../folders/engines.ts';
import { pickOne, registerCommands } from '../window/messages.ts';
import { watchCommands } from '../window/last-command.ts';
import type { Hub } from './hub.ts';
import type { Views } from './views.ts';

const MAX_CODE_CHARS = 20_000;
const MAX_PROBLEMS_LISTED = 500;
const LINES_AROUND_PROBLEM = 5;

interface Problem {
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
}

const isProblem = ({ severity }: vscode.Diagnostic): boolean => severity <= vscode.DiagnosticSeverity.Warning;

export function registerSendToGomi(context: vscode.ExtensionContext, engines: Engines, hub: Hub, views: Views): void {
  // While the office tab has the focus no text editor is active, and the user means the one that they came from.
  let last: { document: vscode.TextDocument; selection: vscode.Selection } | undefined;
  const track = (editor = vscode.window.activeTextEditor): void => {
    if (editor) last = { document: editor.document, selection: editor.selection };
  };
  const lastCommand = watchCommands(context);
  const failures = new WeakMap<vscode.Terminal, ReturnType<typeof lastCommand>>();
  const offerFailure = (terminal = vscode.window.activeTerminal): void =>
    void vscode.commands.executeCommand(
      'setContext',
      'gomi.commandFailed',
      terminal !== undefined && failures.has(terminal),
    );

  function nameOf(uri: vscode.Uri): string {
    const folder = engines.current()?.folder.uri.fsPath ?? '';
    return uri.scheme === 'file'
      ? path.relative(folder, uri.fsPath).replaceAll(path.sep, '/')
      : uri.path.replace(/^\//, '');
  }

  async function send(label: string, text: string, source?: vscode.Uri): Promise<void> {
    if (text.length > MAX_REQUEST_CHARS) {
      throw new Error(
        `That is over ${MAX_REQUEST_CHARS.toLocaleString('en')} characters. Select less, or mention the file with @.`,
      );
    }
    hub.attach({ kind: 'text', label: excerpt(label, 200), text, path: source && nameOf(source) });
    await views.goTo('composer');
  }

  async function sendSelection(): Promise<void> {
    track();
    if (!last || last.selection.isEmpty || last.document.isClosed)
      throw new Error('Select some text in an editor first.');
    const { document, selection } = last;
    const { startLine: first, endLine: end } = linesOf(selection);
    await send(
      `${nameOf(document.uri)}:${first}${end > first ? `-${end}` : ''}`,
      document.getText(selection),
      document.uri,
    );
  }

  async function pickProblem(): Promise<Problem | undefined> {
    track();
    const problems = vscode.languages
      .getDiagnostics()
      .flatMap(([uri, diagnostics]) => diagnostics.filter(isProblem).map((diagnostic) => ({ uri, diagnostic })));
    if (problems.length === 0) throw new Error('The Problems view has no error or warning to send.');
    const atCursor = problems.find(
      ({ uri, diagnostic }) =>
        uri.toString() === last?.document.uri.toString() && diagnostic.range.contains(last.selection.active),
    );
    if (atCursor || problems.length === 1) return atCursor ?? problems[0];
    const items = problems
      .sort((a, b) => a.diagnostic.severity - b.diagnostic.severity)
      .slice(0, MAX_PROBLEMS_LISTED)
      .map((problem) => ({ ...problem, label: excerpt(problem.diagnostic.message), description: placeOf(problem) }));
    return pickOne(items, { placeHolder: 'The problem to send to Gomi', matchOnDescription: true });
  }

  const placeOf = ({ uri, diagnostic }: Problem): string => `${nameOf(uri)}:${diagnostic.range.start.line + 1}`;

  async function sendProblem(given?: Partial<Problem>): Promise<void> {
    const problem =
      given?.uri && given.diagnostic ? { uri: given.uri, diagnostic: given.diagnostic } : await pickProblem();
    if (!problem) return;
    const { range, message, source } = problem.diagnostic;
    const document = await vscode.workspace.openTextDocument(problem.uri);
    const first = Math.max(0, range.start.line - LINES_AROUND_PROBLEM);
    const code = document.getText(new vscode.Range(first, 0, range.start.line + LINES_AROUND_PROBLEM + 1, 0));
    const text = paragraphs(
      `${source ? `${source}: ` : ''}${message}`,
      `From line ${first + 1}:`,
      code.slice(0, MAX_CODE_CHARS),
    );
    await send(`${placeOf(problem)} ${message}`, text, problem.uri);
  }

  async function sendFailedCommand(): Promise<void> {
    const failure = vscode.window.activeTerminal && (await failures.get(vscode.window.activeTerminal))?.command;
    if (!failure) throw new Error('No command has failed in this terminal, or its shell does not report commands.');
    const { commandLine, exitCode, output } = failure;
    await send(`Failed: ${commandLine}`, paragraphs(`$ ${commandLine}`, output.trim(), `Exit status ${exitCode}`));
  }

  registerCommands(context, {
    'gomi.sendSelection': sendSelection,
    'gomi.sendProblem': sendProblem,
    'gomi.sendFailedCommand': sendFailedCommand,
  });
  context.subscriptions.push(
    vscode.window.onDidChangeActiveTextEditor(track),
    vscode.window.onDidChangeTextEditorSelection(() => track()),
    vscode.window.onDidChangeActiveTerminal(offerFailure),
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      if (exitCode && execution.commandLine.value.trim()) failures.set(terminal, lastCommand());
      offerFailure();
    }),
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      {
        provideCodeActions: ({ uri }, _range, { diagnostics }) =>
          diagnostics
            .filter(isProblem)
            .slice(0, 1)
            .map((diagnostic) => ({
              title: 'Send to Gomi',
              kind: vscode.CodeActionKind.QuickFix,
              diagnostics: [diagnostic],
              command: { title: 'Send to Gomi', command: 'gomi.sendProblem', arguments: [{ uri, diagnostic }] },
            })),
      },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}
