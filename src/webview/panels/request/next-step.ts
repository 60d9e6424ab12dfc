import type { EngineInfo } from '../../../common/protocol/engine-api.ts';
import type { OfficeCommand, Place } from '../../../common/protocol/office-protocol.ts';
import { REPORT_TASK, REVIEW_TASK } from '../../../common/run/plan.ts';
import { ROLE_INFO } from '../../../common/run/roles.ts';
import { DEMO_ROUTE } from '../../../common/routes/routes.ts';
import { isAsleep } from '../../../common/run/staff.ts';
import {
  checkBadge,
  isReviewable,
  needsYou,
  workTasks,
  type Run,
  type WorkspaceState,
} from '../../../common/run/state.ts';
import { plural } from '../../../common/text/text.ts';
import { authorOf } from '../parts/names.ts';

export type StepAction = { label: string } & (
  | { place: Place; runId?: string }
  | { command: OfficeCommand; runId: string }
  | { memberId: string }
  | { request: string }
);

export interface Step {
  text: string;
  action?: StepAction;
  /** Where the user is in the four steps of a run: ask, accept, review, approve. */
  stage?: 1 | 2 | 3 | 4;
}

const CONNECT: StepAction = { label: 'Connect a model', place: 'set-up' };

const TURN_TEXTS = new Map<string | undefined, string>([
  [REVIEW_TASK, 'QA is comparing the merged work with the plan’s criteria.'],
  [REPORT_TASK, 'The CEO is writing the report.'],
]);

/** The most useful thing to do now. `run` is the one on show. */
export function nextStep(state: WorkspaceState, info: EngineInfo, run: Run | undefined): Step {
  const needs = needsYou(state);
  const asked = needs.find((need) => need.kind === 'question');
  if (asked) {
    const author = authorOf(state.staff, asked.run, asked.question.taskId);
    const text =
      asked.question.kind === 'check'
        ? 'Confirm the project’s check, so that the work is tested before you see it.'
        : `Answer ${author?.name ?? 'the question'} first: the work is waiting on it.`;
    return { text, action: { label: 'Show the question', place: 'needs' } };
  }
  const own = run && stepInRun(state, run);
  if (own) return own;
  const other = needs.at(-1);
  if (other && other.kind !== 'question') {
    const {
      kind,
      run: { id },
    } = other;
    return {
      text: `The ${kind} for request ${id} is waiting for you.`,
      action: { label: `Show the ${kind}`, place: kind, runId: id },
    };
  }
  // Once a model is connected, what the demo can and cannot do is of no more interest.
  return run && (!run.demo || isOnDemo(state, info)) ? stepAfter(run, info) : firstStep(state, info);
}

const isOnDemo = ({ staff }: WorkspaceState, info: EngineInfo): boolean =>
  (staff.find(({ id }) => id === 'ceo')?.route ?? info.defaultRoute).name === DEMO_ROUTE;

function firstStep(state: WorkspaceState, info: EngineInfo): Step {
  if (!isOnDemo(state, info))
    return { stage: 1, text: 'Tell the CEO what you want. The team works in private copies of this folder.' };
  if (!info.demoRequest || Object.values(state.runs).some(({ demo, status }) => demo && status === 'applied')) {
    return { text: 'No model is connected, and the demo knows one request on the sample project.', action: CONNECT };
  }
  return {
    stage: 1,
    text: `Welcome! See the team at work in a scripted demo, with no model: “${info.demoRequest}”`,
    action: { label: 'Run the demo', request: info.demoRequest },
  };
}

function stepInRun({ staff }: WorkspaceState, run: Run): Step | undefined {
  const plan: StepAction = { label: 'Show the plan', place: 'plan' };
  const tasks = workTasks(run);
  const failed = tasks.find(({ status }) => status === 'failed');
  if (run.status === 'planning')
    return { stage: 2, text: 'The CEO is reading the project, and will answer or make a plan.' };
  if (run.status === 'awaiting-plan') {
    return { stage: 2, text: 'Read the plan. Open a task to change it, then accept.', action: plan };
  }
  if (run.status === 'working') {
    const sleeper = tasks.find(({ status, role }) => status === 'queued' && isAsleep(staff, role));
    const working = tasks.filter(({ status }) => status === 'working').length;
    if (run.paused) return { text: 'The run is paused, so no new task starts. Resume it in the plan.', action: plan };
    if (failed)
      return { text: `“${failed.title}” did not finish. Retry it, or skip it to go on without it.`, action: plan };
    if (sleeper) {
      const { title } = ROLE_INFO[sleeper.role];
      return {
        text: `“${sleeper.title}” waits for ${title}, who is asleep.`,
        action: { label: `Go to ${title}`, memberId: sleeper.role },
      };
    }
    if (working > 0)
      return { stage: 3, text: `${plural(working, 'task')} under way. Select anyone to watch or message them.` };
    if (run.checking) return { stage: 3, text: 'The check is running on the merged work.' };
    const turn = run.tasks.find(({ status }) => status === 'working')?.id;
    return { stage: 3, text: TURN_TEXTS.get(turn) ?? 'The proposal is being put together.' };
  }
  if (!isReviewable(run)) return undefined;
  const proposal: StepAction = { label: 'Show the proposal', place: 'proposal' };
  if (run.conflicts.length > 0) {
    return {
      text: 'Your edits clash with the proposal, so nothing was written. Resolve them, or send the work back.',
      action: proposal,
    };
  }
  if (failed)
    return { text: `“${failed.title}” did not finish. Retry it, or review the work that is done.`, action: plan };
  if (checkBadge(run) === 'failed')
    return { text: 'The check fails. Read its log, then ask for a fix or reject.', action: proposal };
  if (run.viewedTree === undefined) {
    return {
      stage: 3,
      text: 'The proposal is ready, and your files are untouched. Read the diff next.',
      action: { label: 'Open the diff', command: 'gomi.review', runId: run.id },
    };
  }
  return { stage: 4, text: 'Approve to write these changes, reject them, or ask for changes.', action: proposal };
}

function stepAfter(run: Run, info: EngineInfo): Step {
  if (run.demo && run.status === 'failed' && !run.plan)
    return { text: 'The demo knows one request, on the sample project. Anything else needs a model.', action: CONNECT };
  if (run.status === 'failed')
    return { text: 'The run failed and wrote nothing. Fix the cause that it names, then send it again.' };
  if (run.reminders.length > 0) return { text: `The change is applied. Now run: ${run.reminders.join('; ')}` };
  if (run.demo && run.status === 'applied') return { text: 'That was the demo. Undo takes it back.', action: CONNECT };
  if (run.demo && info.demoRequest) {
    return {
      text: 'The demo knows one request. Your files are as they were.',
      action: { label: 'Run the demo', request: info.demoRequest },
    };
  }
  if (run.demo) return { text: 'The demo works only on the sample project.', action: CONNECT };
  if (run.status === 'applied')
    return { text: 'The change is applied. Save any unsaved files before you commit. Undo takes it back.' };
  return { text: 'Your files are as they were. Continue the conversation, or start a new one.' };
}
