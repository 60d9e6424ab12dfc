import type { CheckResult, Conflict, FileChange, LeftOut, Proposal, Receipt, Warning } from './changes.ts';
import type { Plan, PlannedTask } from './plan.ts';
import type { Route } from '../routes/routes.ts';
import type { WorkspaceSettings } from './settings.ts';
import type { Member } from './staff.ts';

/** What an agent is visibly doing. */
export type Activity = 'thinking' | 'reading' | 'typing' | 'running' | 'waiting';

export type Confinement = 'bubblewrap' | 'seatbelt' | 'none';

/** Present only where the route reports it. */
export interface Usage {
  tokens?: number;
  costUsd?: number;
}

export interface Question {
  id: string;
  /** `agent`: an agent's own question, which also takes a typed answer. The other kinds are permissions. */
  kind: 'agent' | 'host' | 'command' | 'check';
  /** Missing when Gomi itself asks. */
  taskId?: string;
  text: string;
  options: string[];
  /** A value that the user may edit and send as the answer: the detected check command. */
  suggestion?: string;
}

export interface Note {
  id: string;
  taskId: string;
  memberId: string;
  text: string;
  /** A high one becomes a bubble; a low one goes quietly to the memory board. */
  importance: 'low' | 'high';
  files: string[];
}

/**
 * Why a task exists: the plan, or Gomi's answer to a merge conflict, a failed check, an unmet criterion or the
 * user's review. `ceo` is for the turns that manage the run.
 */
export type TaskOrigin = 'plan' | 'conflict' | 'check' | 'criteria' | 'review' | 'ceo';

/** QA's finding on one of the plan's criteria. */
export interface Verdict {
  criterion: string;
  met: boolean;
  reason: string;
}

export interface TaskResult {
  /** The tree that the task started from, and the one that it left. */
  base: string;
  tree: string;
  summary: string;
  files: FileChange[];
  leftOut: LeftOut[];
  warnings: Warning[];
}

/** Conflicting work to settle. The task starts from `tree`, markers and all, and its result replaces the proposal. */
export interface Rework {
  /** The base of the proposal that results. */
  base: string;
  tree: string;
  /** The tasks whose results `tree` holds. */
  taskIds: string[];
  /** The files that conflict. */
  paths: string[];
}

export interface TaskRework extends Rework {
  /** The merged work as it was before the conflict: the task's result is a change to this tree. */
  onto: string;
  /** The task that could not be merged, if the conflict is between tasks and not with the workspace. */
  settles?: string;
}

export interface RunOptions {
  /** One route for everyone, instead of each member's own. */
  route?: Route;
  /** The check for this run only; null for none. */
  check?: string | null;
  concurrency?: number;
  maxTokens?: number;
}

export interface RunStart {
  request: string;
  /** What was attached, by label. */
  attachments: string[];
  /** The run that this one continues in the same conversation. */
  follows?: string;
  origin: 'cli' | 'ide' | 'omp';
  /** The scripted demo does some of the work. */
  demo: boolean;
  confinement: Confinement;
  options: RunOptions;
  /** The route of members who have none, as it was for the client that started the run. */
  defaultRoute?: Route;
}

export type RunEventBody =
  | ({ type: 'run.started' } & RunStart)
  /** A further request on an open proposal. The run goes back to planning, and builds on the proposal. */
  | { type: 'run.continued'; request: string; attachments: string[] }
  | { type: 'run.snapshotted'; tree: string }
  | { type: 'run.paused' }
  | { type: 'run.resumed' }
  /** The proposal is ready for review. */
  | { type: 'run.offered'; report: string }
  /** Nothing needs to change. */
  | { type: 'run.answered'; report: string }
  | { type: 'run.failed'; error: string }
  | { type: 'run.cancelled' }
  /** `replaces` are the failed and blocked tasks whose work this plan takes over, once it is accepted. */
  | { type: 'plan.proposed'; plan: Plan; replaces?: string[] }
  | { type: 'plan.declined'; feedback: string }
  | { type: 'plan.accepted'; plan: Plan }
  | { type: 'task.added'; task: PlannedTask; origin: Exclude<TaskOrigin, 'plan' | 'ceo'>; rework?: TaskRework }
  /** Also logged for the MANAGING_TURNS. */
  | { type: 'task.started'; taskId: string; memberId: string; route: Route['name'] }
  | { type: 'task.finished'; taskId: string; result: TaskResult }
  /** `result` is what the agent had written by then, if anything. */
  | { type: 'task.failed'; taskId: string; error: string; result?: TaskResult }
  | { type: 'task.skipped'; taskId: string }
  | { type: 'task.retried'; taskId: string }
  | { type: 'task.messaged'; taskId: string; text: string }
  /** A piece of the agent's reply. Pieces that follow each other belong together. */
  | { type: 'agent.said'; taskId: string; text: string }
  /** Logged when a tool call starts, and again with the same `callId` when it ends. */
  | {
      type: 'agent.tool';
      taskId: string;
      callId: string;
      activity: Activity;
      title: string;
      status: 'running' | 'done' | 'failed';
      output?: string;
    }
  /** To be added to the totals. */
  | { type: 'agent.used'; taskId: string; usage: Usage }
  | { type: 'question.asked'; question: Question }
  /** With no answer, the question was withdrawn. */
  | { type: 'question.closed'; questionId: string; answer?: string }
  | { type: 'note.added'; note: Note }
  | { type: 'proposal.made'; proposal: Proposal }
  | { type: 'proposal.viewed'; tree: string }
  /** The workspace differs from, or is again the same as, the one that the check ran against. */
  | { type: 'proposal.drifted'; drifted: boolean }
  | { type: 'proposal.conflicted'; conflicts: Conflict[] }
  | { type: 'proposal.applied'; tree: string; reminders: string[]; receipt?: Receipt }
  | { type: 'proposal.rejected' }
  | { type: 'proposal.undone' }
  | { type: 'criteria.reviewed'; tree: string; verdicts: Verdict[] }
  /** The run's check, where it is not the workspace's. */
  | { type: 'check.chosen'; command: string | null }
  | { type: 'check.started'; command: string }
  /** `covers` is the proposal's tree; the result's own tree also holds later changes to the workspace. */
  | { type: 'check.finished'; covers: string; result: CheckResult }
  | { type: 'check.abandoned' };

export type WorkspaceEventBody =
  | { type: 'staff.changed'; staff: Member[] }
  | { type: 'settings.changed'; settings: WorkspaceSettings }
  /** The project memory has changed. The texts of the `erased` notes are gone, from earlier events too. */
  | { type: 'notes.changed'; erased: string[] };

interface Stamp {
  /** Position in the workspace's log, from 1. */
  seq: number;
  /** Milliseconds since the epoch. */
  at: number;
}

export type RunEvent = RunEventBody & Stamp & { runId: string };
export type GomiEvent = RunEvent | (WorkspaceEventBody & Stamp & { runId?: undefined });
