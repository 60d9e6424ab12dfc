// The limits on one task and on a whole run. Reaching one stops the work with the reason; what is done is kept.
import { hash } from 'node:crypto';
import type { Usage } from '../../common/run/events.ts';
import { plural } from '../../common/text/text.ts';
import { readUserSettings, type Limits } from '../../settings/user-settings.ts';
import type { ToolCall } from '../desks/agent.ts';
import type { Shift } from './office.ts';

const MAX_TOOL_CALLS = 1000;
/** Each is an event in the log. Calls that never end, and usage of nothing, reach no other limit. */
const MAX_REPORTS = 10_000;

export interface TaskWatch extends Disposable {
  alive(): void;
  /** Call these once the event is in the log. */
  reported(): void;
  called(call: ToolCall, input: unknown): void;
  used(usage: Usage): void;
}

const raise = (setting: string): string => `To go on, raise it with \`gomi config limits.${setting} N\` and retry.`;

function overBudget(scope: keyof Limits, usage: Usage, limits: Limits['run']): string | undefined {
  const reached = (amount: string, key: string): string =>
    `The ${scope} reached its limit of ${amount}. ${raise(`${scope}.${key}`)}`;
  if ((usage.tokens ?? 0) >= limits.tokens) return reached(`${limits.tokens} tokens`, 'tokens');
  return (usage.costUsd ?? 0) >= limits.costUsd ? reached(`$${limits.costUsd}`, 'costUsd') : undefined;
}

/** Calls `expire` once so many minutes have passed, not counting those in which `isWaiting`. */
function workClock(minutes: number, isWaiting: () => boolean, expire: () => void): Disposable & { restart(): void } {
  const step = Math.min(minutes * 6000, 5000);
  let worked = 0;
  const timer = setInterval(() => {
    if (!isWaiting() && (worked += step) > minutes * 60_000) expire();
  }, step);
  return { restart: () => void (worked = 0), [Symbol.dispose]: () => clearInterval(timer) };
}

/** Watches the time of one stretch of work on a run. Waiting for the user is not work. */
export function watchRun(shift: Shift): Disposable {
  const { minutes } = readUserSettings(shift.mandate.env).limits.run;
  const isWaiting = (): boolean => {
    const { questions, tasks, checking } = shift.office.log.run(shift.runId);
    const asking = new Set(questions.map(({ taskId }) => taskId));
    return checking === undefined && tasks.every(({ id, status }) => status !== 'working' || asking.has(id));
  };
  return workClock(minutes, isWaiting, () =>
    shift.fail(new Error(`The run reached its limit of ${plural(minutes, 'minute')}. ${raise('run.minutes')}`)),
  );
}

/** Stops an agent that has gone silent, goes in circles or is over a budget. Each try of a task has its own. */
export function watchTask(shift: Shift, taskId: string, stopper: AbortController): TaskWatch {
  const { log } = shift.office;
  const { limits, ceilings } = readUserSettings(shift.mandate.env);
  const { minutes, silentMinutes, repeatedToolCalls } = limits.task;
  const stop = (reason: string): void => stopper.abort(new Error(reason));

  const isAsking = (): boolean => log.run(shift.runId).questions.some((question) => question.taskId === taskId);
  const clock = workClock(minutes, isAsking, () =>
    stop(`The task reached its limit of ${plural(minutes, 'minute')}. ${raise('task.minutes')}`),
  );
  // A wait that the provider has asked for is no silence.
  const isBackingOff = (): boolean =>
    log.run(shift.runId).tasks.some(({ id, activity }) => id === taskId && activity === 'waiting');
  const silence = workClock(
    silentMinutes,
    () => isAsking() || isBackingOff(),
    () => stop(`The agent was silent for ${plural(silentMinutes, 'minute')}. Check its route, then retry the task.`),
  );

  const spent = { tokens: 0, costUsd: 0, calls: 0, reports: 0 };
  // Since the last edit: running the tests again after a change is no loop.
  const repeats = new Map<string, number>();
  return {
    alive: () => silence.restart(),
    reported() {
      if (++spent.reports > MAX_REPORTS)
        stop(`The agent sent more than ${MAX_REPORTS} reports of its calls and usage. Split the task.`);
    },
    called({ title, activity }, input) {
      const key = hash('sha1', JSON.stringify([title, input]));
      const times = (repeats.get(key) ?? 0) + 1;
      if (activity === 'typing' && times === 1) repeats.clear();
      repeats.set(key, times);
      if (times > repeatedToolCalls) stop(`The agent made the same call ${times} times (${title}). Reword the task.`);
      if (++spent.calls > MAX_TOOL_CALLS) stop(`The agent used up its ${MAX_TOOL_CALLS} tool calls. Split the task.`);
      if (times > 1 && ++shift.repeatedCalls > limits.run.repeatedToolCalls) {
        const limit = plural(limits.run.repeatedToolCalls, 'repeated tool call');
        shift.fail(new Error(`The run reached its limit of ${limit}. ${raise('run.repeatedToolCalls')}`));
      }
    },
    used({ tokens = 0, costUsd = 0 }) {
      spent.tokens += tokens;
      spent.costUsd += costUsd;
      const { options, usage } = log.run(shift.runId);
      const runTokens = Math.min(options.maxTokens ?? limits.run.tokens, ceilings.run.tokens);
      const ofRun = overBudget('run', usage, { ...limits.run, tokens: runTokens });
      const ofTask = overBudget('task', spent, limits.task);
      const byOption = runTokens === options.maxTokens && (usage.tokens ?? 0) >= runTokens;
      if (byOption) shift.fail(new Error(`The run reached its limit of ${runTokens} tokens, set by --max-tokens.`));
      else if (ofRun) shift.fail(new Error(ofRun));
      else if (ofTask) stop(ofTask);
    },
    [Symbol.dispose]() {
      clock[Symbol.dispose]();
      silence[Symbol.dispose]();
    },
  };
}
