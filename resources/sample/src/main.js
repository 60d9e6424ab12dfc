import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { handle } from './api.js';
import { createStore } from './store.js';

const PAGES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/app.js', ['app.js', 'text/javascript']],
  ['/style.css', ['style.css', 'text/css']],
]);

const store = createStore();
const port = Number(process.env.PORT ?? 3000);

createServer(async (request, response) => {
  const page = PAGES.get(request.url);
  if (page) {
    response.writeHead(200, { 'content-type': `${page[1]}; charset=utf-8` });
    response.end(await readFile(new URL(`../public/${page[0]}`, import.meta.url)));
    return;
  }
  const [status, body] = handle(store, request.method, request.url, await json(request).catch(() => undefined));
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(port, '127.0.0.1', () => console.log(`Tasks: http://localhost:${port}`));
