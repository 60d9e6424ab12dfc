import { setMaxListeners } from 'node:events';
import type { Attachment } from '../../common/protocol/engine-api.ts';
import { MANAGING_TURNS, PLANNING_TASK } from '../../common/run/plan.ts';
import { isActive, type Run } from '../../common/run/state.ts';
import { readAttachments } from '../log/attachments.ts';
import type { Mandate } from '../policy/mandates.ts';
import type { Office, Shift } from '../tasks/office.ts';
import { Cancelled, drive, isStranded } from './drive.ts';

const LONGEST_RESCUE_DELAY_MS = 60_000;

export interface Shifts {
  /** The work that is going on for a run, if any. */
  of(runId: string): Shift | undefined;
  /** Makes sure that the office is working on the run. */
  begin(runId: string, mandate: Mandate, preparing?: Promise<void>): void;
  cancel(runId: string, mandate: Mandate): Promise<void>;
  /** Takes up the runs that an earlier engine left unfinished. */
  resumeAll(mandate: Mandate): void;
  busy(): boolean;
}

export function openShifts(office: Office, onEnd: (runId: string) => void): Shifts {
  const { log } = office;
  const shifts = new Map<string, { shift: Shift; ended: Promise<void> }>();
  const needsWork = (run: Run): boolean => run.status === 'planning' || run.status === 'working';

  const rescueDelays = new Map<string, number>();
  function rescueLater(runId: string, mandate: Mandate): void {
    const delay = rescueDelays.get(runId) ?? 1000;
    rescueDelays.set(runId, Math.min(delay * 2, LONGEST_RESCUE_DELAY_MS));
    setTimeout(() => isStranded(log.run(runId)) && begin(runId, mandate), delay);
  }

  function begin(runId: string, mandate: Mandate, preparing?: Promise<void>, controller = new AbortController()): void {
    if (shifts.has(runId)) return;
    setMaxListeners(0, controller.signal);
    let attachments: Promise<Attachment[]> | undefined;
    const shift: Shift = {
      office,
      runId,
      mandate,
      signal: controller.signal,
      fail: (error) => controller.abort(error),
      stoppers: new Map(),
      desks: new Map(),
      repeatedCalls: 0,
      attachments: () =>
        (attachments ??= Promise.resolve(preparing).then(() => readAttachments(office.stateDir, runId))),
    };
    const ended = drive(shift).then(
      () => {
        controller.abort();
        shifts.delete(runId);
        // The user may have answered between the last event and now.
        if (needsWork(log.run(runId))) begin(runId, mandate);
        else if (isStranded(log.run(runId))) rescueLater(runId, mandate);
        else onEnd(runId);
      },
      (error: unknown) => {
        // Not even the failure could be logged. Clients see the engine go, and the next one resumes the run.
        console.error(error);
        process.exit(1);
      },
    );
    shifts.set(runId, { shift, ended });
  }

  return {
    begin,
    of: (runId) => shifts.get(runId)?.shift,
    busy: () => shifts.size > 0,
    async cancel(runId, mandate) {
      if (!isActive(log.run(runId))) throw new Error(`Run ${runId} has already ended.`);
      // A run that waits gets a shift that is over before it starts, and so only keeps the finished work.
      const cancelled = new AbortController();
      cancelled.abort(new Cancelled('The run was cancelled.'));
      begin(runId, mandate, undefined, cancelled);
      const current = shifts.get(runId);
      current?.shift.fail(cancelled.signal.reason as Cancelled);
      await current?.ended;
      if (log.run(runId).status === 'awaiting-plan') log.append(runId, { type: 'run.cancelled' });
    },
    resumeAll(mandate) {
      for (const run of Object.values(log.state().runs)) {
        for (const { id } of run.questions) log.append(run.id, { type: 'question.closed', questionId: id });
        if (run.checking !== undefined) log.append(run.id, { type: 'check.abandoned' });
        for (const { id: taskId } of run.tasks.filter(({ status }) => status === 'working')) {
          log.append(
            run.id,
            MANAGING_TURNS.has(taskId) && taskId !== PLANNING_TASK
              ? { type: 'task.failed', taskId, error: 'The engine stopped.' }
              : { type: 'task.retried', taskId },
          );
        }
        if (needsWork(run) || isStranded(run)) begin(run.id, mandate);
      }
    },
  };
}
