import type { LookupAddress } from 'node:dns';
import { createServer, type AddressInfo, type Server, type Socket, type TcpNetConnectOpts } from 'node:net';
import type { Duplex } from 'node:stream';

/** Passes bytes both ways until both sides have finished, or either breaks. */
export function join(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.pipe(to);
    from.on('error', () => to.destroy());
    from.on('close', () => to.end(() => to.destroy()));
  }
  if (a.destroyed || b.destroyed) for (const side of [a, b]) side.destroy();
}

/** Options for a connection that tries these addresses and looks nothing up. */
export function resolvingTo(addresses: LookupAddress[]): Pick<TcpNetConnectOpts, 'autoSelectFamily' | 'lookup'> {
  return { autoSelectFamily: true, lookup: (_host, _options, done) => process.nextTick(done, null, addresses) };
}

/** Both of them: `localhost` alone may resolve to the one on which a server does not listen. */
export const LOOPBACK = {
  host: 'localhost',
  ...resolvingTo([
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]),
};

/** A server whose connections end with it. */
export function closableServer(onConnection: (socket: Socket) => void): { server: Server; close(): void } {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    onConnection(socket);
  });
  return {
    server,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** The port that the server got, or undefined if it could not have the one asked for. */
export function listenOn(server: Server, port: number, host = '127.0.0.1'): Promise<number | undefined> {
  return new Promise((resolve) => {
    server.on('error', () => resolve(undefined));
    server.listen(port, host, () => resolve((server.address() as AddressInfo).port));
  });
}
