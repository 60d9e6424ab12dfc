import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { messageOf } from '../../common/text/errors.ts';
import { isChatPath } from '../../common/routes/omp-model.ts';
import { chatRequestSchema, imageFallback, sendDelta, sendEnding, wordsForOmp } from '../../models/chat-repairs.ts';
import type { ChatRequest } from '../../models/chat-repairs.ts';
import type { ModelEndpoint } from '../../models/model-endpoint.ts';
import { ModelFailure } from '../../models/model-failure.ts';
import type { AgentContext } from '../desks/agent.ts';
import { guardChat } from './chat-guard.ts';
import { BrokenAnswer, streamChat } from './model-request.ts';

const MAX_REQUEST_BYTES = 128 * 1024 * 1024;
/** In a row. OMP retries in three layers, which would come to dozens of paid requests. */
const MAX_BREAKS = 3;

export interface ModelRelay {
  listener: RequestListener;
  /** Throws the reason if the latest request did not get a whole answer. */
  throwIfFailed(): void;
  /** The agent hung up on the latest answer before its end. */
  wasLeft(): boolean;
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
  const guard = guardChat();
  const ask = imageFallback();
  let failure: Error | undefined;
  let breaks = 0;
  let wasLeft = false;

  async function answer(asked: ChatRequest, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const deltas = guard.answer((delta) => sendDelta(response, delta));
    const ending = await ask(asked.messages, (messages) => {
      // Anything in the sandbox can reach the relay, and gets the route's model and no other.
      const body = JSON.stringify({ ...asked, messages: guard.redact(messages), model: endpoint.model });
      return streamChat(endpoint, body, { ...context, signal }, deltas.write);
    });
    [failure, breaks, wasLeft] = [undefined, 0, false];
    deltas.end();
    sendEnding(response, ending);
  }

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = closing(response, context.signal);
    try {
      await answer(chatRequestSchema.parse(JSON.parse(complete(await readBody(request)))), response, signal);
    } catch (error) {
      wasLeft = signal.aborted;
      if (wasLeft) return;
      failure = new Error(messageOf(error));
      // OMP asks again after a broken stream, and after a refusal of an option that it can do without.
      if (error instanceof BrokenAnswer && ++breaks < MAX_BREAKS) response.destroy();
      else if (error instanceof ModelFailure && (error.kind === 'request' || error.kind === 'overflow')) {
        const message = wordsForOmp(error);
        response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
      } else context.reporter.fail(failure);
    }
  }

  return {
    listener(request, response) {
      if (request.method === 'POST' && isChatPath(request.url)) void relay(request, response);
      else response.writeHead(404).end();
    },
    wasLeft: () => wasLeft,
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
    if (size > MAX_REQUEST_BYTES) throw new Error('The agent made a request of over 128 MiB. Split the task.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
