// The plugin's connection to an IDE, and what it knows of that IDE's state.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectIde, type IdeClient } from '../protocol/client.ts';
import { gravestDiagnostics } from '../protocol/diagnostics.ts';
import { chooseIde, findIdes, type FoundIde } from '../protocol/lock-files.ts';
import type { Notification, Result, Selection } from '../protocol/messages.ts';

const RETRY_MS = [1000, 2000, 5000, 10_000];
/** Leaves room for a late timer within the 200 ms that a turn may wait. */
const PATIENCE_MS = 170;
const DIAGNOSTICS_DELAY_MS = 300;
export const SHOWN_DIAGNOSTICS = 10;

export interface EditorState extends Result<'getOpenEditors'>, Required<Result<'getDiagnostics'>> {
  selection: Selection | null;
}

interface LinkOptions {
  cwd: string;
  lockDir: string;
  preferredPort?: number;
  onChange?: () => void;
  onMention?: (selection: Selection) => void;
}

export interface IdeLink {
  client(): IdeClient | undefined;
  /** As the IDE last told it, and not yet guarded. */
  state(): EditorState;
  /** Asks for the state again, but does not wait long for it. */
  refresh(): Promise<void>;
  /** Whether the IDE has let the last `refresh` down, and has still not answered it. */
  isHung(): boolean;
  /** Connects to the given IDE or the best one, and keeps reconnecting. Settles after the first attempt. */
  connect(ide?: FoundIde): Promise<void>;
  disconnect(): void;
}

const emptyState = (): EditorState => ({ editors: [], selection: null, ...gravestDiagnostics([], 0) });

/** Undefined if the IDE fails or takes longer than a turn may wait. */
export function briefly<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([work.catch(() => undefined), sleep(PATIENCE_MS, undefined)]);
}

export function createIdeLink(options: LinkOptions): IdeLink {
  let { preferredPort } = options;
  let client: IdeClient | undefined;
  let state = emptyState();
  let attempt: Promise<void> | undefined;
  /** Changes with each connect and disconnect, so that an attempt can tell that it has been overtaken. */
  let generation = 0;
  let overdue: Promise<void> | undefined;
  let retry: NodeJS.Timeout | undefined;
  let diagnosticsTimer: NodeJS.Timeout | undefined;

  function update(change: Partial<EditorState>): void {
    // A null selection only means that no text editor has the focus. The last one counts while its file is open.
    state = { ...state, ...change, selection: change.selection ?? state.selection };
    options.onChange?.();
  }

  async function pullDiagnostics(from: IdeClient): Promise<void> {
    if (!from.offers('getDiagnostics')) return;
    const { diagnostics, counts } = await from.call('getDiagnostics', { limit: SHOWN_DIAGNOSTICS });
    update({ ...gravestDiagnostics(diagnostics, SHOWN_DIAGNOSTICS), ...(counts && { counts }) });
  }

  async function pull(from: IdeClient): Promise<void> {
    await Promise.allSettled([
      from.call('getOpenEditors', {}).then(updateEditors),
      from.call('getCurrentSelection', {}).then(update),
      pullDiagnostics(from),
    ]);
  }

  function updateEditors({ editors }: Result<'getOpenEditors'>): void {
    if (!editors.some(({ uri }) => uri === state.selection?.uri)) state.selection = null;
    update({ editors });
  }

  function onNotification({ method, params }: Notification): void {
    if (method === 'selection_changed') update(params);
    else if (method === 'editors_changed') updateEditors(params);
    else if (method === 'at_mentioned' && params.selection) options.onMention?.(params.selection);
    else if (method === 'diagnostics_changed') {
      diagnosticsTimer ??= setTimeout(() => {
        diagnosticsTimer = undefined;
        if (client) pullDiagnostics(client).catch(() => undefined);
      }, DIAGNOSTICS_DELAY_MS).unref();
    }
  }

  function disconnect(): void {
    generation++;
    clearTimeout(retry);
    client?.close();
    client = attempt = overdue = undefined;
    state = emptyState();
    options.onChange?.();
  }

  async function tryToConnect(failures: number): Promise<void> {
    const mine = generation;
    const retryAfter = (count: number): void => {
      if (mine !== generation) return;
      disconnect();
      const delay = RETRY_MS[Math.min(count, RETRY_MS.length - 1)];
      retry = setTimeout(() => (attempt = tryToConnect(count + 1)), delay).unref();
    };
    let opened: IdeClient;
    try {
      const ide = chooseIde(findIdes(options.lockDir), options.cwd, preferredPort);
      if (!ide) return retryAfter(failures);
      opened = await connectIde(ide, (message) => mine === generation && onNotification(message));
    } catch {
      return retryAfter(failures);
    }
    if (mine !== generation) return opened.close();
    client = opened;
    void opened.closed.then(() => retryAfter(0));
    await pull(opened);
  }

  return {
    client: () => client,
    state: () => state,
    async refresh() {
      const work = client ? pull(client) : attempt;
      if (!work || (await briefly(work.then(() => true)))) return;
      overdue = work;
      void work.then(() => overdue === work && (overdue = undefined));
    },
    isHung: () => overdue !== undefined,
    connect(ide) {
      disconnect();
      preferredPort = ide?.port ?? preferredPort;
      return (attempt = tryToConnect(0));
    },
    disconnect,
  };
}
