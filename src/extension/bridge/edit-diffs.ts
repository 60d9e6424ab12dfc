// OMP's edits as native, editable diffs. Both sides live in memory; the server writes the file.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import type { BridgeEditor, Verdict } from '../../bridge/server/editor.ts';
import { registerCommands } from '../window/messages.ts';
import { allTabs, inBackground } from '../window/open-files.ts';

const SCHEME = 'gomi-omp-edit';

interface Side {
  bytes: Uint8Array;
  mtime: number;
}

const editedUri = ({ input }: vscode.Tab): vscode.Uri | undefined =>
  input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME ? input.modified : undefined;
const documentAt = (uri: vscode.Uri): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
/** Both sides of a diff have its id as their authority. */
const tabsOf = (id: string): vscode.Tab[] => allTabs().filter((tab) => editedUri(tab)?.authority === id);

export function registerEditDiffs(context: vscode.ExtensionContext): BridgeEditor['review'] {
  const sides = new Map<string, Side>();
  const open = new Map<string, { accept(): void; reject(reason?: string): void }>();
  // A window that has reloaded restores the tabs of diffs that are gone, until they are closed below.
  const sideAt = (uri: vscode.Uri): Side => sides.get(uri.toString()) ?? { bytes: new Uint8Array(), mtime: 0 };
  const store = (uri: vscode.Uri, bytes: Uint8Array): void =>
    void sides.set(uri.toString(), { bytes, mtime: Date.now() });
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions("Only the text of OMP's edit can be changed here.");
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: () => ({ dispose() {} }),
    watch: () => ({ dispose() {} }),
    stat(uri) {
      const { bytes, mtime } = sideAt(uri);
      const permissions = uri.query === 'before' ? vscode.FilePermission.Readonly : undefined;
      return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length, permissions };
    },
    readFile: (uri) => sideAt(uri).bytes,
    writeFile: store,
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };

  async function close(uri: vscode.Uri): Promise<void> {
    // Or closing would ask whether to save.
    if (documentAt(uri)?.isDirty) await documentAt(uri)?.save();
    await vscode.window.tabGroups.close(tabsOf(uri.authority), true);
  }

  function target(uri: unknown): NonNullable<ReturnType<typeof open.get>> {
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const diff = open.get((uri instanceof vscode.Uri ? uri : activeTab && editedUri(activeTab))?.authority ?? '');
    if (!diff) throw new Error('No edit from OMP is open in this tab.');
    return diff;
  }

  registerCommands(context, {
    'gomi.omp.acceptEdit': (uri) => target(uri).accept(),
    'gomi.omp.rejectEdit': async (uri) => {
      const diff = target(uri);
      const prompt = 'Tell OMP why you reject this edit, or leave it empty';
      const reason = await vscode.window.showInputBox({ prompt, ignoreFocusOut: true });
      if (reason !== undefined) diff.reject(reason || undefined);
    },
  });
  context.subscriptions.push(vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isCaseSensitive: true }));
  for (const uri of allTabs().flatMap((tab) => editedUri(tab) ?? [])) void close(uri);

  return async ({ file, title, before, after }, decided) => {
    const id = randomUUID();
    const right = vscode.Uri.from({ scheme: SCHEME, authority: id, path: `/${path.basename(file)}` });
    const left = right.with({ query: 'before' });
    store(left, Buffer.from(before));
    store(right, Buffer.from(after));
    const verdict = Promise.withResolvers<Verdict>();
    const diff = {
      accept() {
        const text = documentAt(right)?.getText() ?? new TextDecoder().decode(sideAt(right).bytes);
        verdict.resolve({ accepted: true, text });
      },
      reject: (reason?: string) => verdict.resolve({ accepted: false, reason }),
    };
    open.set(id, diff);
    // From the start, since the tab shows, and can be closed, before the command that opens it has returned.
    const watch = vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => editedUri(tab)?.authority === id) && tabsOf(id).length === 0) diff.reject();
    });
    try {
      await Promise.all([left, right].map((uri) => vscode.workspace.openTextDocument(uri, { encoding: 'utf8' })));
      await vscode.commands.executeCommand('vscode.diff', left, right, title, { ...inBackground(), preview: false });
      void decided.then((accept) => (accept ? diff.accept() : diff.reject()));
      return await verdict.promise;
    } finally {
      watch.dispose();
      open.delete(id);
      await close(right);
      for (const uri of [left, right]) sides.delete(uri.toString());
    }
  };
}
