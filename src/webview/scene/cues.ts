import type { CheckResult } from '../../common/run/changes.ts';
import type { RunEvent } from '../../common/run/events.ts';
import type { Run, Task } from '../../common/run/state.ts';

/** Something to act out, from one event. Members are given by id. */
export type Cue =
  | { kind: 'assignment' | 'handoff'; from: string; to: string; text: string }
  /** An important one is said aloud; any other is carried quietly to the board. */
  | { kind: 'note'; from: string; text: string; important: boolean }
  | { kind: 'finished'; from: string; text: string }
  | { kind: 'remark'; from: string; text: string };

const CHECK_REMARKS: Record<CheckResult['status'], string> = {
  passed: 'The check passed.',
  failed: 'The check failed.',
  'failed-before': 'The check fails, with or without our change.',
};

export function cueOf(event: RunEvent, run: Run): Cue | undefined {
  const workTask = (id: string): Task | undefined => run.tasks.find((task) => task.id === id && task.origin !== 'ceo');
  const fromCeo = (text: string): Cue | undefined => (text ? { kind: 'remark', from: 'ceo', text } : undefined);
  switch (event.type) {
    case 'task.started': {
      const task = workTask(event.taskId);
      if (!task) return undefined;
      const from = lastToFinish(run, task, event.memberId);
      return { kind: from ? 'handoff' : 'assignment', from: from ?? 'ceo', to: event.memberId, text: task.title };
    }
    case 'task.finished': {
      const task = workTask(event.taskId);
      return task?.memberId ? { kind: 'finished', from: task.memberId, text: task.title } : undefined;
    }
    case 'task.failed': {
      const from = workTask(event.taskId)?.memberId;
      return from ? { kind: 'remark', from, text: event.error } : undefined;
    }
    case 'note.added': {
      const { memberId, text, importance } = event.note;
      return { kind: 'note', from: memberId, text, important: importance === 'high' };
    }
    case 'plan.accepted':
      return fromCeo(event.plan.summary);
    case 'check.finished':
      return fromCeo(CHECK_REMARKS[event.result.status]);
    case 'run.answered':
      return fromCeo(event.report);
    case 'run.failed':
      return fromCeo(event.error);
    case 'proposal.applied':
      return fromCeo('The proposal is applied.');
    case 'proposal.undone':
      return fromCeo('The proposal is undone.');
    default:
      return undefined;
  }
}

/** Of the other members whose work a task builds on, the one who finished last. */
function lastToFinish(run: Run, task: Task, except: string): string | undefined {
  return run.tasks
    .filter(({ id, status, memberId }) => task.dependsOn.includes(id) && status === 'done' && memberId !== except)
    .toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))
    .at(-1)?.memberId;
}

/** Events that arrive together, yet happened further apart than this, come from a jump in time. */
const JUMP_MS = 3000;

/** The events that follow the last one seen, or nothing if the scene should snap instead of acting them out. */
export function arrivals(last: RunEvent | undefined, events: readonly RunEvent[]): readonly RunEvent[] | undefined {
  const index = events.findLastIndex(({ seq, runId }) => seq === last?.seq && runId === last.runId);
  if (index < 0) return undefined;
  const fresh = events.slice(index + 1);
  return (fresh.at(-1)?.at ?? 0) - (fresh[0]?.at ?? 0) > JUMP_MS ? undefined : fresh;
}
