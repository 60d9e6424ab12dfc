import { z } from 'zod';
import { parseAs } from '../../common/text/parse.ts';
import { inDependencyOrder, type Plan } from '../../common/run/plan.ts';
import { ROLE_INFO, WORKER_ROLES } from '../../common/run/roles.ts';
import { planSchema } from '../../common/run/schemas.ts';
import { isAsleep, type Member } from '../../common/run/staff.ts';
import { parseUnambiguous } from '../../platform/jsonc.ts';
import { jsonIn } from '../agents/json-in-text.ts';

const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

const id = z.union([z.string().trim(), z.number().transform(String)]);
const dependencies = z.union([z.array(id), id.transform((one) => (one ? [one] : []))]).nullish();
const role = z.string().transform((name, context) => {
  const match = WORKER_ROLES.find((known) => [known, letters(ROLE_INFO[known].title)].includes(letters(name)));
  if (!match) context.addIssue(`"${name}" is not a role. The roles are ${WORKER_ROLES.join(', ')}`);
  return match ?? z.NEVER;
});
const criteria = z.union([z.array(z.string()), z.string().transform((one) => [one])]).nullish();
const taskFields = { id, role, title: z.string(), prompt: z.string().nullish(), dependsOn: dependencies };

/** In a file, an unknown key is a typing mistake that would silently lose a dependency or a prompt. */
const fileSchema = z.strictObject({
  summary: z.string().nullish(),
  criteria,
  tasks: z.array(z.strictObject(taskFields)),
});

/** Models vary the names, so the usual variants count too. */
const replySchema = z.object({
  summary: z.string().nullish(),
  answer: z.string().nullish(),
  criteria,
  tasks: z
    .array(
      z
        .object({
          ...taskFields,
          id: id.optional(),
          description: z.string().nullish(),
          depends_on: dependencies,
          dependencies,
        })
        .transform((task) => ({
          ...task,
          prompt: task.prompt ?? task.description,
          dependsOn: task.dependsOn ?? task.depends_on ?? task.dependencies,
        })),
    )
    .default([]),
});

type LooseTask = Omit<z.output<z.ZodObject<typeof taskFields>>, 'id'> & { id?: string };

function toPlan(loose: Omit<z.output<typeof fileSchema>, 'tasks'> & { tasks: LooseTask[] }, what: string): Plan {
  const tasks = loose.tasks.map((task, index) => ({
    id: task.id ?? String(index + 1),
    role: task.role,
    title: task.title,
    prompt: task.prompt ?? '',
    dependsOn: [...new Set(task.dependsOn ?? [])],
  }));
  const stated = loose.criteria?.filter((criterion) => criterion.trim());
  return parseAs(
    planSchema,
    { summary: loose.summary ?? '', tasks, ...(stated?.length && { criteria: stated }) },
    what,
  );
}

/** Throws, with the reason, unless the staff can carry the plan out. */
export function validatePlan(plan: Plan, staff: readonly Member[]): Plan {
  if (plan.tasks.length === 0) throw new Error('The plan has no tasks. Add one, or cancel the run.');
  inDependencyOrder(plan.tasks);
  const idle = plan.tasks.find((task) => isAsleep(staff, task.role));
  if (idle)
    throw new Error(
      `Task "${idle.id}" is for ${ROLE_INFO[idle.role].title}, who is asleep. Reassign it, or wake them.`,
    );
  return plan;
}

export function readPlanFile(text: string, staff: readonly Member[]): Plan {
  const what = 'The plan file';
  const value = parseUnambiguous(text, what);
  if (value === undefined) throw new Error(`${what} is empty. It needs a list of "tasks".`);
  return validatePlan(toPlan(parseAs(fileSchema, value, what), what), staff);
}

/** The CEO's reply: a plan, or the answer to a request that needs no change. */
export function readPlanReply(reply: string, staff: readonly Member[]): { plan: Plan } | { answer: string } {
  const found = jsonIn(reply, ['summary', 'criteria', 'tasks', 'answer']);
  if (!found) throw new Error('The reply holds no JSON object with "tasks" or "answer".');
  // What is left of such a plan would lack its last tasks.
  if (found.cutOff) throw new Error('The JSON was cut off before its end.');
  const loose = parseAs(replySchema, found.value, 'The plan');
  const { answer, tasks } = loose;
  if (tasks.length === 0 && answer?.trim()) return { answer };
  if (tasks.length === 0) throw new Error('The reply has neither tasks nor an answer.');
  return { plan: validatePlan(toPlan(loose, 'The plan'), staff) };
}
