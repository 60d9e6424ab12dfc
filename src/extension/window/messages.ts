import * as vscode from 'vscode';
import { messageOf } from '../../common/text/errors.ts';

/** A notification turns `[text](command:…)` into a link, and file names and test names are written by agents. */
const asText = (message: string): string => message.replaceAll('](', ']\u200b(');

/** A quick pick turns `$(name)` into an icon, and requests and file names may hold that. */
export const asLabel = (text: string): string => text.replaceAll('$(', '\\$(');

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notification without waiting for it. Each action is a button. */
export function notify(level: keyof typeof SHOW, message: string, actions: Record<string, () => unknown> = {}): void {
  void SHOW[level](asText(message), ...Object.keys(actions)).then((choice) =>
    reportingErrors(() => choice && actions[choice]?.()),
  );
}

export async function reportingErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    notify('error', messageOf(error));
  }
}

/** Registers commands whose failures are shown as they are: their messages are written for the user. */
export function registerCommands(
  context: vscode.ExtensionContext,
  commands: Record<string, (argument: never) => unknown>,
): void {
  for (const [id, handler] of Object.entries(commands)) {
    const run = (argument: unknown): Promise<void> => reportingErrors(() => handler(argument as never));
    context.subscriptions.push(vscode.commands.registerCommand(id, run));
  }
}

export async function withProgress<T>(title: string, work: Promise<T>): Promise<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => work);
}
