import * as vscode from 'vscode';
import { messageOf } from '../../common/text/errors.ts';

/** A notification turns `[text](command:…)` into a link, and file names and test names are written by agents. */
const asText = (message: string): string => message.replaceAll('](', ']\u200b(');

/** A quick pick or a lens turns `$(name)` into an icon, and shell, make and jQuery code is full of that. */
export const asLabel = (text: string): string => text.replaceAll(/\$\([a-z\d-]+(~[a-z]+)?\)/gi, '\\$&');

/** A quick pick whose items are shown as they are written. */
export async function pickOne<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions,
): Promise<Item | undefined> {
  const shown = items.map((item) => {
    const { label, description, iconPath } = item;
    return { item, iconPath, label: asLabel(label), description: description && asLabel(description) };
  });
  return (await vscode.window.showQuickPick(shown, options))?.item;
}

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
