import type { z } from 'zod';
import type { Role } from './roles.ts';
import type { plannedTaskSchema, planSchema } from './schemas.ts';

export const PLANNING_TASK = '@plan';
export const REPLANNING_TASK = '@replan';
export const REVIEW_TASK = '@review';
export const REPORT_TASK = '@report';

/** The turns that manage a run are logged like tasks, and change no file. A plan's ids cannot start with `@`. */
export const MANAGING_TURNS: ReadonlyMap<string, { role: Role; title: string }> = new Map([
  [PLANNING_TASK, { role: 'ceo', title: 'Plan the work' }],
  [REPLANNING_TASK, { role: 'ceo', title: 'Look for another way' }],
  [REVIEW_TASK, { role: 'qa', title: 'Review against the criteria' }],
  [REPORT_TASK, { role: 'ceo', title: 'Write the report' }],
]);

export type PlannedTask = z.infer<typeof plannedTaskSchema>;

export type Plan = z.infer<typeof planSchema>;

type Node = Pick<PlannedTask, 'id' | 'dependsOn'>;

/** The tasks with each after its dependencies. Throws, naming the tasks, on a repeated id, an unknown one or a cycle. */
export function inDependencyOrder<T extends Node>(tasks: readonly T[]): T[] {
  const byId = new Map<string, T>();
  for (const task of tasks) {
    if (byId.has(task.id)) throw new Error(`Two tasks have the id "${task.id}". Give each its own.`);
    byId.set(task.id, task);
  }
  const ordered = new Set<T>();
  const visit = (task: T, trail: readonly string[]): void => {
    if (ordered.has(task)) return;
    if (trail.includes(task.id)) {
      const cycle = [...trail.slice(trail.indexOf(task.id)), task.id].join(' → ');
      throw new Error(`The tasks depend on each other in a cycle: ${cycle}. Remove one of these dependencies.`);
    }
    for (const id of task.dependsOn) {
      const dependency = byId.get(id);
      if (!dependency) throw new Error(`Task "${task.id}" depends on "${id}", which is not in the plan.`);
      visit(dependency, [...trail, task.id]);
    }
    ordered.add(task);
  };
  for (const task of tasks) visit(task, []);
  return [...ordered];
}
