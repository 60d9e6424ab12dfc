import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { z } from 'zod';
import { messageOf } from '../../common/text/errors.ts';
import { isChatPath } from '../../common/routes/omp-model.ts';
import type { ModelEndpoint } from '../../models/model-endpoint.ts';
import { ModelFailure } from '../../models/model-failure.ts';
import type { AgentContext } from '../desks/agent.ts';
import { guardChat } from './chat-guard.ts';
import type { Ending } from './chat-stream.ts';
import { BrokenAnswer, streamChat } from './model-request.ts';

const MAX_REQUEST_BYTES = 128 * 1024 * 1024;
/** In a row. OMP retries in three layers, which would come to dozens of paid requests. */
const MAX_BREAKS = 3;

const requestSchema = z.looseObject({ messages: z.array(z.looseObject({ content: z.unknown().optional() })) });
type Request = z.infer<typeof requestSchema>;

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
  let failure: Error | undefined;
  let isBlind = false;
  let breaks = 0;
  let wasLeft = false;

  async function answer(asked: Request, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const send = (chunk: object): void => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    const deltas = guard.answer((delta) => send({ choices: [{ index: 0, delta }] }));
    const ask = (): Promise<Ending> => {
      const messages = guard.redact(isBlind ? asked.messages.map(withoutImages) : asked.messages);
      // Anything in the sandbox can reach the relay, and gets the route's model and no other.
      const body = JSON.stringify({ ...asked, messages, model: endpoint.model });
      return streamChat(endpoint, body, { ...context, signal }, deltas.write);
    };
    const { reason, usage } = await ask().catch((error: unknown) => {
      // One image that the agent has read would otherwise fail each request from then on.
      if (isBlind || !(error instanceof ModelFailure && error.kind === 'images')) throw error;
      isBlind = true;
      return ask();
    });
    [failure, breaks, wasLeft] = [undefined, 0, false];
    deltas.end();
    // OMP hangs up once it has this, so it is held back until the stream is known to be whole and its tokens are counted.
    send({ choices: [{ index: 0, delta: {}, finish_reason: reason }], usage });
    response.end('data: [DONE]\n\n');
  }

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = closing(response, context.signal);
    try {
      await answer(requestSchema.parse(JSON.parse(complete(await readBody(request)))), response, signal);
    } catch (error) {
      wasLeft = signal.aborted;
      if (wasLeft) return;
      failure = new Error(messageOf(error));
      // OMP asks again after a broken stream, and after a refusal of an option that it can do without.
      if (error instanceof BrokenAnswer && ++breaks < MAX_BREAKS) response.destroy();
      else if (error instanceof ModelFailure && (error.kind === 'request' || error.kind === 'overflow')) {
        // By these words it knows to compact the conversation.
        const message = error.kind === 'overflow' ? `context_length_exceeded: ${error.detail}` : error.detail;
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

function withoutImages(message: Request['messages'][number]): object {
  if (!Array.isArray(message.content)) return message;
  const note = { type: 'text', text: '(An image that you cannot be shown. Say so if it matters.)' };
  return { ...message, content: message.content.map((part: object) => ('image_url' in part ? note : part)) };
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
