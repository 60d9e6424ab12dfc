import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../common/text/errors.ts';
import { plural } from '../../common/text/text.ts';
import { notify, registerCommands, reportingErrors } from '../window/messages.ts';
import { extensionsOf, findEditors, mergeBindings, mergeSettings, type OtherEditor } from './other-editors.ts';

const FILES = [
  { name: 'settings.json', noun: 'setting', merge: mergeSettings },
  { name: 'keybindings.json', noun: 'key binding', merge: mergeBindings },
];

/** Settings, key bindings and extensions from another editor: offered at the first launch, and a command after that. */
export function registerImport(context: vscode.ExtensionContext): void {
  const storage = context.globalStorageUri.fsPath;
  // The API has no way to write key bindings, or settings that no installed extension declares.
  const userDir = path.resolve(storage, '../..');

  async function importFrom(editor: OtherEditor): Promise<void> {
    // Everything is read before anything is written, so a damaged file changes nothing.
    const files = FILES.map((file) => ({
      ...file,
      ...file.merge(path.join(editor.userDir, file.name), path.join(userDir, file.name)),
    }));
    const missing = extensionsOf(editor).filter((id) => !vscode.extensions.getExtension(id));
    for (const { name, text, added } of files) {
      if (added > 0) await save(path.join(userDir, name), text);
    }
    const leftOut = files.flatMap((file) => file.leftOut);
    const taken = files.map(({ added, noun }) => plural(added, noun)).join(' and ');
    notify(
      'info',
      `Imported ${taken} from ${editor.name}.${leftOut.length > 0 ? ` Left out: ${leftOut.join(', ')}.` : ''}`,
    );
    if (missing.length > 0) await installExtensions(missing);
  }

  async function offer(): Promise<void> {
    const offered = path.join(storage, 'import-offered');
    const editors = existsSync(offered) ? [] : findEditors();
    if (editors.length === 0) return;
    await mkdir(storage, { recursive: true });
    await writeFile(offered, '');
    const actions = editors.map((editor) => [`From ${editor.name}`, () => importFrom(editor)] as const);
    notify('info', 'Import your settings, key bindings and extensions?', Object.fromEntries(actions));
  }

  registerCommands(context, {
    async 'gomi.import'() {
      const items = findEditors().map((editor) => ({ label: editor.name, description: editor.userDir, editor }));
      if (items.length === 0) throw new Error('No settings of VS Code, VSCodium or Cursor were found on this machine.');
      const chosen = await vscode.window.showQuickPick(items, { placeHolder: 'The editor to import from' });
      if (chosen) await importFrom(chosen.editor);
    },
  });
  void reportingErrors(offer);
}

/** The workbench notices a write only under its own name for the file, which is a remote one with no authority. */
function save(file: string, text: string): Thenable<void> {
  const scheme = vscode.env.remoteName === undefined ? 'file' : 'vscode-remote';
  return vscode.workspace.fs.writeFile(vscode.Uri.file(file).with({ scheme }), Buffer.from(text));
}

async function installExtensions(ids: string[]): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    ids.map((label) => ({ label, picked: true })),
    {
      canPickMany: true,
      ignoreFocusOut: true,
      title: 'Install these extensions from Open VSX?',
      placeHolder: 'A name on Open VSX may belong to another publisher than it does elsewhere',
    },
  );
  if (!chosen?.length) return;
  const failures: string[] = [];
  let installed = 0;
  const options = { location: vscode.ProgressLocation.Notification, title: 'Installing', cancellable: true };
  await vscode.window.withProgress(options, async (progress, token) => {
    for (const { label } of chosen) {
      if (token.isCancellationRequested) return;
      progress.report({ message: label, increment: 100 / chosen.length });
      await vscode.commands.executeCommand('workbench.extensions.installExtension', label).then(
        () => installed++,
        (error: unknown) => failures.push(`${label} (${messageOf(error).split('\n')[0]})`),
      );
    }
  });
  const summary = `Installed ${plural(installed, 'extension')}.`;
  if (failures.length === 0) notify('info', summary);
  else notify('warning', `${summary} Install these from a .vsix file instead: ${failures.join('; ')}`);
}
