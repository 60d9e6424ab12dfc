// Runs in each window before the workbench does, and gives it what a desktop window has and a web page lacks.
import {
  ERRAND_EVENT,
  ERRAND_FRAGMENT,
  NEXT_ERRAND,
  WARN_ON_CLOSE,
  WINDOW_SOCKET,
  type FromPage,
  type ToPage,
} from '../../common/protocol/window-protocol.ts';
import { keepCompiledCode } from './compiled-code.ts';

const RECONNECT_MS = 2000;
/** Work that waits for the start goes ahead after this long, in case the start is waiting for it. */
const START_MS = 3000;

const errands: unknown[] = [];
/** Only the latest asker is kept, because an earlier one belongs to an extension host that has been restarted. */
let asker: ((errand: unknown) => void) | undefined;

function deliver(): void {
  if (!asker || errands.length === 0) return;
  asker(errands.shift());
  asker = undefined;
}

addEventListener(ERRAND_EVENT, (event) => {
  errands.push((event as CustomEvent<unknown>).detail);
  deliver();
});

let socket: WebSocket;
let serverOpensLinks = false;
const isConnected = (): boolean => socket.readyState === WebSocket.OPEN;
function send(message: FromPage): void {
  if (isConnected()) socket.send(JSON.stringify(message));
}

function connect(): void {
  socket = new WebSocket(`ws://${location.host}${WINDOW_SOCKET}${location.search}`);
  socket.addEventListener('close', () => setTimeout(connect, RECONNECT_MS));
  socket.addEventListener('message', ({ data }: MessageEvent<string>) => {
    const message = JSON.parse(data) as ToPage;
    if (message.type === 'hello') serverOpensLinks = message.opensLinks;
    else errands.push(message.errand);
    deliver();
  });
}
connect();
addEventListener('focus', () => send({ type: 'focus' }));

// Gomi's browser profile has none of the user's sign-ins, so links go to their own browser.
const openHere = window.open.bind(window);
window.open = (address, ...rest) => {
  const url = URL.parse(address ?? '', location.href);
  const isOutside = url && /^https?:$/.test(url.protocol) && url.origin !== location.origin;
  if (!isOutside || !serverOpensLinks || !isConnected() || !matchMedia('(display-mode: standalone)').matches) {
    return openHere(address, ...rest);
  }
  send({ type: 'link', url: url.href });
  return null;
};

// Amber means "needs you". A theme has one colour for all badges, and an extension cannot give its own another.
const styles = new CSSStyleSheet();
styles.replaceSync(`[class*="activity-workbench-view-extension-gomi-"] + .badge .badge-content {
  color: var(--vscode-statusBarItem-warningForeground) !important;
  background-color: var(--vscode-statusBarItem-warningBackground) !important;
}`);
document.adoptedStyleSheets.push(styles);

let warnOnClose = false;
let isStaying = false;
// A reload, or a move to another folder, is announced just before `beforeunload`. A close is not.
if ('navigation' in window)
  navigation.addEventListener('navigate', (event) => (isStaying = !event.destination.sameDocument));
addEventListener('beforeunload', (event) => {
  if (warnOnClose && !isStaying) {
    event.preventDefault();
    // The workbench would shut itself down, and a user who then chose to stay would have a dead window.
    event.stopImmediatePropagation();
  }
  isStaying = false;
});

// The overlay passes these to the workbench, as its embedder's commands.
Object.assign(globalThis, {
  gomiCommands: [
    { id: WARN_ON_CLOSE, handler: (warn: boolean) => void (warnOnClose = warn) },
    {
      id: NEXT_ERRAND,
      handler: () =>
        new Promise((resolve) => {
          asker = resolve;
          deliver();
        }),
    },
  ],
});

const started = new Promise<void>((resolve) => {
  new PerformanceObserver((marks, observer) => {
    if (marks.getEntriesByName('code/didLoadExtensions').length === 0) return;
    observer.disconnect();
    resolve();
  }).observe({ type: 'mark' });
});
// The overlay has the workbench wait for this before it lists the installed extensions.
Object.assign(globalThis, {
  gomiAfterStart: Promise.race([started, new Promise((resolve) => setTimeout(resolve, START_MS))]),
});
const folder = new URL('.', (document.currentScript as HTMLScriptElement).src);
started.then(() => keepCompiledCode(folder)).catch(console.warn);

if (location.hash.startsWith(ERRAND_FRAGMENT)) {
  const json = location.hash.slice(ERRAND_FRAGMENT.length);
  // A reload must not run the errand again.
  history.replaceState(null, '', location.pathname + location.search);
  errands.push(JSON.parse(decodeURIComponent(json)));
}
