// A sandbox's one way out: an HTTP proxy in the engine that decides by host and port. It does not look inside TLS.
import { lookup } from 'node:dns/promises';
import { once, setMaxListeners } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import net, { type Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { messageOf } from '../../../common/text/errors.ts';
import type { SandboxOptions } from '../sandbox.ts';
import { covers, nameOf, parseTarget, withoutBrackets, type Target } from './hosts.ts';
import { outerProxyFor, requestThrough } from './outer-proxy.ts';
import { join, LOOPBACK, resolvingTo } from './sockets.ts';

export interface Filter {
  /** What needs no question. */
  allowed: Target[];
  /** Takes a connection to the proxy. */
  accept: (socket: Socket) => void;
  /** Joins a connection to a port of the user's machine, if that is allowed. */
  passToLocal(socket: Socket, port: number): void;
}

class Refused extends Error {}

/** Addresses of the machine itself and of its link, where clouds keep their credentials. */
const NEAR = new net.BlockList();
NEAR.addSubnet('0.0.0.0', 8);
NEAR.addSubnet('127.0.0.0', 8);
NEAR.addSubnet('169.254.0.0', 16);
NEAR.addSubnet('::', 127, 'ipv6');
NEAR.addSubnet('fe80::', 10, 'ipv6');

const ONE_HOP = /^(proxy-.*|connection|keep-alive|te|upgrade)$/;

export function openFilter(
  options: Pick<SandboxOptions, 'env' | 'providerHosts' | 'allowHost'>,
  registries: readonly string[],
  cleanup: AsyncDisposableStack,
): Filter {
  const allowed = [...(options.providerHosts ?? []), ...registries].flatMap((text) => parseTarget(text) ?? []);
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  cleanup.defer(() => closing.abort());
  const isListed = (target: Target): boolean => allowed.some((entry) => covers(entry, target));

  async function permit(text: string): Promise<Target> {
    const target = parseTarget(text);
    if (!target || target.host.startsWith('*')) throw new Refused('That is not a host and a port.');
    const name = nameOf(target);
    if (isListed(target) || (await options.allowHost(name))) return target;
    throw new Refused(`The user has not allowed this sandbox to reach ${name}.`);
  }

  /** No name is looked up before it is allowed, since a lookup carries data out as well. */
  async function connect(target: Target): Promise<Socket> {
    const host = withoutBrackets(target.host);
    const addresses = host === 'localhost' || net.isIP(host) ? [] : await lookup(host, { all: true });
    // Whoever owns a name can point it at this machine. The user's own settings may do so on purpose.
    for (const { address, family } of isListed(target) ? [] : addresses) {
      if (!NEAR.check(address, family === 4 ? 'ipv4' : 'ipv6')) continue;
      await permit(nameOf({ host: family === 4 ? address : `[${address}]`, port: target.port }));
    }
    const place = host === 'localhost' ? LOOPBACK : { host, ...resolvingTo(addresses) };
    const socket = net.connect({ ...place, port: target.port, allowHalfOpen: true, noDelay: true });
    await once(endWithSandbox(socket), 'connect', { signal });
    return socket;
  }

  function endWithSandbox(socket: Socket): Socket {
    const end = (): void => void socket.destroy();
    if (signal.aborted) end();
    signal.addEventListener('abort', end);
    return socket.on('error', end).on('close', () => signal.removeEventListener('abort', end));
  }

  async function tunnel(text: string): Promise<Socket> {
    const target = await permit(text);
    const proxy = outerProxyFor(options.env, target, 'https');
    if (!proxy) return connect(target);
    const path = nameOf(target);
    const request = requestThrough(proxy, { method: 'CONNECT', path, headers: { host: path }, signal }).end();
    const [{ statusCode }, socket, head] = (await once(request, 'connect')) as [IncomingMessage, Socket, Buffer];
    endWithSandbox(socket).unshift(head);
    if (statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`your proxy answered ${statusCode}`);
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '');
    if (url?.protocol !== 'http:') throw new Refused('This proxy takes http:// addresses, and CONNECT for the rest.');
    const target = await permit(url.origin);
    const proxy = outerProxyFor(options.env, target, 'http');
    // The header is set here, so that one allowed host is no way to another on the same server.
    const host = target.host === 'localhost' ? nameOf(target) : url.host;
    const sent = { method: request.method, headers: { ...endToEnd(request.headers), host }, signal };
    const path = url.pathname + url.search;
    const direct = (socket: Socket): http.ClientRequest =>
      http.request({ ...sent, path, createConnection: () => socket });
    const onward = proxy ? requestThrough(proxy, { ...sent, path: url.origin + path }) : direct(await connect(target));
    const answered = once(
      onward.on('error', () => onward.destroy()),
      'response',
    );
    response.on('close', () => onward.destroy());
    if (response.destroyed) onward.destroy();
    request.pipe(onward);
    const [answer] = (await answered) as [IncomingMessage];
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers)), () => {});
  }

  const server = http.createServer((request, response) => {
    forward(request, response).catch((error: unknown) => {
      const { status, text } = explain(error);
      response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
    });
  });
  server.on('connect', ({ url = '' }: IncomingMessage, socket: Duplex, head: Buffer) => {
    tunnel(url).then(
      (outer) => {
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        outer.write(head);
        join(socket, outer);
      },
      (error: unknown) => {
        const { status, text } = explain(error);
        // Of a refused tunnel, clients show the status line at most.
        const phrase = text.replace(/[^ -~]/g, '');
        socket.resume().end(`HTTP/1.1 ${status} ${phrase}\r\nconnection: close\r\n\r\n`);
      },
    );
  });
  return {
    allowed,
    accept: (socket) => server.emit('connection', socket),
    passToLocal(socket, port) {
      tunnel(`localhost:${port}`).then(
        (outer) => join(socket, outer),
        () => socket.destroy(),
      );
    },
  };
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !ONE_HOP.test(name)));
}

function explain(error: unknown): { status: number; text: string } {
  if (error instanceof Refused) return { status: 403, text: `Gomi: ${error.message}\n` };
  const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return { status: 502, text: `Gomi could not connect: ${reason}.\n` };
}

/** What sends the programs inside through the filter. The sandbox's own servers are reached directly. */
export function proxyVariables(port: number): Record<string, string> {
  const proxy = `http://127.0.0.1:${port}`;
  const shared = { http_proxy: proxy, https_proxy: proxy, no_proxy: 'localhost,.localhost,127.0.0.1,::1,0.0.0.0' };
  const java = ['http', 'https'].map((name) => `-D${name}.proxyHost=127.0.0.1 -D${name}.proxyPort=${port}`).join(' ');
  return {
    ...shared,
    ...Object.fromEntries(Object.entries(shared).map(([name, value]) => [name.toUpperCase(), value])),
    NODE_USE_ENV_PROXY: '1',
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
    GRADLE_OPTS: java,
    MAVEN_OPTS: `${java} -Daether.connector.http.useSystemProperties=true`,
  };
}
