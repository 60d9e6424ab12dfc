// The host's side of the office. It knows the editor only through `Backend`, so `npm run dev` runs it too.
import { z } from 'zod';
import type { Attachment, EngineCall, Params, Result } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import type { GomiEvent } from '../../common/run/events.ts';
import { tooMuchAttached } from '../../common/run/limits.ts';
import {
  FIRST_MEMORY,
  type Ask,
  type HostMessage,
  type Memory,
  type OfficeCommand,
  type OfficeMethod,
  type Place,
  type Surface,
  type Surroundings,
} from '../../common/protocol/office-protocol.ts';
import { parseAs } from '../../common/text/parse.ts';
import { isActive, isReviewable, type WorkspaceState } from '../../common/run/state.ts';
import { mapStrings, redact } from '../../privacy/redact.ts';
import { askSchema, envelopeSchema, memorySchema } from './page-messages.ts';

/** Everything here is about the folder that the office works in at the moment. */
export interface Backend {
  surroundings(): Surroundings;
  state(): WorkspaceState;
  call: EngineCall;
  start(params: Params<'run.start'>): Promise<Result<'run.start'>>;
  command(command: OfficeCommand, target: { folder?: string; runId?: string; path?: string }): PromiseLike<unknown>;
  load(): unknown;
  save(saved: Saved): void;
}

export interface PageLink {
  receive(message: unknown): Promise<void>;
  setVisible(visible: boolean): void;
  dispose(): void;
}

export interface Hub {
  connect(surface: Surface, post: (message: HostMessage) => void): PageLink;
  /** The folder, the connection or a setting has changed. */
  refresh(): void;
  /** The backend's state already includes the events. */
  pass(events: readonly GomiEvent[]): void;
  memory(): Memory;
  remember(change: Partial<Memory>): void;
  attach(attachment: Attachment): void;
  /** Brings a place into view, now or as soon as a page is on screen. */
  show(place: Place): void;
  onScreen(): Surface[];
  /** Sets the one listener for a change of the run on show. */
  onRunChosen(listener: () => void): void;
}

const savedSchema = z.object({ version: z.literal(1), memory: memorySchema, newestRun: z.string().optional() });
type Saved = z.infer<typeof savedSchema>;

interface Page {
  surface: Surface;
  post(message: HostMessage): void;
  ready: boolean;
  visible: boolean;
  /** The runs that it had when it was hidden. */
  had?: WorkspaceState['runs'];
}

const EVENT_BATCH_MS = 30;

const withoutSecrets = (text: string, field: string): string => (field === 'path' ? text : redact(text));

export function createHub(backend: Backend): Hub {
  const pages = new Set<Page>();
  let folder: string | undefined;
  let memory = FIRST_MEMORY;
  let newestRun: string | undefined;
  let awaited: Place | undefined;
  let runChosen = (): void => {};
  let unsent: GomiEvent[] = [];

  const onScreen = (): Surface[] => [...pages].filter(({ visible }) => visible).map(({ surface }) => surface);
  // A hidden page hears nothing, and so does no work. It gets everything anew when it comes into view.
  const listening = (): Page[] => [...pages].filter(({ ready, visible }) => ready && visible);

  function broadcast(message: HostMessage, except?: Page): void {
    for (const page of listening()) if (page !== except) page.post(message);
  }

  function everything(had: Page['had'] = {}): HostMessage {
    const state = backend.state();
    const changed = Object.entries(state.runs).filter(([id, run]) => had[id] !== run);
    return {
      type: 'office',
      surroundings: backend.surroundings(),
      state: { ...state, runs: Object.fromEntries(changed) },
      unchanged: Object.keys(state.runs).filter((id) => had[id] === state.runs[id]),
      memory,
    };
  }

  function update(page: Page): void {
    for (const other of pages) if (other.ready) other.post({ type: 'visible', surfaces: onScreen() });
    if (!listening().includes(page)) return;
    page.post(everything(page.had));
    page.had = undefined;
    if (awaited) page.post({ type: 'show', place: awaited });
    awaited = undefined;
  }

  function remember(change: Partial<Memory>, from?: Page): void {
    memory = { ...memory, ...change };
    broadcast({ type: 'memory', memory: change }, from);
    if (change.runId !== undefined) runChosen();
    // Images are too large to write at each key press. They last until the window is reloaded.
    const attachments = memory.attachments.filter(({ kind }) => kind !== 'image');
    backend.save({ version: 1, memory: mapStrings({ ...memory, attachments }, withoutSecrets), newestRun });
  }

  /** A new run comes into view, wherever it was started, but never in the place of one that is still open. */
  function followNewestRun(): void {
    const { runs } = backend.state();
    const newest = Object.keys(runs).at(-1);
    if (newest === undefined || newest === newestRun) return;
    newestRun = newest;
    const shown = runs[memory.runId ?? ''];
    remember(shown && (isActive(shown) || isReviewable(shown)) ? {} : { runId: newest });
  }

  function refresh(): void {
    const now = backend.surroundings().folder?.path;
    if (now !== folder) {
      const saved = savedSchema.safeParse(backend.load()).data;
      folder = now;
      memory = { ...FIRST_MEMORY, ...saved?.memory };
      newestRun = saved?.newestRun;
    }
    unsent = [];
    broadcast(everything());
    followNewestRun();
  }

  function flush(): void {
    if (unsent.length > 0) broadcast({ type: 'events', events: unsent });
    unsent = [];
  }

  function answer(page: Page, ask: Ask): unknown {
    switch (ask.type) {
      case 'ready':
        page.ready = true;
        page.had = undefined;
        return update(page);
      case 'remember':
        return remember(ask.memory, page);
      case 'show':
        return broadcast(ask, page);
      case 'call':
        return backend.call(ask.method, ask.params as Params<OfficeMethod>);
      case 'start':
        return backend.start({
          request: ask.request,
          attachments: ask.attachments,
          follows: ask.follows,
          origin: 'ide',
        });
      case 'command':
        return backend.command(ask.command, { folder, runId: ask.runId, path: ask.path }).then(() => {});
    }
  }

  async function receive(page: Page, message: unknown): Promise<void> {
    const envelope = envelopeSchema.safeParse(message).data;
    if (!envelope) return;
    const { id } = envelope;
    let reply: HostMessage;
    try {
      const ask = parseAs(askSchema, envelope.ask, 'The office sent a message that the host does not take');
      if (ask.type !== 'ready' && envelope.folder !== folder) {
        throw new Error('The office has moved to another folder, so nothing was done. Try again.');
      }
      reply = { type: 'reply', id, result: await answer(page, ask) };
    } catch (error) {
      reply = { type: 'reply', id, error: messageOf(error) };
    }
    // What a call has caused arrives before its reply.
    flush();
    if (pages.has(page)) page.post(reply);
  }

  refresh();
  return {
    refresh,
    onScreen,
    remember,
    memory: () => memory,
    onRunChosen: (listener) => void (runChosen = listener),
    connect(surface, post) {
      const page: Page = { surface, post, ready: false, visible: false };
      pages.add(page);
      return {
        receive: (message) => receive(page, message),
        setVisible(visible) {
          if (visible === page.visible) return;
          flush();
          if (listening().includes(page)) page.had = backend.state().runs;
          page.visible = visible;
          update(page);
        },
        dispose() {
          pages.delete(page);
          update(page);
        },
      };
    },
    pass(events) {
      if (unsent.length === 0) setTimeout(flush, EVENT_BATCH_MS);
      for (const event of events) unsent.push(event);
      if (!events.some(({ type }) => type === 'run.started')) return;
      flush();
      followNewestRun();
    },
    attach(attachment) {
      const checked = parseAs(memorySchema, { attachments: [attachment] }, 'That cannot be attached').attachments ?? [];
      const others = memory.attachments.filter((other) => JSON.stringify(other) !== JSON.stringify(checked[0]));
      const refusal = tooMuchAttached([...others, ...checked]);
      if (refusal) throw new Error(refusal);
      remember({ attachments: [...others, ...checked] });
    },
    show(place) {
      if (listening().length === 0) awaited = place;
      broadcast({ type: 'show', place });
    },
  };
}
