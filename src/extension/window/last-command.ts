import path from 'node:path';
import * as vscode from 'vscode';
import type { LastCommand } from '../../bridge/methods/shapes.ts';
import { readExclusions } from '../../privacy/exclusions.ts';
import { redact } from '../../privacy/redact.ts';
import { namesIn, plainOutput } from './command-text.ts';

const SENT_CHARS = 16_000;
/** More than is sent, so that a secret that begins before the cut is still recognised. */
const KEPT_CHARS = 4 * SENT_CHARS;
const MAX_WORDS = 1000;

const outputs = new WeakMap<vscode.TerminalShellExecution, Promise<string>>();
let last: vscode.TerminalShellExecutionEndEvent | undefined;
let isWatching = false;

/** Follows the commands in the window's terminals, where the shell has integration. */
export function watchCommands(context: vscode.ExtensionContext): typeof getLastCommand {
  if (isWatching) return getLastCommand;
  isWatching = true;
  // The stream drops what arrives together with a command's end, which may be all of it. So the terminal's own text
  // counts, unless the command's start has scrolled out of it.
  const running = new WeakMap<vscode.Terminal, (shown?: string) => void>();
  context.subscriptions.push(
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      const streamed = tail(execution.read());
      running.get(terminal)?.();
      outputs.set(
        execution,
        new Promise((resolve) => running.set(terminal, (shown) => resolve(shown?.slice(-KEPT_CHARS) ?? streamed))),
      );
    }),
    vscode.window.onDidExecuteTerminalCommand(({ terminal, output }) => running.get(terminal)?.(output)),
    vscode.window.onDidCloseTerminal((terminal) => running.get(terminal)?.()),
    vscode.window.onDidEndTerminalShellExecution((event) => {
      if (event.execution.commandLine.value.trim()) last = event;
    }),
  );
  return getLastCommand;
}

export async function getLastCommand(): Promise<LastCommand> {
  if (!last) return { command: null };
  const { execution, exitCode = null } = last;
  return { command: { commandLine: execution.commandLine.value, exitCode, output: await outputOf(execution) } };
}

/** The end of what a command has printed, as plain text that a model may see. */
async function outputOf(execution: vscode.TerminalShellExecution): Promise<string> {
  const cwd = execution.cwd?.fsPath ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '/';
  const isExcluded = readExclusions();
  const words = namesIn(execution.commandLine.value);
  if (words.length > MAX_WORDS) return '(Left out: the command is too long to be checked for secret files.)';
  if (words.some((word) => isExcluded(path.resolve(cwd, word)))) {
    return '(Left out: the command names a secret or excluded file.)';
  }
  const text = plainOutput((await outputs.get(execution)) ?? '');
  return redact(text, [Math.max(0, text.length - SENT_CHARS), text.length]);
}

async function tail(chunks: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const chunk of chunks) text = (text + chunk).slice(-KEPT_CHARS);
  return text;
}
