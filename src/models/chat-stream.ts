// A streamed chat answer, read from the many dialects of OpenAI-compatible servers into OpenAI's own.
import { createParser } from 'eventsource-parser';
import type { Response } from 'undici';
import { z } from 'zod';
import { head } from '../common/text/text.ts';
import { linesOf } from './body-lines.ts';
import type { ModelEndpoint } from './model-endpoint.ts';
import { failureOf } from './model-failure.ts';

const MAX_EVENT_CHARS = 32_000_000;
const MAX_STRAY_CHARS = 4000;

/** Mistral's reasoning models send parts, of which only some are the reply. */
const partsSchema = z
  .array(z.object({ text: z.string().default('') }))
  .transform((parts) => parts.map(({ text }) => text).join(''));
const argumentsSchema = z.union([z.string(), z.looseObject({}).transform((value) => JSON.stringify(value))]);
const callSchema = z.looseObject({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string().nullish(), arguments: argumentsSchema.nullish() }).nullish(),
});
const deltaSchema = z.looseObject({
  content: z.union([z.string(), partsSchema]).nullish(),
  tool_calls: z.array(callSchema).nullish(),
});
const count = z.number().optional().catch(undefined);
const usageSchema = z
  .looseObject({ prompt_tokens: count, completion_tokens: count, total_tokens: count, cost: count })
  .nullish()
  .catch(undefined);
const choiceSchema = z.looseObject({
  delta: deltaSchema.nullish(),
  finish_reason: z.string().nullish(),
  usage: usageSchema,
});
const chunkSchema = z.looseObject({ choices: z.array(choiceSchema).nullish(), usage: usageSchema });

export type Delta = z.infer<typeof deltaSchema>;
export type CallPart = z.infer<typeof callSchema>;

export interface Ending {
  reason: 'stop' | 'length';
  usage?: z.infer<typeof usageSchema>;
}

/** Any other reason is a failure, such as `content_filter`, `error` or DeepSeek's `insufficient_system_resource`. */
const ENDINGS: Record<Ending['reason'], RegExp> = {
  stop: /^(stop(_sequence)?|end(_turn)?|eos(_token)?|tool_(calls|use)|function_call)$/i,
  length: /^((model_)?length|max_tokens)$/i,
};

/** Yields each delta that says something, and returns how the answer ended. Throws unless it is whole. */
export async function* readChatStream(answer: Response, endpoint: ModelEndpoint): AsyncGenerator<Delta, Ending> {
  let reason: string | undefined;
  let usage: Ending['usage'];
  let isDone = false;
  for await (const data of eventsOf(answer, endpoint)) {
    if ((isDone = data === '[DONE]')) break;
    const chunk = parseChunk(data);
    const choice = chunk.choices?.[0];
    if (chunk.error || chunk.object === 'error') throw failureOf(answer, data, endpoint);
    if (choice?.error) throw failureOf(answer, JSON.stringify(choice), endpoint);
    reason ||= choice?.finish_reason ?? undefined;
    usage = chunk.usage ?? choice?.usage ?? usage;
    if (choice?.delta && saysSomething(choice.delta)) yield choice.delta;
  }
  if (!reason && !isDone) throw new Error(`${endpoint.baseUrl} did not send a complete event stream`);
  if (!reason || ENDINGS.stop.test(reason)) return { reason: 'stop', usage };
  if (ENDINGS.length.test(reason)) return { reason: 'length', usage };
  throw new Error(`the provider ended it with "${head(reason, 100)}"`);
}

function parseChunk(data: string): z.infer<typeof chunkSchema> {
  try {
    return chunkSchema.parse(JSON.parse(data));
  } catch {
    throw new Error(`it sent ${head(data, 200)}`);
  }
}

/** Servers open with a delta that has only a role, and may refuse the request after it. */
const saysSomething = (delta: Delta): boolean =>
  Object.entries(delta).some(([key, value]) => key !== 'role' && (Array.isArray(value) ? value.length > 0 : value));

async function* eventsOf(answer: Response, endpoint: ModelEndpoint): AsyncGenerator<string> {
  const events: string[] = [];
  /** What stands in a body that is no event stream. */
  let stray = '';
  let isStream = false;
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARS,
    onEvent({ data }) {
      if (data.trim()) events.push(data.trim());
    },
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw error;
      // llama.cpp has sent its errors in a field of their own, and then ended the stream as usual.
      if (error.field === 'error') throw failureOf(answer, error.value ?? '', endpoint);
      if (stray.length < MAX_STRAY_CHARS) stray += error.line ?? '';
    },
  });
  for await (const line of linesOf(answer)) {
    parser.feed(`${line}\n`);
    isStream ||= events.length > 0;
    yield* events.splice(0);
  }
  parser.feed('\n');
  if (stray && !isStream && events.length === 0) throw failureOf(answer, stray, endpoint);
  yield* events;
}
