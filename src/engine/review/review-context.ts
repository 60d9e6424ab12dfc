import type { CheckResult } from '../../common/run/changes.ts';
import type { Editor } from '../../common/protocol/engine-api.ts';
import type { Rework } from '../../common/run/events.ts';
import type { WorkerRole } from '../../common/run/roles.ts';
import type { EventLog } from '../log/event-log.ts';
import type { Caller } from '../server/handlers.ts';

export interface FollowUp {
  role: WorkerRole;
  title: string;
  prompt: string;
  origin: 'conflict' | 'review';
  /** Without it, the task starts from the proposal and is merged into it. */
  rework?: Rework;
}

/** What the review needs from the rest of the engine. */
export interface ReviewContext {
  workspace: string;
  log: EventLog;
  /** Every connected window as one; with none, there are no buffers. */
  editor: Editor;
  /** Puts the run back to work on these tasks. It ends with the next revision, checked and offered. */
  followUp(runId: string, tasks: readonly FollowUp[], caller: Caller): void;
  /**
   * Runs the run's check on `tree`, telling new failures from those of `base`, and logs it as covering the proposal
   * `covers`. Undefined if the run has no check.
   */
  check(
    runId: string,
    trees: { base: string; tree: string; covers: string },
    caller: Caller,
  ): Promise<CheckResult | undefined>;
}
