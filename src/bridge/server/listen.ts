import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import { isToken } from '../../platform/token.ts';
import { AUTH_HEADER, MAX_MESSAGE_BYTES } from '../protocol/messages.ts';

const MAX_CLIENTS = 64;
const PORT_ATTEMPTS = 50;

export interface Listener {
  port: number;
  close(): void;
}

/** Listens on loopback, and hands over each socket that brings the token. */
export async function listen(
  token: string,
  preferredPort: number | undefined,
  onClient: (socket: WebSocket) => void,
): Promise<Listener> {
  const server = http.createServer((_, response) => void response.writeHead(426).end());
  server.maxConnections = MAX_CLIENTS;
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  server.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    // Only a web page sends an Origin, and no page has any business here.
    if (request.headers.origin !== undefined)
      return void stream.end('HTTP/1.1 403 Forbidden\r\n\r\n', () => stream.destroy());
    sockets.handleUpgrade(request, stream, head, (socket) => {
      // ws has already closed the socket with the right code, but an error without a listener would end the process.
      socket.on('error', () => undefined);
      if (isToken(request.headers[AUTH_HEADER], token)) onClient(socket);
      else socket.close(1008, 'Wrong token');
    });
  });

  for (let attempt = 0; ; attempt++) {
    const port = (attempt === 0 && preferredPort) || randomInt(10_000, 65_536);
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
    } catch (error) {
      if (attempt < PORT_ATTEMPTS) continue;
      throw error;
    }
    return {
      port,
      close() {
        for (const socket of sockets.clients) socket.close(1001);
        server.close();
      },
    };
  }
}
