// What a command's output means. Its exit status is not enough: several agents exit with 0 after an error.
import { z } from 'zod';
import type { Activity } from '../../../common/run/events.ts';
import type { RouteDefinition } from '../../../common/routes/routes.ts';
import { providerErrorSchema } from '../../../models/model-failure.ts';
import type { Reporter } from '../../desks/agent.ts';

/** A line of the JSON that the headless modes of Claude Code and Cursor print. */
const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('result'),
    // One odd field must not cost the whole result, and with it the word of a failure.
    subtype: z.string().catch('success'),
    is_error: z.boolean().catch(false),
    result: z.string().catch(''),
    error: providerErrorSchema.optional().catch(undefined),
    total_cost_usd: z.number().optional().catch(undefined),
    usage: z.record(z.string(), z.unknown()).catch({}),
  }),
  z.object({
    type: z.literal('assistant'),
    message: z.object({ content: z.array(z.object({ text: z.string().optional() })) }),
  }),
  z.object({
    type: z.literal('tool_call'),
    subtype: z.string(),
    call_id: z.string(),
    tool_call: z.record(z.string(), z.unknown()),
  }),
]);
type Result = Extract<z.infer<typeof eventSchema>, { type: 'result' }>;

const toolSchema = z.object({
  args: z.looseObject({ path: z.string().optional(), command: z.string().optional() }).optional(),
  result: z.record(z.string(), z.unknown()).optional(),
});

function parseJson(text: string): unknown {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

const activityOf = (tool: string): Activity =>
  /^(write|edit|delete)/.test(tool)
    ? 'typing'
    : tool === 'shell'
      ? 'running'
      : /^(read|grep|glob|ls)/.test(tool)
        ? 'reading'
        : 'thinking';

export interface CommandOutput {
  line(text: string, stream: 'stdout' | 'stderr'): void;
  /** Once the program has ended: its reply, and the failure that it has told of, if any. */
  end(stdout: string): { reply: string; failure?: string };
}

export function followOutput(route: RouteDefinition, reporter: Reporter): CommandOutput {
  const [failsOn, recoversOn] = [route.failsOn, route.recoversOn].map((source) =>
    source ? new RegExp(source) : undefined,
  );
  let failure: string | undefined;
  let result: Result | undefined;

  function take(event: z.infer<typeof eventSchema>): void {
    if (event.type === 'result') return void (result = event);
    if (route.output !== 'stream-json') return;
    if (event.type === 'assistant') return reporter.said(event.message.content.map(({ text }) => text ?? '').join(''));
    const [name = 'tool', details] = Object.entries(event.tool_call)[0] ?? [];
    const tool = name.replace(/ToolCall$/, '');
    const { args, result: outcome } = toolSchema.safeParse(details).data ?? {};
    const status = event.subtype === 'started' ? 'running' : outcome && !('success' in outcome) ? 'failed' : 'done';
    const title = args?.command ?? `${tool} ${args?.path ?? ''}`.trim();
    reporter.tool({ callId: event.call_id, activity: activityOf(tool), title, status }, args ?? event.call_id);
  }

  return {
    line(text, stream) {
      if (failsOn?.test(text)) failure = text;
      else if (recoversOn?.test(text)) failure = undefined;
      const value = stream === 'stdout' ? parseJson(text) : undefined;
      const event = value === undefined ? undefined : eventSchema.safeParse(value).data;
      if (event) take(event);
    },
    end(stdout) {
      const whole = parseJson(stdout);
      const event = eventSchema.safeParse(whole).data;
      if (event) take(event);
      if (!result) {
        const error = z.object({ error: providerErrorSchema }).safeParse(whole).data?.error;
        const unfinished = route.output === 'stream-json' ? 'it ended without a result' : undefined;
        return { reply: stdout, failure: failure ?? (error || unfinished) };
      }
      const tokens = Object.entries(result.usage).flatMap(([key, value]) =>
        /^(input|output|cache).*tokens$/i.test(key) && typeof value === 'number' ? value : [],
      );
      if (tokens.length > 0) reporter.used({ tokens: tokens.reduce((a, b) => a + b), costUsd: result.total_cost_usd });
      const failed = result.is_error || result.subtype.startsWith('error');
      return { reply: result.result, failure: failed ? result.error || result.result || result.subtype : failure };
    },
  };
}

const ERROR_LINE =
  /^(\[?(API )?error\]?( \d+)?:|fatal:|litellm\.\w+:|\w+(Error|Exception):|invalid api key|rate limit (reached|exceeded))/i;

/** A line that reads as an error where a program's outcome would be. It counts only if the program changed nothing. */
export function errorLine(stdout: string, stderr: string): string | undefined {
  const lines = stdout.split('\n');
  return [lines[0], lines.at(-1), ...stderr.split('\n').slice(stdout ? -1 : 0)].find((line) =>
    ERROR_LINE.test(line ?? ''),
  );
}
