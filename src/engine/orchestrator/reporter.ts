import { createHash } from 'node:crypto';
import type { RunEventBody } from '../../common/events.ts';
import { head, tail } from '../../common/text.ts';
import type { Reporter } from '../agents/agent.ts';
import type { Shift } from './office.ts';

const COALESCE_MS = 100;
const MAX_TRANSCRIPT_CHARS = 2_000_000;
const MAX_SILENCE_MINUTES = 10;
const MAX_TOOL_CALLS = 1000;
const MAX_REPEATS = 12;

/** Logs what one task's agent does, and stops an agent that has gone silent, goes in circles or is over the budget. */
export function openReporter(shift: Shift, taskId: string, stopper: AbortController): Reporter & Disposable {
  const { log, questions } = shift.office;
  const fail = (error: unknown): void => stopper.abort(error);
  let closed = false;
  // Reports come from streams and timers, where a full disk must end the task and not the engine.
  const append = (body: RunEventBody): void => {
    try {
      if (!closed) log.append(shift.runId, body);
    } catch (error) {
      fail(error);
    }
  };

  let unsent = '';
  let sentChars = 0;
  let flushTimer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(flushTimer);
    flushTimer = undefined;
    if (unsent) append({ type: 'agent.said', taskId, text: unsent });
    unsent = '';
  };

  const silence = setTimeout(() => {
    const asking = log.run(shift.runId).questions.some((question) => question.taskId === taskId);
    if (asking) silence.refresh();
    else
      fail(new Error(`The agent was silent for ${MAX_SILENCE_MINUTES} minutes. Check its route, then retry the task.`));
  }, MAX_SILENCE_MINUTES * 60_000);
  const alive = (): void => {
    if (!closed) silence.refresh();
  };

  let toolCalls = 0;
  // Since the last edit: running the tests again after a change is no loop.
  const repeats = new Map<string, number>();
  const count = (title: string, input: unknown, edits: boolean): void => {
    const key = createHash('sha1')
      .update(JSON.stringify([title, input]))
      .digest('hex');
    const times = (repeats.get(key) ?? 0) + 1;
    if (edits && times === 1) repeats.clear();
    repeats.set(key, times);
    if (times > MAX_REPEATS)
      fail(new Error(`The agent made the same call ${MAX_REPEATS} times (${title}). Reword the task.`));
    if (++toolCalls > MAX_TOOL_CALLS)
      fail(new Error(`The agent used up its ${MAX_TOOL_CALLS} tool calls. Split the task.`));
  };

  return {
    alive,
    fail,
    said(text) {
      alive();
      if (sentChars > MAX_TRANSCRIPT_CHARS) return;
      sentChars += text.length;
      unsent += sentChars > MAX_TRANSCRIPT_CHARS ? '\n\n(The rest is too long to keep.)' : text;
      flushTimer ??= setTimeout(flush, COALESCE_MS);
    },
    tool(call, input) {
      alive();
      flush();
      const title = head(call.title, 300);
      append({ type: 'agent.tool', taskId, ...call, title, output: call.output ? tail(call.output, 4000) : undefined });
      if (call.status === 'running' && call.activity !== 'waiting') count(title, input, call.activity === 'typing');
    },
    used(usage) {
      flush();
      append({ type: 'agent.used', taskId, usage });
      const { options, usage: total } = log.run(shift.runId);
      if (options.maxTokens && (total.tokens ?? 0) >= options.maxTokens) {
        shift.fail(new Error(`The run reached its limit of ${options.maxTokens} tokens. Finished work is kept.`));
      }
    },
    async ask(question) {
      flush();
      if (shift.mandate.unattended) {
        const remedy =
          question.kind === 'agent' ? 'put the answer in the request' : 'run `gomi config allowUnconfined true`';
        fail(new Error(`The agent asks: ${question.text}\nNobody can answer here. Use a terminal, or ${remedy}.`));
      }
      return questions.ask(shift.runId, { ...question, taskId }, stopper.signal).finally(alive);
    },
    [Symbol.dispose]() {
      flush();
      clearTimeout(silence);
      closed = true;
    },
  };
}
