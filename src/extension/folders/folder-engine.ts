import * as vscode from 'vscode';
import { connectEngine, type EngineClient } from '../../client/connect.ts';
import type { EngineCall, EngineInfo } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import type { GomiEvent } from '../../common/run/events.ts';
import { reduce } from '../../common/run/reducer.ts';
import { EMPTY_STATE, type WorkspaceState } from '../../common/run/state.ts';
import { WINDOW_PRESENCE } from '../../common/protocol/window-protocol.ts';
import type { Install } from '../../platform/install.ts';
import { liveWorkspace } from '../window/live-workspace.ts';
import { editorOf } from '../window/unsaved-buffers.ts';

export type ConnectionStatus = { kind: 'connecting' } | { kind: 'connected' } | { kind: 'failed'; error: string };

/** One workspace folder's engine, as the IDE sees it. It reconnects by itself until it is disposed. */
export interface FolderEngine extends vscode.Disposable {
  readonly folder: vscode.WorkspaceFolder;
  readonly status: ConnectionStatus;
  /** Missing until the first connection. */
  readonly info: EngineInfo | undefined;
  readonly state: WorkspaceState;
  /** Waits for the connection. Fails with the reason if there can be none. */
  readonly call: EngineCall;
  /** Settles once `info` and `state` are the engine's. */
  ready(): Promise<void>;
  /** `state` already includes the events. */
  readonly onEvents: vscode.Event<GomiEvent[]>;
  /** On each `connected`, `info` and `state` have been replaced whole, with no events for the difference. */
  readonly onStatus: vscode.Event<ConnectionStatus>;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 30_000;

export function openFolderEngine(install: Install, folder: vscode.WorkspaceFolder): FolderEngine {
  const events = new vscode.EventEmitter<GomiEvent[]>();
  const statuses = new vscode.EventEmitter<ConnectionStatus>();
  let status: ConnectionStatus = { kind: 'connecting' };
  let info: EngineInfo | undefined;
  let state = EMPTY_STATE;
  let connection: Promise<EngineClient> | undefined;
  let retry: NodeJS.Timeout | undefined;
  let retryMs = FIRST_RETRY_MS;
  let disposed = false;
  let hasWindow = true;

  const setStatus = (next: ConnectionStatus): void => statuses.fire((status = next));

  function lost(next: ConnectionStatus): void {
    connection = undefined;
    if (disposed) return;
    setStatus(next);
    if (!hasWindow) return;
    retry = setTimeout(() => void connected(), retryMs);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }

  function receive(batch: GomiEvent[]): void {
    const fresh = batch.filter(({ seq }) => seq > state.seq);
    state = fresh.reduce(reduce, state);
    if (fresh.length > 0) events.fire(fresh);
  }

  async function connect(): Promise<EngineClient> {
    const client = await connectEngine({
      install,
      dir: folder.uri.fsPath,
      editor: { ...editorOf(folder), liveWorkspace },
    });
    const early: GomiEvent[] = [];
    client.onEvents((batch) => (status.kind === 'connected' ? receive(batch) : early.push(...batch)));
    try {
      state = (await client.call('subscribe', {})) ?? state;
    } catch (error) {
      client.close();
      throw error;
    }
    info = client.info;
    retryMs = FIRST_RETRY_MS;
    setStatus({ kind: 'connected' });
    receive(early);
    void client.closed.then(() => lost({ kind: 'connecting' }));
    return client;
  }

  function connected(): Promise<EngineClient> {
    if (disposed) return Promise.reject(new Error(`${folder.name} is no longer open in this window.`));
    if (!hasWindow) return Promise.reject(new Error('This window has lost its connection to the IDE.'));
    if (!connection) {
      clearTimeout(retry);
      connection = connect();
      connection.catch((error: unknown) => lost({ kind: 'failed', error: messageOf(error) }));
    }
    return connection;
  }

  function disconnect(): void {
    clearTimeout(retry);
    connection?.then((client) => client.close()).catch(() => {});
  }

  /** Without its window this host cannot answer for the editors, and the engine would wait for it at every step. */
  function onPresence(isPresent: boolean): void {
    if (isPresent === hasWindow) return;
    hasWindow = isPresent;
    if (isPresent) void connected();
    else disconnect();
  }

  process.on(WINDOW_PRESENCE, onPresence);
  void connected();
  return {
    folder,
    get status() {
      return status;
    },
    get info() {
      return info;
    },
    get state() {
      return state;
    },
    call: async (method, params) => (await connected()).call(method, params),
    ready: () => connected().then(() => {}),
    onEvents: events.event,
    onStatus: statuses.event,
    dispose() {
      disposed = true;
      process.off(WINDOW_PRESENCE, onPresence);
      disconnect();
      events.dispose();
      statuses.dispose();
    },
  };
}
