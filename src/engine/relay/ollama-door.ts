import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { z } from 'zod';
import { messageOf } from '../../common/text/errors.ts';
import type { ModelEndpoint } from '../../models/model-endpoint.ts';
import { accepted } from '../../models/model-failure.ts';
import { callServer } from '../../models/model-http.ts';
import { estimateTokens, postToOllama } from '../../models/ollama.ts';
import type { AgentContext } from '../desks/agent.ts';
import { closing, readBody } from './model-relay.ts';
import { requestModel } from './model-request.ts';

/** As much of Ollama as `ollama run` needs, for one model, and with a context that fits. Nothing can pull or delete. */
export function ollamaDoor(endpoint: ModelEndpoint, context: AgentContext): RequestListener {
  const { env, reporter } = context;
  async function pass(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const signal = closing(response, context.signal);
    try {
      const text = await readBody(request);
      const body = z.looseObject({}).parse(JSON.parse(text));
      const send = (): Promise<Response> =>
        path === '/api/show'
          ? callServer(endpoint, { path, body: JSON.stringify({ model: endpoint.model }), signal, quick: true }, env)
          : postToOllama(endpoint, { path, body, tokens: estimateTokens(text), signal }, env);
      const answer = await requestModel(endpoint, { ...context, signal }, async () => accepted(await send(), endpoint));
      await pipeline(Readable.from(answer.body ?? []).on('data', reporter.alive), response);
    } catch (error) {
      if (!signal.aborted) reporter.fail(new Error(messageOf(error)));
    }
  }
  return (request, response) => {
    const path = request.url?.replace(/^\/model/, '') ?? '';
    if (request.method === 'POST' && /^\/api\/(show|generate|chat)$/.test(path)) void pass(request, response, path);
    else response.writeHead(request.method === 'HEAD' ? 200 : 404).end();
  };
}
