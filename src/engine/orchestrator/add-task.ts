import type { RunEventBody } from '../../common/events.ts';
import { ROLE_INFO, WORKER_ROLES, type Role } from '../../common/roles.ts';
import { isAsleep } from '../../common/staff.ts';
import type { EventLog } from '../store/event-log.ts';
import { freshId } from './planning.ts';

type Added = Extract<RunEventBody, { type: 'task.added' }>;

/** Adds a task that no plan foresaw. It goes to the given department if that is awake and may write. */
export function addTask(
  log: EventLog,
  runId: string,
  {
    role,
    title,
    prompt,
    origin,
    rework,
  }: Pick<Added, 'origin' | 'rework'> & { role: Role; title: string; prompt: string },
): void {
  const able = WORKER_ROLES.filter((other) => !ROLE_INFO[other].readOnly && !isAsleep(log.state().staff, other));
  const id = freshId(origin === 'review' ? 'revise' : 'repair', new Set(log.run(runId).tasks.map((task) => task.id)));
  const task = { id, role: able.find((other) => other === role) ?? able[0] ?? 'backend', title, prompt, dependsOn: [] };
  log.append(runId, { type: 'task.added', task, origin, rework });
}
