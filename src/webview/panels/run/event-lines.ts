import type { RunEvent } from '../../../common/run/events.ts';
import { MANAGING_TURNS } from '../../../common/run/plan.ts';
import type { Member } from '../../../common/run/staff.ts';
import type { Run } from '../../../common/run/state.ts';
import { plural } from '../../../common/text/text.ts';
import { excerpt } from '../../../common/text/wording.ts';
import type { Tone } from '../parts/controls.tsx';
import { authorOf, CHECK_NAMES } from '../parts/names.ts';

export interface EventLine {
  seq: number;
  at: number;
  tone: Tone;
  text: string;
}

/** The newest events that are worth a line, newest first. */
export function eventLines(
  staff: readonly Member[],
  run: Run,
  events: readonly RunEvent[],
  limit: number,
): EventLine[] {
  const lines: EventLine[] = [];
  for (const event of events.toReversed()) {
    const [tone, text] = describe(staff, run, event) ?? [];
    if (tone && text && lines.push({ seq: event.seq, at: event.at, tone, text: excerpt(text) }) === limit) break;
  }
  return lines;
}

function describe(staff: readonly Member[], run: Run, event: RunEvent): [Tone, string] | undefined {
  const who = (taskId?: string): string => authorOf(staff, run, taskId)?.name ?? 'Gomi';
  const what = (taskId: string): string => `“${run.tasks.find(({ id }) => id === taskId)?.title ?? taskId}”`;
  switch (event.type) {
    case 'run.started':
      return ['quiet', 'The CEO got your request'];
    case 'run.continued':
      return ['quiet', `You added: ${event.request}`];
    case 'run.paused':
      return ['quiet', 'You paused the run'];
    case 'run.resumed':
      return ['working', 'You resumed the run'];
    case 'run.offered':
      return ['done', 'The proposal is ready for review'];
    case 'run.answered':
      return ['done', 'The CEO answered'];
    case 'run.failed':
      return ['failed', `The run failed: ${event.error}`];
    case 'run.cancelled':
      return ['quiet', 'The run was cancelled'];
    case 'plan.proposed':
      return ['done', `The CEO proposed ${plural(event.plan.tasks.length, 'task')}`];
    case 'plan.declined':
      return ['quiet', 'You asked for another plan'];
    case 'plan.accepted':
      return ['done', 'The plan was accepted'];
    case 'task.added':
      return ['quiet', `New task: ${event.task.title}`];
    case 'task.started':
      return ['working', `${who(event.taskId)} started ${what(event.taskId)}`];
    case 'task.finished':
      // A managing turn's outcome has a line of its own.
      return MANAGING_TURNS.has(event.taskId)
        ? undefined
        : ['done', `${who(event.taskId)} finished ${what(event.taskId)}`];
    case 'task.failed':
      return ['failed', `${who(event.taskId)} did not finish ${what(event.taskId)}: ${event.error}`];
    case 'task.skipped':
      return ['quiet', `Skipped ${what(event.taskId)}`];
    case 'task.retried':
      return ['quiet', `Retrying ${what(event.taskId)}`];
    case 'task.messaged':
      return ['quiet', `You to ${who(event.taskId)}: ${event.text}`];
    case 'agent.tool':
      return event.status === 'running' ? ['quiet', `${who(event.taskId)}: ${event.title}`] : undefined;
    case 'question.asked':
      return ['quiet', `${who(event.question.taskId)} asked: ${event.question.text}`];
    case 'question.closed':
      return ['quiet', event.answer === undefined ? 'A question was withdrawn' : `You answered: ${event.answer}`];
    case 'note.added':
      return ['quiet', `${who(event.note.taskId)} noted: ${event.note.text}`];
    case 'criteria.reviewed': {
      const met = event.verdicts.filter((verdict) => verdict.met).length;
      return [
        met < event.verdicts.length ? 'failed' : 'done',
        `QA found ${met} of ${event.verdicts.length} criteria met`,
      ];
    }
    case 'proposal.made':
      return ['done', `Revision ${event.proposal.revision} holds ${plural(event.proposal.files.length, 'file')}`];
    case 'proposal.conflicted':
      return event.conflicts.length > 0
        ? ['failed', `${plural(event.conflicts.length, 'file')} in conflict`]
        : undefined;
    case 'proposal.applied':
      return ['done', 'You approved, and the files were written'];
    case 'proposal.rejected':
      return ['quiet', 'The proposal was rejected'];
    case 'proposal.undone':
      return ['quiet', 'You undid the change'];
    case 'check.started':
      return ['working', `Checking with ${event.command}`];
    case 'check.finished':
      return [event.result.status === 'passed' ? 'done' : 'failed', `Result: ${CHECK_NAMES[event.result.status]}`];
    default:
      return undefined;
  }
}
