import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';

/** A proxy on loopback that records what it is asked for, and passes nothing on. */
export async function startDeadEndProxy() {
  const asked: string[] = [];
  const server = http
    .createServer((request, response) => {
      asked.push(request.url!);
      response.writeHead(502).end();
    })
    .on('connect', (request, socket) => {
      asked.push(request.url!);
      socket.destroy();
    });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked, close: () => void server.close() };
}
