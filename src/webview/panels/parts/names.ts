// What the panels call members, tasks, runs and checks.
import { ROLE_INFO } from '../../../common/run/roles.ts';
import type { Member } from '../../../common/run/staff.ts';
import { workTasks, type CheckBadge, type Run, type RunStatus, type Task } from '../../../common/run/state.ts';
import type { IconState } from '../../art/state-icon.tsx';
import type { Tone } from './controls.tsx';

export type Person = Pick<Member, 'id' | 'role' | 'name'>;

export const CEO = { id: 'ceo', role: 'ceo' } as const;

/** Who has a task. Before it starts, or once its member has left, that is its department. */
export function ownerOf(staff: readonly Member[], task: Pick<Task, 'role' | 'memberId'>): Person {
  const id = task.memberId ?? task.role;
  return staff.find((member) => member.id === id) ?? { id, role: task.role, name: ROLE_INFO[task.role].title };
}

export function authorOf(staff: readonly Member[], run: Run, taskId: string | undefined): Person | undefined {
  const task = run.tasks.find(({ id }) => id === taskId);
  return task && ownerOf(staff, task);
}

export const RUN_STATES: Record<RunStatus, { name: string; tone: Tone; icon: IconState }> = {
  planning: { name: 'Planning', tone: 'working', icon: 'working' },
  'awaiting-plan': { name: 'Plan ready', tone: 'needs', icon: 'needs-you' },
  working: { name: 'Working', tone: 'working', icon: 'working' },
  proposed: { name: 'Awaiting approval', tone: 'needs', icon: 'needs-you' },
  partial: { name: 'Partly done', tone: 'needs', icon: 'needs-you' },
  answered: { name: 'Answered', tone: 'done', icon: 'done' },
  failed: { name: 'Failed', tone: 'failed', icon: 'failed' },
  cancelled: { name: 'Cancelled', tone: 'quiet', icon: 'skipped' },
  applied: { name: 'Applied', tone: 'done', icon: 'done' },
  rejected: { name: 'Rejected', tone: 'quiet', icon: 'skipped' },
  undone: { name: 'Undone', tone: 'quiet', icon: 'skipped' },
};

export const CHECK_NAMES: Record<CheckBadge, string> = {
  none: 'not checked',
  running: 'checking',
  stale: 'check is stale',
  passed: 'check passed',
  failed: 'check failed',
  'failed-before': 'check fails either way',
};

export function progressOf(run: Run): string | undefined {
  const tasks = workTasks(run).filter(({ status }) => status !== 'skipped');
  const done = tasks.filter(({ status }) => status === 'done').length;
  return tasks.length > 0 ? `${done} of ${tasks.length} done` : undefined;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export const clockTime = (at: number): string => CLOCK.format(at);
export const dayAndTime = (at: number): string => `${DAY.format(at)}, ${CLOCK.format(at)}`;
