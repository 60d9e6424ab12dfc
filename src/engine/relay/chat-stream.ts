import { createParser } from 'eventsource-parser';
import type { Response } from 'undici';
import { z } from 'zod';
import { messageOf } from '../../common/errors.ts';
import type { ModelEndpoint } from '../../platform/model-endpoint.ts';
import { providerErrorSchema } from '../../platform/model-failure.ts';
import { withoutKey } from '../../platform/model-http.ts';
import type { Reporter } from '../desks/agent.ts';

const choiceSchema = z.object({
  delta: z.object({ content: z.string().nullish() }).nullish().catch(undefined),
  finish_reason: z.string().nullish(),
});
const chunkSchema = z.object({
  error: providerErrorSchema.nullish(),
  choices: z.array(choiceSchema).nullish(),
  usage: z.object({ total_tokens: z.number(), cost: z.number().optional() }).nullish().catch(undefined),
});

/** Reads a streamed chat answer to its end, and counts its tokens. Throws unless it is whole. */
export async function readChatStream(
  answer: Response,
  { endpoint, reporter }: { endpoint: ModelEndpoint; reporter: Reporter },
  take: (data: string, choice: z.infer<typeof choiceSchema> | undefined) => void,
): Promise<void> {
  let finished = false;
  let usage: z.infer<typeof chunkSchema>['usage'];
  const parser = createParser({
    onEvent({ data }) {
      reporter.alive();
      if (data === '[DONE]') return void (finished = true);
      const chunk = chunkSchema.parse(JSON.parse(data));
      if (chunk.error) throw new Error(chunk.error);
      finished ||= chunk.choices?.some((choice) => choice.finish_reason) ?? false;
      usage = chunk.usage ?? usage;
      take(data, chunk.choices?.[0]);
    },
  });
  try {
    for await (const text of answer.body?.pipeThrough(new TextDecoderStream()) ?? []) parser.feed(text);
    parser.feed('\n\n');
    if (!finished) throw new Error(`${endpoint.baseUrl} did not send a complete event stream`);
  } catch (error) {
    const cause = withoutKey(messageOf(error), endpoint);
    // A gateway passes its provider's refusal on inside a stream that it has already begun.
    const next = /^40[13]\b/.test(cause) ? endpoint.keyAdvice : 'Retry the task.';
    throw new Error(`The model's answer broke off: ${cause}. ${next}`);
  }
  if (usage) reporter.used({ tokens: usage.total_tokens, costUsd: usage.cost });
}
