import type { Activity } from '../../common/run/events.ts';
import { isAsleep, isHead, type Member } from '../../common/run/staff.ts';
import { isActive, isBlocked, isReviewable, type Run, type Task } from '../../common/run/state.ts';

export type MemberState = 'idle' | 'queued' | 'blocked' | 'working' | 'needs-you' | 'done' | 'failed' | 'asleep';

export interface MemberStatus {
  state: MemberState;
  /** A few words to go under the member's name. */
  text: string;
  /** The task that the status is about. */
  task?: Task;
  /** Only while working. */
  activity?: Activity;
}

export const STATE_NAMES: Record<MemberState, string> = {
  idle: 'Available',
  queued: 'Waiting',
  blocked: 'Blocked',
  working: 'Working',
  'needs-you': 'Needs you',
  done: 'Done',
  failed: 'Failed',
  asleep: 'Asleep',
};

/** What a member is doing in a run. A department that is put to sleep finishes the tasks that it has started. */
export function memberStatus(member: Member, staff: readonly Member[], run?: Run): MemberStatus {
  const busy = run && (currentWork(member, run) ?? (member.id === 'ceo' ? runDuty(run) : undefined));
  if (busy) return busy;
  if (isAsleep(staff, member.role)) return { state: 'asleep', text: STATE_NAMES.asleep };
  return (run && betweenTasks(member, run)) ?? { state: 'idle', text: STATE_NAMES.idle };
}

/** A head can hold several tasks at once. One that asks a question comes first, then one that is using a tool. */
function currentWork(member: Member, run: Run): MemberStatus | undefined {
  const held = run.tasks.filter(({ memberId, status }) => memberId === member.id && status === 'working');
  const asking = held.find(({ id }) => run.questions.some(({ taskId }) => taskId === id));
  if (asking) return { state: 'needs-you', text: 'Waiting for your answer', task: asking };
  const [first] = held;
  if (!first) return undefined;
  const { activity } = held.find((task) => task.activity !== 'thinking') ?? first;
  const text = held.length > 1 ? `${first.title}, and ${held.length - 1} more` : first.title;
  return { state: 'working', text, task: first, activity };
}

/** The CEO stands for the run as a whole, and for what Gomi itself asks. */
function runDuty(run: Run): MemberStatus | undefined {
  if (run.questions.some(({ taskId }) => !taskId)) return { state: 'needs-you', text: 'Waiting for your answer' };
  if (run.status === 'awaiting-plan') return { state: 'needs-you', text: 'The plan is ready' };
  if (run.checking !== undefined) return { state: 'working', text: 'Running the check', activity: 'running' };
  if (isReviewable(run)) return { state: 'needs-you', text: 'The proposal is ready' };
  if (run.status === 'failed') return { state: 'failed', text: 'The run failed' };
  if (isActive(run)) return { state: 'queued', text: run.paused ? 'Paused' : 'Waiting for the team' };
  if (run.status === 'applied') return { state: 'done', text: 'The proposal is applied' };
  if (run.status === 'answered') return { state: 'done', text: 'Answered' };
  return { state: 'idle', text: STATE_NAMES.idle };
}

function betweenTasks(member: Member, run: Run): MemberStatus | undefined {
  const own = run.tasks.filter(({ memberId }) => memberId === member.id);
  const failed = own.findLast(({ status }) => status === 'failed');
  if (failed) return { state: 'failed', text: failed.title, task: failed };
  // Nobody has a queued task yet, so its department's head stands for it.
  const next = isHead(member) && run.tasks.find(({ role, status }) => role === member.role && status === 'queued');
  if (next && isBlocked(run, next)) return { state: 'blocked', text: `Blocked: ${next.title}`, task: next };
  if (next && isActive(run)) return { state: 'queued', text: `Next: ${next.title}`, task: next };
  const done = own.findLast(({ status }) => status === 'done');
  return done && { state: 'done', text: done.title, task: done };
}
