import type { RunEventBody } from '../../common/run/events.ts';
import { ROLE_INFO, WORKER_ROLES, type Role } from '../../common/run/roles.ts';
import { isAsleep } from '../../common/run/staff.ts';
import { workTasks, type Run, type Task } from '../../common/run/state.ts';
import type { EventLog } from '../log/event-log.ts';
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

/** The department whose files a complaint names most, or else the last one that changed any. */
export function likeliestAuthor(run: Run, complaint: string): Role {
  const authors = workTasks(run).filter(({ status, result }) => status === 'done' && result?.files.length);
  const mentions = ({ result }: Task): number =>
    result?.files.filter(({ path }) => complaint.includes(path.slice(path.lastIndexOf('/') + 1))).length ?? 0;
  return authors.toSorted((a, b) => mentions(a) - mentions(b)).at(-1)?.role ?? 'qa';
}
