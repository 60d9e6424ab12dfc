import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** An HTTP server of the test's own. It answers from `pages` by path, or else with the request's URL and body. */
export async function serve(pages: Record<string, string | Uint8Array> = {}, host = '127.0.0.1') {
  const requests: http.IncomingMessage[] = [];
  const server = http.createServer(async (request, response) => {
    requests.push(request);
    const page = pages[request.url ?? ''];
    if (request.url?.endsWith('/')) response.setHeader('content-type', 'text/html');
    response.end(page ?? `got ${request.url} ${await text(request)}`);
  });
  // As a proxy it connects to nothing, and answers in the tunnel itself.
  server.on('connect', (request, socket) => {
    requests.push(request);
    socket.on('error', () => socket.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end(`HTTP/1.0 200 OK\r\n\r\ntunnel to ${request.url}`));
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://${host}:${port}`, requests, pages };
}
