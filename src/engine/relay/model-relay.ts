import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { z } from 'zod';
import { messageOf } from '../../common/errors.ts';
import type { ModelEndpoint } from '../../platform/model-endpoint.ts';
import { ModelFailure } from '../../platform/model-failure.ts';
import { postChat } from '../../platform/model-post.ts';
import { guardChat } from './chat-guard.ts';
import { readChatStream } from './chat-stream.ts';
import type { AgentContext } from '../desks/agent.ts';
import { requestModel } from './model-request.ts';

const MAX_REQUEST_BYTES = 128 * 1024 * 1024;

export interface ModelRelay {
  listener: RequestListener;
  /** Throws the reason if the latest request did not get a whole answer. */
  throwIfFailed(): void;
}

/**
 * Passes one task's chat requests to the provider. It adds the key, counts the tokens, and sees the real errors.
 * `complete` gives the body to send for the one that the agent wrote.
 */
export function openModelRelay(
  endpoint: ModelEndpoint,
  context: AgentContext,
  complete: (body: string) => string,
): ModelRelay {
  const { env, reporter } = context;
  const guard = guardChat();
  let failure: Error | undefined;

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = closing(response, context.signal);
    try {
      // Anything in the sandbox can reach the relay, and gets the route's model and no other.
      const asked = z.looseObject({}).parse(JSON.parse(complete(await readBody(request))));
      const body = JSON.stringify({ ...asked, messages: guard.redact(asked.messages), model: endpoint.model });
      const answer = await requestModel(endpoint, () => postChat(endpoint, { body, signal }, env), {
        signal,
        reporter,
      });
      failure = undefined;
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const chunks = guard.answer((data) => response.write(`data: ${data.replaceAll('\n', '')}\n\n`));
      await readChatStream(answer, { endpoint, reporter }, chunks.write);
      chunks.end();
      // Held back until the stream is known to be whole.
      response.end('data: [DONE]\n\n');
    } catch (error) {
      if (signal.aborted) return;
      failure = new Error(messageOf(error));
      // OMP asks again after a broken stream, and answers a context overflow by compacting the conversation.
      if (response.headersSent) response.destroy();
      else if (error instanceof ModelFailure && error.kind === 'request')
        response
          .writeHead(400, { 'content-type': 'application/json' })
          .end(JSON.stringify({ error: { message: error.detail } }));
      else reporter.fail(failure);
    }
  }

  return {
    listener(request, response) {
      if (request.method === 'POST' && request.url === '/model/chat/completions') void relay(request, response);
      else response.writeHead(404).end();
    },
    throwIfFailed() {
      if (failure) throw failure;
    },
  };
}

/** Aborts when the response is over, for whatever reason, or with `signal`. */
export function closing(response: ServerResponse, signal: AbortSignal): AbortSignal {
  const closed = new AbortController();
  response.once('close', () => closed.abort());
  return AbortSignal.any([signal, closed.signal]);
}

export async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REQUEST_BYTES) throw new Error('The agent made a request of over 128 MB. Split the task.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
