import type { CheckResult, Conflict, Proposal, Receipt } from './changes.ts';
import type {
  Activity,
  Note,
  Question,
  RunStart,
  TaskOrigin,
  TaskResult,
  TaskRework,
  Usage,
  Verdict,
} from './events.ts';
import type { Plan, PlannedTask } from './plan.ts';
import type { Role } from './roles.ts';
import type { RouteName } from '../routes/routes.ts';
import { DEFAULT_SETTINGS, type WorkspaceSettings } from './settings.ts';
import { FOUNDING_STAFF, type Member } from './staff.ts';

export interface Task extends Omit<PlannedTask, 'role'> {
  role: Role;
  origin: TaskOrigin;
  rework?: TaskRework;
  /** What the user has told its agent. */
  messages?: string[];
  status: 'queued' | 'working' | 'done' | 'failed' | 'skipped';
  /** It was skipped because a new plan took its work over. */
  replaced?: boolean;
  memberId?: string;
  route?: RouteName;
  /** While working: what its last tool call says that it does, and that call's title. */
  activity: Activity;
  doing?: string;
  startedAt?: number;
  endedAt?: number;
  result?: TaskResult;
  error?: string;
  usage: Usage;
}

export type RunStatus =
  | 'planning'
  | 'awaiting-plan'
  | 'working'
  /** Ready for review; `partial` when some task failed. */
  | 'proposed'
  | 'partial'
  | 'answered'
  | 'failed'
  | 'cancelled'
  | 'applied'
  | 'rejected'
  | 'undone';

export interface Run extends RunStart {
  /** `1`, `2`, … within the workspace. */
  id: string;
  /** Further requests that were made on its open proposal. */
  followUps?: string[];
  status: RunStatus;
  paused: boolean;
  startedAt: number;
  /** The time of its finished spells of work, and the start of the one under way. */
  workedMs?: number;
  busySince?: number;
  /** When the office last stopped working on it. */
  endedAt?: number;
  snapshot?: string;
  plan?: Plan;
  /** Why the user turned the plan down, while the CEO makes another. */
  planFeedback?: string;
  /** The user has turned a plan for this request down. */
  declinedPlan?: boolean;
  /** The tasks that the proposed plan would take over from. */
  replaces?: string[];
  /** The managing turns are among them, with the origin `ceo`. */
  tasks: Task[];
  /** The open ones. */
  questions: (Question & { at: number })[];
  notes: (Note & { at: number })[];
  proposal?: Proposal;
  /** The tree of the last preview that the user opened, and of the different one before it. */
  viewedTree?: string;
  previouslyViewedTree?: string;
  /** The command, while a check runs. */
  checking?: string;
  check?: CheckResult & { covers: string };
  /** QA's last review against the plan's criteria. It says nothing of any other tree. */
  review?: { tree: string; verdicts: Verdict[] };
  /** The workspace has changed since the check. */
  drifted: boolean;
  conflicts: Conflict[];
  report?: string;
  error?: string;
  appliedAt?: number;
  receipt?: Receipt;
  reminders: string[];
  usage: Usage;
}

export interface WorkspaceState {
  /** The last event that this state includes. */
  seq: number;
  staff: readonly Member[];
  settings: WorkspaceSettings;
  /** The last event that changed the project memory's notes. */
  notesSeq?: number;
  /** By id, oldest first. */
  runs: Record<string, Run>;
}

export const EMPTY_STATE: WorkspaceState = { seq: 0, staff: FOUNDING_STAFF, settings: DEFAULT_SETTINGS, runs: {} };

export const UNDO_DAYS = 30;

/** The office is on it, or waits for its plan to be accepted. */
export const isActive = (run: Run): boolean => ['planning', 'awaiting-plan', 'working'].includes(run.status);

/** The user has approved or rejected its proposal, so it can never go back to work. */
export const isDecided = (run: Run): boolean => ['applied', 'rejected', 'undone'].includes(run.status);

/** It has a proposal that the user can approve or reject. A failed or cancelled run keeps its finished work as one. */
export function isReviewable(run: Run): run is Run & { proposal: Proposal } {
  return run.proposal !== undefined && ['proposed', 'partial', 'failed', 'cancelled'].includes(run.status);
}

export const timeAtWork = (run: Run, now: number): number => (run.workedMs ?? 0) + now - (run.busySince ?? now);

export function canUndo(run: Run, now: number): boolean {
  return run.status === 'applied' && now - (run.appliedAt ?? 0) < UNDO_DAYS * 86_400_000;
}

/** The tasks of the departments, without the turns that manage the run. */
export const workTasks = (run: Run): Task[] => run.tasks.filter((task) => task.origin !== 'ceo');

/** It cannot start, because something that it depends on has failed. */
export function isBlocked(run: Run, task: Task): boolean {
  if (!run.tasks.some(({ status }) => status === 'failed')) return false;
  const byId = new Map(run.tasks.map((other) => [other.id, other]));
  const waiting = new Set([task]);
  for (const { status, dependsOn } of waiting) {
    if (status !== 'queued') continue;
    for (const dependency of dependsOn.flatMap((id) => byId.get(id) ?? [])) {
      if (dependency.status === 'failed') return true;
      waiting.add(dependency);
    }
  }
  return false;
}

/** The run's own check, or else the workspace's. Null is for no check, and undefined means that nobody has said. */
export const chosenCheck = ({ options }: Run, settings: WorkspaceSettings): string | null | undefined =>
  options.check === undefined ? settings.check : options.check;

export type CheckBadge = CheckResult['status'] | 'none' | 'running' | 'stale';

/** What the check says of the proposal as it is now. */
export function checkBadge(run: Run): CheckBadge {
  if (run.checking !== undefined) return 'running';
  if (!run.check) return 'none';
  return run.drifted || run.check.covers !== run.proposal?.tree ? 'stale' : run.check.status;
}

export type Need =
  | { kind: 'question'; run: Run; question: Run['questions'][number] }
  | { kind: 'plan'; run: Run }
  | { kind: 'proposal'; run: Run };

export const openQuestionsOf = ({ runs }: WorkspaceState): Question[] =>
  Object.values(runs).flatMap(({ questions }) => questions);

/** The check belongs to the workspace. Runs that ask for it at once show one question, and share its answer. */
export const asksTheSame = (a: Question, b: Question): boolean =>
  a.id === b.id || (a.kind === 'check' && b.kind === 'check' && a.suggestion === b.suggestion);

/** Everything that waits for the user, oldest run first. */
export function needsYou(state: WorkspaceState): Need[] {
  const all = openQuestionsOf(state);
  const isFirst = (question: Question): boolean => all.find((other) => asksTheSame(question, other)) === question;
  return Object.values(state.runs).flatMap((run): Need[] => [
    ...run.questions.filter(isFirst).map((question): Need => ({ kind: 'question', run, question })),
    ...(run.status === 'awaiting-plan' ? [{ kind: 'plan' as const, run }] : []),
    ...(isReviewable(run) ? [{ kind: 'proposal' as const, run }] : []),
  ]);
}
