import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { WINDOW_SOCKET } from '../common/protocol/window-protocol.ts';
import type { Install } from '../platform/install.ts';
import { loadCodeOss, type CodeOssServer } from './code-oss.ts';
import { createGate, type Gate } from './gate.ts';
import { loadIdentity } from './identity.ts';
import { createWindows, type Windows } from './windows.ts';
import { workbenchDir } from './workbench-dir.ts';

/** The one way in to Code - OSS: an HTTP server on loopback that puts every request and WebSocket to the gate. */
export interface Front {
  gate: Gate;
  windows: Windows;
  /** Loads Code - OSS, once. The front listens before that, so that a browser can start meanwhile. */
  load(): Promise<unknown>;
  close(): void;
}

/** With no port, the install's own is used if it is free. Port 0 picks any. */
export async function startFront(install: Install, home: string, port?: number): Promise<Front> {
  const identity = loadIdentity(home);
  const servers = await (port === undefined ? listen(identity.port).catch(() => listen(0)) : listen(port));
  const gate = createGate(identity.host, portOf(servers[0]));
  const windows = createWindows(install, home, gate);
  let loading: Promise<CodeOssServer> | undefined;
  let loaded: CodeOssServer | undefined;
  const load = (): Promise<CodeOssServer> =>
    (loading ??= loadCodeOss(install, workbenchDir(home)).then((codeOss) => (loaded = codeOss)));

  function onRequest(request: http.IncomingMessage, response: http.ServerResponse): void {
    const verdict = gate.judge(request);
    response.setHeader('Referrer-Policy', 'same-origin').setHeader('X-Frame-Options', 'SAMEORIGIN');
    if (verdict.kind === 'refuse') {
      response.writeHead(verdict.status, { 'Content-Type': 'text/plain' }).end(verdict.reason);
    } else if (verdict.kind === 'sign-in') {
      response.writeHead(302, { 'Set-Cookie': verdict.cookie, Location: verdict.location }).end();
    } else if (!isDecodable(verdict.path)) {
      response.writeHead(400).end();
    } else if (request.method === 'POST' && verdict.path === '/mint-key') {
      response.writeHead(200, { 'Cache-Control': 'no-store' }).end(Buffer.from(identity.secretKey, 'hex'));
    } else {
      if (verdict.path === '/') windows.expect();
      load()
        .then((codeOss) => codeOss.handleRequest(request, response))
        .catch(() => response.destroy());
    }
  }

  function onUpgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    const verdict = gate.judge(request);
    if (verdict.kind === 'refuse') {
      socket.end(`HTTP/1.1 ${verdict.status} ${http.STATUS_CODES[verdict.status]}\r\nConnection: close\r\n\r\n`);
    } else if (verdict.kind === 'allow' && verdict.path === WINDOW_SOCKET) {
      windows.connect(request, socket, head);
    } else {
      load()
        .then((codeOss) => codeOss.handleUpgrade(request, socket))
        .catch(() => socket.destroy());
    }
  }

  for (const server of servers) server.on('request', onRequest).on('upgrade', onUpgrade);
  return {
    gate,
    windows,
    load,
    close() {
      for (const server of servers) server.close().closeAllConnections();
      loaded?.dispose();
    },
  };
}

/** Upstream never answers a request whose path has a broken escape. */
function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

const portOf = (server: http.Server): number => (server.address() as AddressInfo).port;

/** Browsers try both loopback addresses for a `.localhost` name, so whoever held the other would get the cookie. */
async function listen(port: number): Promise<[http.Server, ...http.Server[]]> {
  const ipv4 = http.createServer();
  const ipv6 = http.createServer();
  try {
    await once(ipv4.listen(port, '127.0.0.1'), 'listening');
    await once(ipv6.listen(portOf(ipv4), '::1'), 'listening');
    return [ipv4, ipv6];
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (ipv4.listening && code !== 'EADDRINUSE') return [ipv4];
    ipv4.close();
    const reason = code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${code})`;
    throw new Error(`Port ${port} ${reason}. Name another, or pass --port 0 for a free one.`, { cause: error });
  }
}

/** Ends the process, and with it the extension hosts and terminals, on a signal or when the result is called. */
export function closeOnSignals(front: Front): () => never {
  const stop = (): never => {
    front.close();
    process.exit(0);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, stop);
  return stop;
}
