import { addAbortListener } from 'node:events';
import { messageOf } from '../../common/text/errors.ts';
import type { TaskResult } from '../../common/run/events.ts';
import { MANAGING_TURNS } from '../../common/run/plan.ts';
import { ROLE_INFO, type Role } from '../../common/run/roles.ts';
import { DEMO_ROUTE, type Route } from '../../common/routes/routes.ts';
import type { Member } from '../../common/run/staff.ts';
import type { Run } from '../../common/run/state.ts';
import { head } from '../../common/text/text.ts';
import { readPolicies } from '../../settings/machine-policy.ts';
import type { Agent, AgentSetting, Image } from '../desks/agent.ts';
import { officeTools } from '../agents/office-tools.ts';
import { runnerFor } from '../agents/runners.ts';
import type { Desk } from '../desks/desk.ts';
import type { Mandate } from '../policy/mandates.ts';
import { openTaskMemory } from './task-memory.ts';
import { admit } from '../policy/admission.ts';
import { visibleTree } from '../desks/guarded-desks.ts';
import { secrets } from '../secrets/secrets.ts';
import { readResult } from '../agents/agent-result.ts';
import { instructionsFor } from './instructions.ts';
import type { Office, Shift } from './office.ts';
import { openReporter } from './reporter.ts';

const MAX_SUMMARY_CHARS = 20_000;

export interface Assignment {
  taskId: string;
  member: Member;
  /** The tree that the agent's copy starts from. */
  tree: string;
  stopper: AbortController;
}

export type Say = (text: string, images?: readonly Image[]) => Promise<string>;

interface Outcome<T> {
  value: T;
  summary: string;
  /** Throws if the copy that the agent left cannot count as done. */
  verify?(tree: string): Promise<void>;
}

export const routeOf = (run: Pick<Run, 'options' | 'defaultRoute'>, member: Member): Route =>
  run.options.route ?? member.route ?? run.defaultRoute ?? { name: DEMO_ROUTE };

export const isGuarded = ({ confinement, log }: Pick<Office, 'confinement' | 'log'>, env: Mandate['env']): boolean =>
  confinement === 'none' &&
  (!log.state().settings.allowUnconfined || readPolicies(env).some(({ allowUnconfined }) => allowUnconfined === false));

export const settingOf = (office: Office, { env }: Pick<Mandate, 'env'>, role: Role): AgentSetting => ({
  install: office.install,
  env,
  guarded: isGuarded(office, env),
  readOnly: ROLE_INFO[role].readOnly,
});

/**
 * One task from start to end: seats the member's agent at a desk, lets `work` talk to it, and logs what the copy then
 * holds as the result. A failure is logged, with what had been written by then, and thrown again.
 */
export async function attend<T>(
  shift: Shift,
  assignment: Assignment,
  work: (say: Say) => Promise<Outcome<T>>,
): Promise<T> {
  const { office, runId } = shift;
  const { taskId, member, tree, stopper } = assignment;
  const route = routeOf(office.log.run(runId), member);
  using _stopWithRun = addAbortListener(shift.signal, () => stopper.abort(shift.signal.reason));
  office.log.append(runId, { type: 'task.started', taskId, memberId: member.id, route: route.name });

  let desk: Desk | undefined;
  const resultOf = async (summary: string): Promise<TaskResult> => {
    const writes = !ROLE_INFO[member.role].readOnly && !MANAGING_TURNS.has(taskId);
    const left = desk && writes ? await desk.collect() : { tree, leftOut: [], warnings: [] };
    return {
      ...left,
      base: tree,
      summary: head(secrets.redact(summary), MAX_SUMMARY_CHARS),
      files: await office.changes.diff(tree, left.tree),
    };
  };
  try {
    const outcome = await converse(shift, assignment, route, work, (opened) => (desk = opened));
    await desk?.vacate();
    const result = await resultOf(outcome.summary);
    await outcome.verify?.(result.tree);
    office.log.append(runId, { type: 'task.finished', taskId, result });
    return outcome.value;
  } catch (error) {
    await desk?.sandbox.close();
    const result = await resultOf('').catch(() => undefined);
    office.log.append(runId, {
      type: 'task.failed',
      taskId,
      error: messageOf(error),
      result: result?.files.length ? result : undefined,
    });
    throw error;
  } finally {
    stopper.abort();
    shift.desks.delete(taskId);
    await desk?.[Symbol.asyncDispose]();
  }
}

async function converse<T>(
  shift: Shift,
  { taskId, member, tree, stopper }: Assignment,
  route: Route,
  work: (say: Say) => Promise<Outcome<T>>,
  onDesk: (desk: Desk) => void,
): Promise<Outcome<T>> {
  const { office, runId, mandate } = shift;
  const { signal } = stopper;
  using reporter = openReporter(shift, taskId, stopper);
  const setting = settingOf(office, mandate, member.role);
  const { demo, options } = office.log.run(runId);
  // A run with live routes was trusted at its start. One on the demo may have been given another route since.
  const trusted = !demo || Boolean(mandate.trust) || office.log.state().settings.trusted;
  admit(route, { env: mandate.env, trusted, named: options.route !== undefined });
  const runner = runnerFor(route, setting);
  const memory = openTaskMemory(shift, taskId, member, reporter);
  const snapshot = await visibleTree(office, office.log.run(runId).snapshot ?? tree);
  const instructions = secrets.redact(await instructionsFor(office, member, snapshot));
  const tools = await officeTools({
    askUser: async (text, options) => secrets.redact(await reporter.ask({ kind: 'agent', text, options })),
    ...memory,
  });
  const desk = await office.desks.take(mandate, { ...runner, runId, taskId, tree, readOnly: setting.readOnly });
  desk.serve('/mcp', tools);
  onDesk(desk);
  shift.desks.set(taskId, desk);

  signal.throwIfAborted();
  const stopped = Promise.withResolvers<never>();
  using _stop = addAbortListener(signal, () => stopped.reject(signal.reason));
  const listFiles = async (): Promise<string[]> => [
    ...(await office.changes.entries(await visibleTree(office, tree))).keys(),
  ];
  const context = { ...setting, taskId, instructions, workspace: office.workspace, listFiles, reporter, signal };
  const talk = async (): Promise<Outcome<T>> =>
    work(withMessages(shift, taskId, memory.inform(await runner.start(desk, context))));
  const outcome = await Promise.race([talk(), stopped.promise]);
  if (MANAGING_TURNS.has(taskId)) return outcome;
  const { summary, findings } = readResult(outcome.summary);
  try {
    for (const finding of findings) memory.addNote({ kind: 'finding', ...finding });
  } catch (error) {
    // The work is done, and its summary holds the findings all the same.
    reporter.tool({ callId: 'findings', activity: 'waiting', title: messageOf(error), status: 'failed' });
  }
  return { ...outcome, summary };
}

/** A turn is not over until the agent has heard all that the user has told it meanwhile. */
function withMessages({ office: { log }, runId }: Shift, taskId: string, agent: Agent): Say {
  let heard = 0;
  const unheard = (): string => {
    const messages =
      log
        .run(runId)
        .tasks.find(({ id }) => id === taskId)
        ?.messages?.slice(heard) ?? [];
    heard += messages.length;
    return messages.map((message) => `\n\nThe user says: ${message}`).join('');
  };
  return async (text, images) => {
    using _interrupt = log.listen((event) => {
      if (event.type === 'task.messaged' && event.runId === runId && event.taskId === taskId) agent.interrupt?.();
    });
    let reply = await agent.prompt(text + unheard(), images);
    for (let more = unheard(); more; more = unheard())
      reply = await agent.prompt(`${more.trim()}\n\nGo on with the task.`);
    return reply;
  };
}
