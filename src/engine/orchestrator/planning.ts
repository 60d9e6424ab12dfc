import { messageOf } from '../../common/errors.ts';
import { PLANNING_TASK, type Plan } from '../../common/plan.ts';
import type { Member } from '../../common/staff.ts';
import type { Run } from '../../common/state.ts';
import type { Image } from '../agents/agent.ts';
import { attend, type Assignment } from './attend.ts';
import type { Shift } from './office.ts';
import { planningPrompt } from './prompts.ts';
import { readPlanReply } from './read-plan.ts';

/** One of the CEO's turns. They take no seat, so a busy office still answers a new request. */
export function ceoAssignment(shift: Shift, taskId: string, tree: string): Assignment {
  const member = shift.office.log.state().staff.find(({ id }) => id === 'ceo') as Member;
  const stopper = new AbortController();
  shift.stoppers.set(taskId, stopper);
  return { taskId, member, tree, stopper };
}

/** Has the CEO read the project and plan the request. A bad plan gets one more try, with the reason. */
export async function makePlan(shift: Shift, tree: string): Promise<{ plan: Plan } | { answer: string }> {
  const { log, changes } = shift.office;
  const [attachments, files] = await Promise.all([shift.attachments(), changes.files()]);
  const run = log.run(shift.runId);
  const prompt = planningPrompt(log.state(), run, { attachments, files, feedback: run.planFeedback });
  const images = attachments.filter((attachment): attachment is Image => attachment.kind === 'image');

  return attend(shift, ceoAssignment(shift, PLANNING_TASK, tree), async (say) => {
    let reply = await say(prompt, images);
    for (let retried = false; ; retried = true) {
      try {
        const value = readPlanReply(reply, log.state().staff);
        return { value, summary: 'plan' in value ? value.plan.summary : value.answer };
      } catch (error) {
        const reason = messageOf(error);
        if (retried)
          throw new Error(
            `The CEO gave no usable plan in two tries. ${reason}\nReword the request, or use a stronger model.`,
          );
        reply = await say(`That plan cannot be used. ${reason}\nSend the whole JSON object again, corrected.`);
      }
    }
  });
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
