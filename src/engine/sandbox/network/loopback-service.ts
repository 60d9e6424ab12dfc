import { randomBytes } from 'node:crypto';
import http, { type RequestListener } from 'node:http';
import type { Socket } from 'node:net';
import { closableServer, listenOn } from './sockets.ts';

/** Takes connections for `service`. It answers only under `prefix`, which it does not see. */
export function serviceHandler(service: RequestListener | undefined, prefix = ''): (socket: Socket) => void {
  const server = http.createServer((request, response) => {
    const rest = request.url?.startsWith(prefix) ? request.url.slice(prefix.length) : undefined;
    if (!service || rest === undefined || !/^([/?]|$)/.test(rest)) return void response.writeHead(404).end();
    request.url = rest.startsWith('/') ? rest : `/${rest}`;
    service(request, response);
  });
  return (socket) => server.emit('connection', socket);
}

/** Listens on a free port of this machine's loopback until the sandbox closes. */
export async function listenOnLoopback(
  onConnection: (socket: Socket) => void,
  cleanup: AsyncDisposableStack,
): Promise<number> {
  const listener = closableServer(onConnection);
  cleanup.defer(() => listener.close());
  const port = await listenOn(listener.server, 0);
  if (!port) throw new Error('No port is free on 127.0.0.1 for the sandbox. Close some programs and try again.');
  return port;
}

/** Every program on the machine can reach the port, so the URL has a part that cannot be guessed. */
export async function serveOnLoopback(
  service: RequestListener | undefined,
  cleanup: AsyncDisposableStack,
): Promise<string> {
  const prefix = `/${randomBytes(24).toString('hex')}`;
  return `http://127.0.0.1:${await listenOnLoopback(serviceHandler(service, prefix), cleanup)}${prefix}`;
}
