import { messageOf } from '../../common/text/errors.ts';
import { MANAGING_TURNS, PLANNING_TASK, REPLANNING_TASK, type Plan } from '../../common/run/plan.ts';
import type { Member } from '../../common/run/staff.ts';
import { isBlocked, workTasks, type Run } from '../../common/run/state.ts';
import { imagesIn } from '../desks/agent.ts';
import { visibleIn } from '../desks/guarded-desks.ts';
import { attend, type Assignment, type Say } from '../tasks/attend.ts';
import type { Shift } from '../tasks/office.ts';
import { planningPrompt } from './prompts.ts';
import { readPlanReply } from './read-plan.ts';
import { warmUp } from './warm-up.ts';

export const STOPPED_BY_USER = 'You stopped it.';

/** One of the managing turns, for the head of its department. They take no seat, so a busy office still answers. */
export function managingTurn(shift: Shift, taskId: string, tree: string): Assignment {
  const member = shift.office.log.state().staff.find(({ id }) => id === MANAGING_TURNS.get(taskId)?.role) as Member;
  const stopper = new AbortController();
  shift.stoppers.set(taskId, stopper);
  return { taskId, member, tree, stopper };
}

/** Reads a reply that must be JSON. A bad one gets one more try, with the reason; then `failure` leads the error. */
export async function readOrAskAgain<T>(
  say: Say,
  reply: string,
  read: (reply: string) => T,
  failure: string,
): Promise<T> {
  try {
    return read(reply);
  } catch (first) {
    const again = await say(
      `That reply cannot be used. ${messageOf(first)}\nSend the whole JSON object again, corrected.`,
    );
    try {
      return read(again);
    } catch (second) {
      throw new Error(`${failure} in two tries. ${messageOf(second)}\nReword the request, or use a stronger model.`);
    }
  }
}

/** Has the CEO read the project and plan the request, or the part of it that `replaces` has left undone. */
export async function makePlan(
  shift: Shift,
  tree: string,
  replaces?: readonly string[],
): Promise<{ plan: Plan } | { answer: string }> {
  const { log, changes } = shift.office;
  const [attachments, files] = await Promise.all([shift.attachments(), changes.files()]);
  const run = log.run(shift.runId);
  const prompt = planningPrompt(log.state(), run, {
    attachments,
    files: files.filter(visibleIn(shift.office.workspace)),
    feedback: run.planFeedback,
    replaces: replaces ?? run.replaces,
  });
  const images = imagesIn(attachments);

  return attend(shift, managingTurn(shift, replaces ? REPLANNING_TASK : PLANNING_TASK, tree), async (say) => {
    // Nearly every plan has a task for some such agent.
    void warmUp(shift.office, shift.mandate, { routing: run, tree, roles: ['backend'] });
    const read = (reply: string): ReturnType<typeof readPlanReply> => readPlanReply(reply, log.state().staff);
    const value = await readOrAskAgain(say, await say(prompt, images), read, 'The CEO gave no usable plan');
    return { value, summary: 'plan' in value ? value.plan.summary : value.answer };
  });
}

/**
 * Once in a run that the CEO planned, asks for another way to do what failed. True if a new plan now waits. A task that
 * the user stopped is theirs to retry.
 */
export async function replan(shift: Shift, tree: string): Promise<boolean> {
  const { log } = shift.office;
  const run = log.run(shift.runId);
  const hasTurn = (taskId: string): boolean => run.tasks.some(({ id }) => id === taskId);
  const failed = workTasks(run).filter(({ status }) => status === 'failed');
  const isOurs =
    failed.length > 0 && failed.every(({ error, origin }) => origin === 'plan' && error !== STOPPED_BY_USER);
  if (!isOurs || run.demo || !hasTurn(PLANNING_TASK) || hasTurn(REPLANNING_TASK)) return false;

  const undone = (now: Run): string[] =>
    workTasks(now).flatMap((task) => (task.status === 'failed' || isBlocked(now, task) ? task.id : []));
  const replaces = undone(run);
  // The failure is in the log, and the run ends as it would have without this turn.
  const outcome = await makePlan(shift, tree, replaces).catch(() => undefined);
  shift.signal.throwIfAborted();
  // The user may have retried or skipped something meanwhile.
  if (!outcome || !('plan' in outcome) || undone(log.run(run.id)).join() !== replaces.join()) return false;
  const criteria = outcome.plan.criteria ?? run.plan?.criteria;
  log.append(run.id, { type: 'plan.proposed', plan: { ...outcome.plan, criteria }, replaces });
  return true;
}

/** The plan with ids that none of the run's earlier tasks has. */
export function withFreshIds(plan: Plan, run: Run): Plan {
  const used = new Set([...run.tasks, ...plan.tasks].map(({ id }) => id));
  const renamed = new Map<string, string>();
  for (const { id } of plan.tasks.filter((task) => run.tasks.some((earlier) => earlier.id === task.id))) {
    renamed.set(id, freshId(id.slice(0, 58), used));
    used.add(renamed.get(id) ?? id);
  }
  const rename = (id: string): string => renamed.get(id) ?? id;
  return {
    ...plan,
    tasks: plan.tasks.map((task) => ({ ...task, id: rename(task.id), dependsOn: task.dependsOn.map(rename) })),
  };
}

export function freshId(stem: string, used: ReadonlySet<string>): string {
  let number = 1;
  while (used.has(`${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}
