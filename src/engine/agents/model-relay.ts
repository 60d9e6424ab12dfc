import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { Response } from 'undici';
import { z } from 'zod';
import { messageOf } from '../../common/errors.ts';
import type { ModelEndpoint } from '../../platform/model-endpoint.ts';
import type { AgentContext } from './agent.ts';
import { providerErrorSchema, RequestRefused, requestModel, withoutKey } from './model-request.ts';

const MAX_REQUEST_BYTES = 128 * 1024 * 1024;

const chunkSchema = z.object({
  error: providerErrorSchema.nullish(),
  choices: z.array(z.object({ finish_reason: z.string().nullish() })).nullish(),
  usage: z.object({ total_tokens: z.number(), cost: z.number().optional() }).nullish().catch(undefined),
});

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
  let failure: Error | undefined;

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const hungUp = new AbortController();
    response.once('close', () => hungUp.abort());
    const signal = AbortSignal.any([context.signal, hungUp.signal]);
    try {
      const body = complete(await readBody(request));
      const answer = await requestModel(endpoint, { path: '/chat/completions', body, signal }, context);
      failure = undefined;
      await passStream(answer, response, (reason) => {
        const cause = withoutKey(reason, endpoint);
        if (!signal.aborted) failure = new Error(`The model's answer broke off: ${cause}. Retry the task.`);
      });
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof RequestRefused) {
        // OMP answers a context overflow by compacting the conversation, so it hears of these first.
        failure = error;
        response.writeHead(error.status, { 'content-type': 'application/json' }).end(error.body);
      } else {
        context.reporter.fail(new Error(messageOf(error)));
      }
    }
  }

  /** Forwards whole events, and holds back the end of the stream until it is known to be good. */
  async function passStream(
    answer: Response,
    response: ServerResponse,
    broke: (reason: string) => void,
  ): Promise<void> {
    let finished = false;
    let usage: z.infer<typeof chunkSchema>['usage'];
    const parser = createParser({
      onEvent({ data }) {
        context.reporter.alive();
        if (data === '[DONE]') return void (finished = true);
        const chunk = chunkSchema.parse(JSON.parse(data));
        if (chunk.error) throw new Error(chunk.error);
        finished ||= chunk.choices?.some((choice) => choice.finish_reason) ?? false;
        usage = chunk.usage ?? usage;
        response.write(`data: ${data.replaceAll('\n', '')}\n\n`);
      },
    });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    try {
      for await (const text of answer.body?.pipeThrough(new TextDecoderStream()) ?? []) parser.feed(text);
      parser.feed('\n\n');
      if (!finished) throw new Error(`${endpoint.baseUrl} did not send a complete event stream`);
      if (usage) context.reporter.used({ tokens: usage.total_tokens, costUsd: usage.cost });
      response.end('data: [DONE]\n\n');
    } catch (error) {
      broke(messageOf(error));
      response.destroy();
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

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REQUEST_BYTES) throw new Error('The agent made a model request of over 128 MB. Split the task.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
