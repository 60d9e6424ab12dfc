// What `gomi omp` does for the OMP that it has started: it reaches the model and the project's memory, so that no key has
// to enter that process or its shell.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { EngineCall } from '../common/protocol/engine-api.ts';
import { messageOf } from '../common/text/errors.ts';
import { MEMORY_TOOLS } from '../common/protocol/memory.ts';
import { isChatPath } from '../common/routes/omp-model.ts';
import { chatRequestSchema, imageFallback, numberCalls, sendDelta, sendEnding } from '../models/chat-repairs.ts';
import { wordsForOmp, type Call } from '../models/chat-repairs.ts';
import { readChatStream } from '../models/chat-stream.ts';
import type { ModelEndpoint } from '../models/model-endpoint.ts';
import { accepted, ModelFailure } from '../models/model-failure.ts';
import { withoutKey } from '../models/model-http.ts';
import { postChat } from '../models/model-post.ts';
import { isToken } from '../platform/token.ts';
import type { Host } from './omp-plugin/launch-options.ts';

interface HostOptions {
  endpoint: ModelEndpoint | undefined;
  env: NodeJS.ProcessEnv;
  callEngine: EngineCall;
}

export async function startOmpHost({ endpoint, env, callEngine }: HostOptions): Promise<Host & { close(): void }> {
  const token = randomUUID();
  const relay = endpoint && openRelay(endpoint, env);

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (!isToken(request.headers.authorization, `Bearer ${token}`)) return void response.writeHead(401).end();
    if (relay && isChatPath(request.url)) return relay(await json(request), response);
    if (request.url === '/search_memory') {
      response.end(await callEngine('memory.recall', MEMORY_TOOLS.search_memory.input.parse(await json(request))));
    } else if (request.url === '/add_note') {
      const draft = MEMORY_TOOLS.add_note.input.parse(await json(request));
      const { merged } = await callEngine('notes.add', { ...draft, by: 'omp' });
      response.end(merged ? 'A note already says this.' : 'Noted.');
    } else response.writeHead(404).end();
  }

  const server = http.createServer((request, response) => {
    serve(request, response).catch((error: unknown) => refuse(response, error, endpoint));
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

function openRelay(
  endpoint: ModelEndpoint,
  env: NodeJS.ProcessEnv,
): (request: unknown, response: http.ServerResponse) => Promise<void> {
  const ask = imageFallback();
  return async (request, response) => {
    const asked = chatRequestSchema.parse(request);
    const over = new AbortController();
    response.once('close', () => over.abort());
    const ending = await ask(asked.messages, async (messages) => {
      const answer = await postChat(
        endpoint,
        { body: JSON.stringify({ ...asked, messages }), signal: over.signal },
        env,
      );
      const deltas = readChatStream(await accepted(answer, endpoint), endpoint);
      const calls: Call[] = [];
      for (;;) {
        const step = await deltas.next();
        if (step.done) return step.value;
        numberCalls(calls, step.value);
        sendDelta(response, step.value);
      }
    });
    sendEnding(response, ending);
  };
}

/** OMP itself waits out a rate limit or a server's error. It shows a 400 at once, and would retry a network error for minutes. */
function refuse(response: http.ServerResponse, error: unknown, endpoint: ModelEndpoint | undefined): void {
  const failure = error instanceof ModelFailure ? error : undefined;
  const said = failure && failure.kind !== 'final' ? wordsForOmp(failure) : messageOf(error);
  const message = endpoint ? withoutKey(said, endpoint) : said;
  if (response.headersSent) return void response.end(`data: ${JSON.stringify({ error: { message } })}\n\n`);
  if (failure?.retryAfterMs) response.setHeader('retry-after-ms', Math.ceil(failure.retryAfterMs));
  const status = failure?.kind === 'limited' ? 429 : failure?.kind === 'server' ? 503 : 400;
  const type = status === 400 ? 'invalid_request_error' : undefined;
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { type, message } }));
}
