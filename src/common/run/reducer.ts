import type { GomiEvent, RunEvent, TaskOrigin, Usage } from './events.ts';
import { MANAGING_TURNS, PLANNING_TASK } from './plan.ts';
import { withEveryHead } from './staff.ts';
import { timeAtWork, workTasks, type Run, type Task, type WorkspaceState } from './state.ts';

/** The one way in which state changes, in the engine and in every client. Untouched runs and tasks keep their identity. */
export function reduce(state: WorkspaceState, event: GomiEvent): WorkspaceState {
  const { seq } = event;
  if (event.type === 'staff.changed') return { ...state, seq, staff: withEveryHead(event.staff) };
  if (event.type === 'settings.changed') return { ...state, seq, settings: event.settings };
  if (event.type === 'notes.changed') return { ...state, seq, notesSeq: seq, runs: withoutNotes(state, event.erased) };
  const before = state.runs[event.runId];
  const run = reduceRun(before, event);
  return { ...state, seq, runs: run && run !== before ? { ...state.runs, [run.id]: run } : state.runs };
}

function withoutNotes({ runs }: WorkspaceState, erased: readonly string[]): WorkspaceState['runs'] {
  const ids = new Set(erased);
  const touched = ids.size > 0 ? Object.values(runs).filter(({ notes }) => notes.some(({ id }) => ids.has(id))) : [];
  const changed = touched.map(
    (run) => [run.id, { ...run, notes: run.notes.filter(({ id }) => !ids.has(id)) }] as const,
  );
  return changed.length > 0 ? { ...runs, ...Object.fromEntries(changed) } : runs;
}

/** One run's part of `reduce`. Folding a run's events up to some time gives the run as it was then. */
export function reduceRun(run: Run | undefined, event: RunEvent): Run | undefined {
  if (event.type === 'run.started') return newRun(event);
  if (!run) return undefined;
  const change = changeOf(run, event);
  return change ? timed({ ...run, ...change }, event.at) : run;
}

/** The clock runs while the office works, and stands while a plan or a proposal waits for the user. */
function timed(run: Run, at: number): Run {
  const busy = run.status === 'planning' || run.status === 'working';
  if (busy === (run.busySince !== undefined)) return run;
  return { ...run, workedMs: timeAtWork(run, at), busySince: busy ? at : undefined };
}

function newRun(event: Extract<RunEvent, { type: 'run.started' }>): Run {
  const { runId: id, at: startedAt, request, attachments, follows, origin, demo, confinement, options } = event;
  return {
    id,
    startedAt,
    busySince: startedAt,
    request,
    attachments,
    follows,
    origin,
    demo,
    confinement,
    options,
    defaultRoute: event.defaultRoute,
    status: 'planning',
    paused: false,
    drifted: false,
    tasks: [],
    questions: [],
    notes: [],
    conflicts: [],
    reminders: [],
    usage: {},
  };
}

function changeOf(run: Run, event: Exclude<RunEvent, { type: 'run.started' }>): Partial<Run> | undefined {
  const { at } = event;
  const ended = { endedAt: at, paused: false };
  // Stopping the last working task ends a run. Its pause must still hold if that task is then retried or skipped.
  const interrupted = { endedAt: at };
  const reopened = { status: 'working', endedAt: undefined, error: undefined } as const;
  switch (event.type) {
    case 'run.continued': {
      const followUps = [...(run.followUps ?? []), event.request];
      return {
        ...reopened,
        status: 'planning',
        paused: false,
        replaces: undefined,
        declinedPlan: undefined,
        followUps,
        attachments: [...run.attachments, ...event.attachments],
      };
    }
    case 'run.snapshotted':
      return { snapshot: event.tree };
    case 'run.paused':
    case 'run.resumed':
      return { paused: event.type === 'run.paused' };
    case 'run.offered': {
      const isPartial = workTasks(run).some((task) => task.status === 'failed');
      return { ...(isPartial ? interrupted : ended), status: isPartial ? 'partial' : 'proposed', report: event.report };
    }
    case 'run.answered':
      return { ...ended, status: 'answered', report: event.report, proposal: undefined };
    case 'run.failed':
      return { ...interrupted, status: 'failed', error: event.error };
    case 'run.cancelled':
      return { ...ended, status: 'cancelled' };

    case 'plan.proposed':
      return {
        status: 'awaiting-plan',
        plan: event.plan,
        planFeedback: undefined,
        replaces: event.replaces ?? run.replaces,
      };
    case 'plan.declined':
      return { status: 'planning', planFeedback: event.feedback, declinedPlan: true };
    case 'plan.accepted': {
      const earlier = run.tasks.map((task): Task =>
        run.replaces?.includes(task.id) ? { ...task, status: 'skipped', replaced: true } : task,
      );
      const tasks = [...earlier, ...event.plan.tasks.map((task) => queued(task, 'plan'))];
      return { status: 'working', plan: event.plan, tasks, replaces: undefined };
    }

    case 'task.added':
      return { ...reopened, tasks: [...run.tasks, { ...queued(event.task, event.origin), rework: event.rework }] };
    case 'task.started': {
      const { memberId, route } = event;
      const change = { ...NOT_STARTED, status: 'working', memberId, route, startedAt: at } as const;
      return withTask(withManagingTurn(run, event.taskId), event.taskId, () => change);
    }
    case 'task.finished':
      return withTask(run, event.taskId, () => ({ status: 'done', endedAt: at, result: event.result }));
    case 'task.failed':
      return withTask(run, event.taskId, () => ({
        status: 'failed',
        endedAt: at,
        error: event.error,
        result: event.result,
      }));
    case 'task.skipped':
      return { ...reopened, ...withTask(run, event.taskId, () => ({ status: 'skipped', endedAt: at })) };
    case 'task.retried':
      return {
        ...reopened,
        status: event.taskId === PLANNING_TASK ? 'planning' : 'working',
        ...withTask(run, event.taskId, () => NOT_STARTED),
      };
    case 'task.messaged':
      return withTask(run, event.taskId, ({ messages = [] }) => ({ messages: [...messages, event.text] }));
    case 'agent.said':
      return undefined;
    case 'agent.tool':
      return withTask(run, event.taskId, () =>
        event.status === 'running'
          ? { activity: event.activity, doing: event.title }
          : { activity: 'thinking', doing: undefined },
      );
    case 'agent.used':
      return {
        usage: addUsage(run.usage, event.usage),
        ...withTask(run, event.taskId, (task) => ({ usage: addUsage(task.usage, event.usage) })),
      };

    case 'question.asked':
      return { questions: [...run.questions, { ...event.question, at }] };
    case 'question.closed':
      return { questions: run.questions.filter(({ id }) => id !== event.questionId) };
    case 'note.added':
      return { notes: [...run.notes.filter(({ id }) => id !== event.note.id), { ...event.note, at }] };

    case 'proposal.made':
      return { proposal: event.proposal, conflicts: [] };
    case 'proposal.viewed':
      return event.tree === run.viewedTree
        ? undefined
        : { viewedTree: event.tree, previouslyViewedTree: run.viewedTree };
    case 'proposal.drifted':
      return { drifted: event.drifted };
    case 'proposal.conflicted':
      return { conflicts: event.conflicts };
    case 'proposal.applied':
      return { status: 'applied', appliedAt: at, receipt: event.receipt, reminders: event.reminders, conflicts: [] };
    case 'proposal.rejected':
      return { status: 'rejected' };
    case 'proposal.undone':
      return { status: 'undone', reminders: [] };

    case 'criteria.reviewed':
      return { review: { tree: event.tree, verdicts: event.verdicts } };
    case 'check.chosen':
      return { options: { ...run.options, check: event.command } };
    case 'check.started':
      return { checking: event.command };
    case 'check.finished':
      return { checking: undefined, drifted: false, check: { ...event.result, covers: event.covers } };
    case 'check.abandoned':
      return { checking: undefined };
  }
}

const NOT_STARTED = {
  status: 'queued',
  activity: 'thinking',
  doing: undefined,
  startedAt: undefined,
  endedAt: undefined,
  error: undefined,
  result: undefined,
  replaced: undefined,
} as const;

function queued(task: Pick<Task, 'id' | 'role' | 'title' | 'prompt' | 'dependsOn'>, origin: TaskOrigin): Task {
  return { ...task, origin, status: 'queued', activity: 'thinking', usage: {} };
}

/** The managing turns are in no plan: each joins the tasks when it first starts. */
function withManagingTurn(run: Run, id: string): Pick<Run, 'tasks'> {
  const turn = MANAGING_TURNS.get(id);
  if (!turn || run.tasks.some((task) => task.id === id)) return run;
  return { tasks: [...run.tasks, queued({ ...turn, id, prompt: '', dependsOn: [] }, 'ceo')] };
}

function withTask(
  { tasks }: Pick<Run, 'tasks'>,
  id: string,
  change: (task: Task) => Partial<Task>,
): Pick<Run, 'tasks'> {
  return { tasks: tasks.map((task) => (task.id === id ? { ...task, ...change(task) } : task)) };
}

function addUsage(a: Usage, b: Usage): Usage {
  const sum = (x?: number, y?: number): number | undefined => (y === undefined ? x : (x ?? 0) + y);
  return { tokens: sum(a.tokens, b.tokens), costUsd: sum(a.costUsd, b.costUsd) };
}
