// The server's windows: which are open, which one takes a launch, and when the last has gone.
import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { z } from 'zod';
import type { FromPage, ToPage } from '../common/protocol/window-protocol.ts';
import type { Install } from '../platform/install.ts';
import { isInside } from '../platform/real-path.ts';
import { createBrowser } from './browser.ts';
import type { Gate } from './gate.ts';
import { hasErrand, projectOf, repositoryOf, sampleCopy, windowUrl, type Target } from './target.ts';
import { workbenchDir } from './workbench-dir.ts';

/** After the last window, time for the workbench to write what it has been sent. */
const CLOSED_MS = 3000;
/** While a window may yet come: its address was printed, or it is loading. */
const AWAITED_MS = 10 * 60_000;
/** A browser that has neither failed nor shown the page by now is taken to be on its way. */
const SHOW_MS = 20_000;
const MAX_MESSAGE_BYTES = 1 << 20;

export interface Launch {
  target: Target;
  env: NodeJS.ProcessEnv;
  /** False if the caller shows the address itself. */
  window: boolean;
}

export interface Launched {
  /** Signs in and opens the target. */
  url: string;
  /** The server's process. */
  pid: number;
  /** A window has been opened, or brought to the front. */
  opened: boolean;
  /** A window that was already open has taken the target. */
  reused: boolean;
}

export interface Windows {
  launch(launch: Launch): Promise<Launched>;
  /** A page has been asked for, so its window is about to connect. */
  expect(): void;
  /** Takes a page's WebSocket, which has passed the gate. */
  connect(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Sets the one listener for the moment when no window is left, and none is to come. */
  onDeserted(listener: () => void): void;
}

interface Window {
  project: string | undefined;
  socket: WebSocket;
}

const fromPage: z.ZodType<FromPage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('focus') }),
  z.object({ type: z.literal('link'), url: z.url({ protocol: /^https?$/ }) }),
]);

export function createWindows(install: Install, home: string, gate: Gate): Windows {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const browser = createBrowser(home, reconsider);
  const arrivals = new EventEmitter().setMaxListeners(0);
  const lastProjectFile = path.join(workbenchDir(home), 'last-project');
  /** The one in use comes first. */
  let windows: Window[] = [];
  /** The text of links, for projects whose windows are on their way. A browser's command line has no room for it. */
  const requests = new Map<string | undefined, string>();
  let isAwaited = true;
  /** A window that was opened from a printed address may be behind a tunnel that comes and goes. */
  let isOnThisScreen = false;
  let deserted = (): void => {};
  let timer: NodeJS.Timeout | undefined;

  function reconsider(): void {
    clearTimeout(timer);
    if (windows.length > 0) return;
    const isOver = isOnThisScreen && !isAwaited && !browser.isRunning();
    timer = setTimeout(() => deserted(), isOver ? CLOSED_MS : AWAITED_MS);
  }

  function expect(): void {
    isAwaited = true;
    reconsider();
  }

  function putFirst(window: Window): void {
    windows = [window, ...windows.filter((other) => other !== window)];
    if (window.project) writeFileSync(lastProjectFile, window.project);
  }

  async function lastProject(): Promise<string> {
    const last = existsSync(lastProjectFile) ? readFileSync(lastProjectFile, 'utf8') : '';
    return existsSync(last) ? last : sampleCopy(install, home);
  }

  /** A file in no open folder and no repository gets no folder of its own: that could be all of the user's home. */
  async function projectFor({ project, file }: Target): Promise<string | undefined> {
    if (project) return project;
    if (!file) return windows.find((window) => window.project)?.project ?? lastProject();
    const holder = windows.find((window) => window.project && isInside(window.project, file.path));
    return holder?.project ?? repositoryOf(file.path) ?? windows[0]?.project;
  }

  const send = ({ socket }: Window, message: ToPage): void => socket.send(JSON.stringify(message));

  function adopt(window: Window): void {
    window.socket
      .on('error', () => window.socket.terminate())
      .on('message', (data: Buffer) => {
        const message = fromPage.safeParse(JSON.parse(data.toString())).data;
        if (message?.type === 'focus') putFirst(window);
        else if (message && browser.isRunning()) browser.openLink(message.url);
      })
      .on('close', () => {
        windows = windows.filter((other) => other !== window);
        if (windows[0]) putFirst(windows[0]);
        reconsider();
      });
    send(window, { type: 'hello', opensLinks: browser.isRunning() });
    const request = requests.get(window.project);
    if (requests.delete(window.project)) send(window, { type: 'errand', errand: { request } });
    isAwaited = false;
    putFirst(window);
    reconsider();
    arrivals.emit('window');
  }

  return {
    expect,
    connect: (request, socket, head) =>
      sockets.handleUpgrade(request, socket, head, (ws) =>
        adopt({ socket: ws, project: projectOf(request.url ?? '') }),
      ),
    onDeserted(listener) {
      deserted = listener;
      reconsider();
    },
    async launch({ target, env, window: wantsWindow }) {
      const project = await projectFor(target);
      const served = { url: windowUrl(gate.origin, gate.token, { ...target, project }), pid: process.pid };
      // Two windows on one project would overwrite each other's layout and unsaved text.
      const open = windows.find((window) => window.project === project);
      if (open) {
        const { project: _, ...errand } = target;
        if (hasErrand(errand)) send(open, { type: 'errand', errand });
        return { ...served, reused: true, opened: await browser.raise(project) };
      }
      expect();
      const loaded = once(arrivals, 'window', { signal: AbortSignal.timeout(SHOW_MS) }).catch(() => {});
      const { request, ...rest } = target;
      if (request) requests.set(project, request);
      const opened =
        wantsWindow && (await browser.open(windowUrl(gate.origin, gate.ticket(), { ...rest, project }), env, loaded));
      // The address that is printed instead holds it.
      if (!opened) requests.delete(project);
      isOnThisScreen = opened || !wantsWindow;
      return { ...served, reused: false, opened };
    },
  };
}
