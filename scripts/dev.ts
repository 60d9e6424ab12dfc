// Serves the office with hot reload against a real engine: `npm run dev [-- DIR]`.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cp, mkdtemp } from 'node:fs/promises';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { createServer } from 'vite';
import { WebSocketServer } from 'ws';
import { connectEngine } from '../src/client/connect.ts';
import { messageOf } from '../src/common/text/errors.ts';
import type { Surface } from '../src/common/protocol/office-protocol.ts';
import { reduce } from '../src/common/run/reducer.ts';
import { EMPTY_STATE } from '../src/common/run/state.ts';
import { createHub, type Hub } from '../src/extension/office/hub.ts';
import { resolveWorkspace } from '../src/platform/home.ts';
import { build } from './build/steps.ts';
import { webviewConfig } from './build/webview.ts';
import { dist } from './repository.ts';

async function sampleCopy(): Promise<string> {
  const copy = await mkdtemp(path.join(os.tmpdir(), 'gomi-sample-'));
  await cp(path.join(dist.resources, 'sample'), copy, { recursive: true });
  return copy;
}

async function openHub(dir: string): Promise<Hub> {
  const { info, call, onEvents, closed } = await connectEngine({ install: dist, dir });
  void closed.then(() => stop('The engine stopped. Run `npm run dev` again.'));
  let state = (await call('subscribe', {})) ?? EMPTY_STATE;
  const hub = createHub({
    surroundings: () => ({
      connection: { status: 'ready', info },
      folder: { path: dir, name: path.basename(dir) },
      multiRoot: false,
      requirePreview: true,
    }),
    state: () => state,
    call,
    // Whoever names a folder here has chosen to let agents work in it.
    start: (params) => call('run.start', { ...params, trust: true }),
    command: () =>
      Promise.reject(
        new Error(`This needs the IDE. From a terminal: gomi diff, apply, reject or undo, with --dir ${dir}`),
      ),
    load() {},
    save() {},
  });
  onEvents((events) => {
    state = events.reduce(reduce, state);
    hub.pass(events);
  });
  return hub;
}

const surfaceOf = (url: URL): Surface => (url.searchParams.has('pane') ? 'pane' : 'tab');

const pageOf = (surface: Surface): string => `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Gomi Office</title></head>
<body data-surface="${surface}">
<script type="module" src="/app/dev-host.ts"></script>
<script type="module" src="/app/main.tsx"></script>
</body></html>`;

async function serve(hub: Hub): Promise<string> {
  const server = http.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // The token is in the path and not in a cookie, which a browser would send to every port of this host.
  const base = `/${randomBytes(24).toString('hex')}/`;
  const admitted = ({ url = '', headers }: http.IncomingMessage): boolean =>
    url.startsWith(base) && `http://${headers.host}` === origin && (headers.origin ?? origin) === origin;

  // Vite hears of an upgrade only once it has been admitted.
  const upgrades = http.createServer();
  const vite = await createServer({
    ...webviewConfig,
    base,
    appType: 'custom',
    optimizeDeps: { entries: ['app/main.tsx'] },
    server: { middlewareMode: true, cors: false, hmr: { server: upgrades } },
  });
  const sockets = new WebSocketServer({ noServer: true });

  server.on('request', (request, response) => {
    if (!admitted(request)) return void response.writeHead(403).end('Open the address that `npm run dev` printed.');
    const url = new URL(request.url ?? '', origin);
    if (url.pathname !== base) return vite.middlewares(request, response);
    void vite
      .transformIndexHtml('/', pageOf(surfaceOf(url)))
      .then((html) =>
        response.writeHead(200, { 'content-type': 'text/html', 'referrer-policy': 'no-referrer' }).end(html),
      );
  });
  server.on('upgrade', (request, socket, head) => {
    if (!admitted(request)) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const url = new URL(request.url ?? '', origin);
    if (url.pathname !== `${base}host`) return void upgrades.emit('upgrade', request, socket, head);
    sockets.handleUpgrade(request, socket, head, (page) => {
      const link = hub.connect(surfaceOf(url), (message) => page.send(JSON.stringify(message)));
      link.setVisible(true);
      page.on('message', (data: Buffer) => void link.receive(JSON.parse(data.toString())));
      page.on('close', () => link.dispose());
    });
  });
  return origin + base;
}

function stop(reason: string): never {
  console.error(reason);
  process.exit(1);
}

try {
  const [given] = process.argv.slice(2);
  const dir = given && resolveWorkspace(path.resolve(process.env.INIT_CWD ?? '.', given));
  await build(['node', 'omp', 'programs']);
  const url = await serve(await openHub(dir || resolveWorkspace(await sampleCopy())));
  console.error('The office tab is at this address. Add ?pane for the Activity Bar pane.');
  console.log(url);
} catch (error) {
  stop(messageOf(error));
}
