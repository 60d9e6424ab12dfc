// What `gomi omp` does for the OMP that it has started: it reaches the model and the project's memory, so that no key has
// to enter that process or its shell.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { EngineCall } from '../common/protocol/engine-api.ts';
import { messageOf } from '../common/text/errors.ts';
import { MEMORY_TOOLS } from '../common/protocol/memory.ts';
import { isChatPath } from '../common/routes/omp-model.ts';
import type { ModelEndpoint } from '../models/model-endpoint.ts';
import { withoutKey } from '../models/model-http.ts';
import { postChat } from '../models/model-post.ts';
import { isToken } from '../platform/token.ts';
import type { Host } from './omp-plugin/launch-options.ts';

const PASSED_HEADERS = /^(content-type|retry-after(-ms)?)$/;

interface HostOptions {
  endpoint: ModelEndpoint | undefined;
  env: NodeJS.ProcessEnv;
  callEngine: EngineCall;
}

export async function startOmpHost({ endpoint, env, callEngine }: HostOptions): Promise<Host & { close(): void }> {
  const token = randomUUID();

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (!isToken(request.headers.authorization, `Bearer ${token}`)) return void response.writeHead(401).end();
    if (endpoint && isChatPath(request.url)) return relay(endpoint, await text(request), response, env);
    if (request.url === '/search_memory') {
      response.end(await callEngine('memory.recall', MEMORY_TOOLS.search_memory.input.parse(await json(request))));
    } else if (request.url === '/add_note') {
      const draft = MEMORY_TOOLS.add_note.input.parse(await json(request));
      const { merged } = await callEngine('notes.add', { ...draft, by: 'omp' });
      response.end(merged ? 'A note already says this.' : 'Noted.');
    } else response.writeHead(404).end();
  }

  const server = http.createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      // As a refusal, which OMP shows at once. It would retry a network error for minutes.
      const refusal = { error: { type: 'invalid_request_error', message: messageOf(error) } };
      response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify(refusal));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The provider's status goes through, so that OMP itself waits out a rate limit and compacts on an overflow. */
async function relay(
  endpoint: ModelEndpoint,
  body: string,
  response: http.ServerResponse,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const hungUp = new AbortController();
  response.once('close', () => hungUp.abort());
  const answer = await postChat(endpoint, { body, signal: hungUp.signal }, env);
  response.writeHead(
    answer.status,
    [...answer.headers].filter(([name]) => PASSED_HEADERS.test(name)),
  );
  if (answer.ok && answer.body) await pipeline(answer.body, response);
  else response.end(withoutKey(await answer.text(), endpoint));
}
