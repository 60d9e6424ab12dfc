import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import type { WebSocket } from 'ws';
import { messageOf } from '../../common/text/errors.ts';
import { realPath } from '../../platform/real-path.ts';
import { createRedactor } from '../../privacy/redact.ts';
import { gravestDiagnostics } from '../protocol/diagnostics.ts';
import { fileOf, guarded, readShareable } from '../protocol/guard.ts';
import { defaultLockDir, removeLock, writeLock } from '../protocol/lock-files.ts';
import { mentionText } from '../protocol/markup.ts';
import { requestOf, REQUESTS } from '../protocol/messages.ts';
import type { Handlers, Method, Notification, Selection } from '../protocol/messages.ts';
import { readText } from '../protocol/text-file.ts';
import { serveConnection, type Connection } from './connection.ts';
import { redactSelection, type BridgeEditor, type EditorEvent, type EditorSelection } from './editor.ts';
import { listen } from './listen.ts';
import { reviewEdit } from './review-edit.ts';

const SELECTION_INTERVAL_MS = 10;
const DIAGNOSTICS_INTERVAL_MS = 200;
const MAX_WAITING_MENTIONS = 20;

const CAPABILITIES = {
  ...Object.fromEntries(
    (Object.keys(REQUESTS) as Method[])
      .flatMap((method) => requestOf(method).capability ?? [])
      .map((name) => [name, true]),
  ),
  executeCode: false,
};

export interface BridgeClient {
  name: string;
  pid: number;
}

export interface BridgeServerOptions {
  editor: BridgeEditor;
  lockDir?: string;
  /** The port before a reload, which the window's terminals still have in `OMP_IDE_PORT`. */
  preferredPort?: number;
  onClients?: (clients: BridgeClient[]) => void;
}

export interface BridgeServer {
  port: number;
  /** Sends the selection to the clients, or to the next one if there is none. Throws if it may not be shared. */
  mention(): void;
  dispose(): void;
}

/** Only for a trusted workspace. */
export async function startBridgeServer(options: BridgeServerOptions): Promise<BridgeServer> {
  const { editor, lockDir = defaultLockDir() } = options;
  const { redact, restore } = createRedactor();
  const clients = new Map<Connection, BridgeClient>();
  const changedDiagnostics = new Set<string>();
  const waitingMentions: Notification[] = [];
  let latestSelection: EditorSelection | undefined;

  function broadcast(notification: Notification): void {
    if (clients.size === 0) return;
    const safe = guarded(notification, redact);
    for (const connection of clients.keys()) connection.notify(safe);
  }

  function readSelection(): EditorSelection | undefined {
    const found = editor.selection();
    if (found?.text) latestSelection = found;
    return found;
  }

  const redacted = (found: EditorSelection | undefined): Selection | null =>
    found ? redactSelection(found, redact) : null;

  async function publishEditors(): Promise<void> {
    const params = await editor.requests.getOpenEditors({});
    if (!params.editors.some(({ uri }) => uri === latestSelection?.uri)) latestSelection = undefined;
    broadcast({ method: 'editors_changed', params });
  }

  const publishSelection = throttled(SELECTION_INTERVAL_MS, () => {
    const found = readSelection();
    if (clients.size > 0) broadcast({ method: 'selection_changed', params: { selection: redacted(found) } });
  });
  const publishDiagnostics = throttled(DIAGNOSTICS_INTERVAL_MS, () => {
    const uris = [...changedDiagnostics].filter(readShareable());
    changedDiagnostics.clear();
    if (uris.length > 0) broadcast({ method: 'diagnostics_changed', params: { uris } });
  });

  function onEditorEvent(event: EditorEvent): void {
    if (event.kind === 'selection') publishSelection();
    else if (event.kind === 'editors') void publishEditors();
    else if (event.kind === 'diagnostics') {
      for (const uri of event.uris) changedDiagnostics.add(uri);
      publishDiagnostics();
    } else {
      publishLock();
      const folders = editor.folders().map((folder) => pathToFileURL(folder).href);
      broadcast({ method: 'workspace_changed', params: { folders } });
    }
  }

  function onClient(socket: WebSocket): void {
    /** How to decide each of this client's open diffs, by file. */
    const diffs = new Map<string, (accept: boolean) => void>();
    const handlers: Handlers<Method> = {
      ...editor.requests,
      initialize({ clientName, pid }) {
        clients.set(connection, { name: clientName, pid });
        options.onClients?.([...clients.values()]);
        setImmediate(() => waitingMentions.splice(0).forEach(broadcast));
        return { ideName: editor.name, ideVersion: editor.version, protocolVersion: 1, capabilities: CAPABILITIES };
      },
      getCurrentSelection: () => ({ selection: redacted(readSelection()) }),
      getLatestSelection() {
        readSelection();
        return { selection: redacted(latestSelection) };
      },
      getDiagnostics: ({ uri, limit }) => gravestDiagnostics(editor.diagnostics(uri && pathOf(uri)), limit),
      async openDiff({ uri, newText, tabName }) {
        const file = pathOf(uri);
        const key = realPath(file);
        if (diffs.has(key)) throw new Error(`An edit of ${file} is already waiting for the user's decision.`);
        const decided = (): Promise<boolean> =>
          new Promise((resolve) => (socket.readyState === socket.OPEN ? diffs.set(key, resolve) : resolve(false)));
        const edit = { file, newText: restore(newText, readText(file)), title: tabName ?? undefined, decided };
        const verdict = await reviewEdit(editor, edit).finally(() => diffs.delete(key));
        if (!verdict.accepted) return { status: 'rejected', reason: verdict.reason };
        return { status: 'accepted', written: true, finalText: readShareable()(uri) ? verdict.text : undefined };
      },
      decideDiff({ uri, accept }) {
        const decide = diffs.get(realPath(pathOf(uri)));
        decide?.(accept);
        return { decided: decide !== undefined };
      },
    };
    const connection = serveConnection(socket, async (method, params) => {
      try {
        return guarded(await (handlers[method] as (params: object) => object | Promise<object>)(params), redact);
      } catch (error) {
        throw new Error(redact(messageOf(error)));
      }
    });
    socket.on('close', () => {
      for (const decide of diffs.values()) decide(false);
      if (clients.delete(connection)) options.onClients?.([...clients.values()]);
    });
  }

  const authToken = randomUUID();
  const listener = await listen(authToken, options.preferredPort, onClient);
  const publishLock = (): void =>
    writeLock(lockDir, listener.port, {
      pid: process.pid,
      workspaceFolders: editor.folders(),
      ideName: editor.name,
      transport: 'ws',
      runningInWindows: process.platform === 'win32',
      authToken,
      trusted: true,
    });
  try {
    publishLock();
  } catch (error) {
    listener.close();
    throw error;
  }
  const unsubscribe = editor.subscribe(onEditorEvent);

  return {
    port: listener.port,
    mention() {
      const selection = redacted(readSelection());
      if (!selection) throw new Error('Select some text in a saved file first.');
      if (!readShareable()(selection.uri)) {
        throw new Error('This file holds secrets or is named in .gomiignore, so it is never sent to a model.');
      }
      const mention: Notification = { method: 'at_mentioned', params: { selection, text: mentionText(selection) } };
      if (clients.size > 0) broadcast(mention);
      else if (waitingMentions.length < MAX_WAITING_MENTIONS) waitingMentions.push(mention);
      else
        throw new Error(
          `${MAX_WAITING_MENTIONS} mentions are waiting for OMP already. Open it in a terminal, then mention this again.`,
        );
    },
    dispose() {
      unsubscribe();
      removeLock(lockDir, listener.port);
      broadcast({ method: 'shutdown', params: {} });
      clients.clear();
      listener.close();
    },
  };
}

function pathOf(uri: string): string {
  const file = fileOf(uri);
  if (!file) throw new Error(`${uri} does not name a file on this machine.`);
  return file;
}

/** Runs at once, and then at most once an interval, always after the last call too. A debounce would starve a drag. */
function throttled(intervalMs: number, run: () => void): () => void {
  let state: 'idle' | 'resting' | 'due' = 'idle';
  return function call(): void {
    if (state !== 'idle') return void (state = 'due');
    state = 'resting';
    setTimeout(() => {
      const due = state === 'due';
      state = 'idle';
      if (due) call();
    }, intervalMs).unref();
    run();
  };
}
