import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Diagnostic } from '../../src/bridge/protocol/messages.ts';
import type { BridgeEditor, Diff, EditorEvent, EditorSelection, Verdict } from '../../src/bridge/server/editor.ts';

const at = (line: number, character = 0) => ({ line, character });

/** An editor with no window, behind the real server. ide.test.ts covers the real one. */
export function memoryEditor(dir: string) {
  const uriOf = (name: string) => pathToFileURL(path.resolve(dir, name)).href;
  let listener: (event: EditorEvent) => void = () => {};
  const state = {
    folders: [dir],
    open: [] as string[],
    selection: undefined as EditorSelection | undefined,
    diagnostics: [] as Diagnostic[],
    unsaved: new Map<string, string>(),
    diffs: [] as (Diff & { decide(verdict: Verdict): void })[],
    officeRuns: [] as object[],
    /** The editor does not list its tabs until this settles. */
    busy: Promise.resolve(),
  };
  const unused = () => Promise.reject(new Error('This editor has no window.'));
  const editor: BridgeEditor = {
    name: 'Memory',
    version: '1',
    requests: {
      getWorkspaceFolders: () => ({ folders: state.folders.map(uriOf) }),
      async getOpenEditors() {
        await state.busy;
        return { editors: state.open.map((uri) => ({ uri, isActive: uri === state.selection?.uri })) };
      },
      checkDocumentDirty: ({ uri }) => ({ isDirty: [...state.unsaved.keys()].map(uriOf).includes(uri) }),
      startOfficeRun: (params) => ({ runId: String(state.officeRuns.push(params)) }),
      openFile: unused,
      saveDocument: unused,
      closeTab: unused,
      getDefinitions: unused,
      getReferences: unused,
      getSymbols: unused,
      getLastCommand: unused,
      getChanges: unused,
    },
    folders: () => state.folders,
    selection: () => state.selection,
    diagnostics: (file) => state.diagnostics.filter(({ uri }) => !file || uri === uriOf(file)),
    unsavedText: (file) => state.unsaved.get(file),
    reload: async (file) => void state.unsaved.delete(file),
    async review(diff, decided) {
      const { promise, resolve } = Promise.withResolvers<Verdict>();
      const shown = { ...diff, decide: resolve };
      state.diffs.push(shown);
      void decided.then((accepted) => resolve(accepted ? { accepted, text: shown.after } : { accepted }));
      return promise.finally(() => state.diffs.splice(state.diffs.indexOf(shown), 1));
    },
    subscribe(next) {
      listener = next;
      return () => {};
    },
  };
  return {
    editor,
    state,
    uriOf,
    emit: (event: EditorEvent) => listener(event),
    select(name: string, text: string, { before = '', after = '' } = {}) {
      const uri = name.startsWith('untitled:') ? name : uriOf(name);
      state.selection = { uri, start: at(1), end: at(2, 5), text, before, after };
      if (!state.open.includes(uri)) {
        state.open.push(uri);
        listener({ kind: 'editors' });
      }
      listener({ kind: 'selection' });
    },
    closeAll() {
      Object.assign(state, { open: [], selection: undefined, diagnostics: [] });
      listener({ kind: 'editors' });
      listener({ kind: 'selection' });
    },
    report(name: string, message: string, severity: Diagnostic['severity'] = 'error') {
      const uri = uriOf(name);
      state.diagnostics.push({ uri, range: { start: at(1), end: at(1, 4) }, severity, message, source: null });
      listener({ kind: 'diagnostics', uris: [uri] });
    },
  };
}
