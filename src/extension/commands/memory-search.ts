// "Gomi: Search Project Memory", and the index's progress in the status bar.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { messageOf } from '../../common/text/errors.ts';
import { MAX_NOTE_CHARS } from '../../common/run/limits.ts';
import { noteDoubts, noteFacts } from '../../common/text/note-wording.ts';
import { head, plural } from '../../common/text/text.ts';
import { readyEngine, type Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { asLabel, notify, registerCommands, reportingErrors } from '../window/messages.ts';

const SHOWN_FILES = 20;
const SHOWN_NOTES = 5;
const POLL_MS = 1000;
/** The engine begins a little sooner than this. */
const FIRST_LOOK_MS = 7000;

type Item = vscode.QuickPickItem & { open?(): PromiseLike<unknown> };

const plain = (text: string): string => asLabel(text.replace(/\s+/g, ' '));

export function registerMemorySearch(context: vscode.ExtensionContext, engines: Engines): void {
  const progress = vscode.window.createStatusBarItem('index');
  progress.name = 'Gomi Index';
  progress.tooltip = 'Gomi is indexing this folder for its search. Click to stop.';
  progress.command = 'gomi.cancelIndexing';

  async function follow(engine: FolderEngine): Promise<void> {
    for (;;) {
      const status = await engine.call('memory.index', { action: 'status' }).catch(() => undefined);
      if (status?.state !== 'building') return progress.hide();
      progress.text = `$(sync~spin) Indexing ${status.files}/${status.files + status.waiting}`;
      if (status.waiting > 0) progress.show();
      await sleep(POLL_MS);
    }
  }
  const followSoon = (engine: FolderEngine, delay: number): void => void setTimeout(() => void follow(engine), delay);

  registerCommands(context, {
    async 'gomi.searchMemory'() {
      const engine = await readyEngine(engines);
      followSoon(engine, POLL_MS);
      showSearch(engine);
    },
    async 'gomi.rebuildIndex'() {
      const engine = await readyEngine(engines);
      followSoon(engine, POLL_MS);
      const { state, files } = await engine.call('memory.index', { action: 'rebuild' });
      if (state !== 'cancelled') notify('info', `The search index is rebuilt: ${plural(files, 'file')}.`);
    },
    async 'gomi.cancelIndexing'() {
      const engine = await readyEngine(engines);
      const { state } = await engine.call('memory.index', { action: 'status' });
      if (state !== 'building') return notify('info', 'Nothing is being indexed.');
      await engine.call('memory.index', { action: 'cancel' });
      notify('info', 'Indexing has stopped. Your next search resumes it.');
    },
  });
  context.subscriptions.push(
    progress,
    engines.each((engine) => followSoon(engine, FIRST_LOOK_MS)),
  );
}

function showSearch(engine: FolderEngine): void {
  // Left to itself, the list would put first the items whose labels match.
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), { sortByLabel: false });
  picker.placeholder = "Search the project's files and the team's notes";
  let shown = '';
  const refresh = async (): Promise<void> => {
    if (picker.busy) return;
    picker.busy = true;
    while (shown !== picker.value.trim()) {
      shown = picker.value.trim();
      const items = shown ? await itemsFor(engine, shown).catch((error: unknown) => [warning(messageOf(error))]) : [];
      picker.items = items.map((item) => ({ ...item, alwaysShow: true }));
    }
    picker.busy = false;
  };
  picker.onDidChangeValue(() => void refresh());
  picker.onDidAccept(() => {
    const [item] = picker.selectedItems;
    if (!item?.open) return;
    picker.hide();
    void reportingErrors(item.open);
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
}

const warning = (text: string): Item => ({ label: `$(warning) ${plain(text)}` });

async function itemsFor(engine: FolderEngine, query: string): Promise<Item[]> {
  const [found, noted] = await Promise.all([
    engine.call('memory.search', { query, limit: SHOWN_FILES }),
    engine.call('notes.list', { query: query.slice(0, MAX_NOTE_CHARS), limit: SHOWN_NOTES }),
  ]);
  const files = found.files.map(({ path, line, excerpt }): Item => {
    const selection = new vscode.Range(line - 1, 0, line - 1, 0);
    return {
      label: `$(file) ${plain(path)}:${line}`,
      description: plain(excerpt),
      open: () =>
        vscode.commands.executeCommand('vscode.open', vscode.Uri.joinPath(engine.folder.uri, path), { selection }),
    };
  });
  const notes = noted.notes.map((note): Item => {
    const detail = plain([...noteFacts(note), ...noteDoubts(note)].join(' · '));
    return {
      label: `$(note) ${plain(head(note.text, 200))}`,
      detail,
      open: () => vscode.window.showInformationMessage('Note', { modal: true, detail: `${note.text}\n\n${detail}` }),
    };
  });
  const group = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  const items = [...group('notes', notes), ...group('files', files)];
  return [
    ...(items.length > 0 ? items : [{ label: 'Nothing matches' }]),
    ...[...new Set([...found.notices, ...noted.notices])].map(warning),
  ];
}
