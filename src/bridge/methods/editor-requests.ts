// The requests that the editor answers. An entry is the whole of a method: the server's dispatch, validation, capability
// and privacy guard, the client's typed call and the model's tool all come from it.
import { z } from 'zod';
import type { Handlers } from '../protocol/messages.ts';
import { findSymbols, locate } from './language-server.ts';
import { editorRequest, type EditorWindow } from './request.ts';
import {
  changes,
  count,
  editors,
  file,
  folders,
  FROM_ZERO,
  lastCommand,
  location,
  locations,
  none,
  position,
} from './shapes.ts';

export const EDITOR_REQUESTS = {
  getWorkspaceFolders: editorRequest({
    params: none,
    result: folders,
    answer: (_, window) => ({ folders: window.folders().map(String) }),
  }),
  getOpenEditors: editorRequest({
    params: none,
    result: editors,
    answer: (_, { openFiles }) => ({
      editors: openFiles().map(({ uri, isActive }) => ({ uri: String(uri), isActive })),
    }),
  }),
  openFile: editorRequest({
    params: file.extend({ line: count.nullish(), character: count.nullish(), preview: z.boolean().nullish() }),
    result: z.object({ opened: z.boolean() }),
    async answer({ uri, line, character, preview }, { vscode, windowUri, inBackground }) {
      const at = typeof line === 'number' ? new vscode.Position(line, character ?? 0) : undefined;
      const selection = at && new vscode.Range(at, at);
      await vscode.window.showTextDocument(windowUri(uri), { ...inBackground(), selection, preview: preview ?? false });
      return { opened: true };
    },
  }),
  checkDocumentDirty: editorRequest({
    params: file,
    result: z.object({ isDirty: z.boolean() }),
    answer: ({ uri }, { unsavedDocument, pathOfUri }) => ({ isDirty: unsavedDocument(pathOfUri(uri)) !== undefined }),
  }),
  saveDocument: editorRequest({
    params: file,
    result: z.object({ saved: z.boolean() }),
    async answer({ uri }, { unsavedDocument, pathOfUri, openFiles, isFile }) {
      const path = pathOfUri(uri);
      return { saved: (await unsavedDocument(path)?.save()) ?? openFiles().some((open) => isFile(open.uri, path)) };
    },
  }),
  closeTab: editorRequest({
    params: file,
    result: z.object({ closed: z.boolean() }),
    async answer({ uri }, { vscode, allTabs, fileInTab, isFile, pathOfUri }) {
      const tabs = allTabs().filter((tab) => isFile(fileInTab(tab), pathOfUri(uri)));
      return { closed: tabs.length > 0 && (await vscode.window.tabGroups.close(tabs, true)) };
    },
  }),
  getDefinitions: editorRequest({
    capability: 'languageServer',
    params: file.extend(position.shape),
    result: locations,
    tool: {
      name: 'ide_get_definitions',
      description: `Where the symbol at a position is defined, from the IDE's language server. ${FROM_ZERO}`,
    },
    answer: (at, window) => locate('vscode.executeDefinitionProvider', at, window),
  }),
  getReferences: editorRequest({
    capability: 'languageServer',
    params: file.extend(position.shape),
    result: locations,
    tool: {
      name: 'ide_get_references',
      description: `Where the symbol at a position is used, from the IDE's language server. ${FROM_ZERO}`,
    },
    answer: (at, window) => locate('vscode.executeReferenceProvider', at, window),
  }),
  getSymbols: editorRequest({
    capability: 'languageServer',
    params: file.partial().extend({ query: z.string().max(500).default('') }),
    result: z.object({ symbols: z.array(location.extend({ name: z.string(), kind: z.string() })) }),
    tool: {
      name: 'ide_get_symbols',
      description: `The symbols of one file, or those of the workspace that match a query. ${FROM_ZERO}`,
    },
    answer: findSymbols,
  }),
  getLastCommand: editorRequest({
    capability: 'terminal',
    params: none,
    result: lastCommand,
    tool: {
      name: 'ide_get_last_command',
      description: "The last command that ended in the IDE's terminals, with its output and exit status.",
    },
    answer: (_, window) => window.getLastCommand(),
  }),
  getChanges: editorRequest({
    capability: 'sourceControl',
    params: file.partial(),
    result: changes,
    tool: {
      name: 'ide_get_changes',
      description: "The uncommitted changes in the IDE's source control view. With a path, that file's diff as well.",
    },
    answer: ({ uri }, window) => window.getChanges(uri),
  }),
  startOfficeRun: editorRequest({
    capability: 'office',
    waitsForUser: true,
    params: file.extend({ request: z.string().trim().min(1), context: z.string().optional() }),
    result: z.object({ runId: z.string() }),
    answer: async ({ uri, request, context }, window) => ({ runId: await window.startRun(uri, request, context) }),
  }),
};

export type EditorHandlers = Handlers<keyof typeof EDITOR_REQUESTS>;

export function answering(window: EditorWindow): EditorHandlers {
  const entries = Object.entries(EDITOR_REQUESTS);
  return Object.fromEntries(
    entries.map(([name, { answer }]) => [name, (params: never) => answer(params, window)]),
  ) as EditorHandlers;
}
