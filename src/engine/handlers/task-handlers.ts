import { MANAGING_TURNS, PLANNING_TASK } from '../../common/run/plan.ts';
import { isActive, isDecided, type Run, type Task } from '../../common/run/state.ts';
import { STOPPED_BY_USER } from '../orchestrator/planning.ts';
import type { Shifts } from '../orchestrator/shifts.ts';
import type { Mandates } from '../policy/mandates.ts';
import type { Handlers } from '../server/handlers.ts';
import type { Office } from '../tasks/office.ts';

type TaskMethod = `task.${'message' | 'stop' | 'retry' | 'skip' | 'changes'}` | 'question.answer';

export function taskHandlers(
  { log, changes, questions }: Office,
  shifts: Shifts,
  mandates: Mandates,
): Handlers<TaskMethod> {
  const find = (runId: string, taskId: string): Task => {
    const task = log.run(runId).tasks.find(({ id }) => id === taskId);
    if (!task) throw new Error(`Run ${runId} has no task "${taskId}".`);
    return task;
  };
  const expect = (runId: string, taskId: string, action: string, statuses: readonly Task['status'][]): Task => {
    const task = find(runId, taskId);
    const run = log.run(runId);
    if (isDecided(run)) throw new Error(`Run ${runId} was ${run.status}. Send a new request.`);
    if (!statuses.includes(task.status)) throw new Error(`Cannot ${action} "${task.title}": it is ${task.status}.`);
    return task;
  };
  /** Returns once the task's end is in the log. */
  const stop = async (runId: string, taskId: string, reason: string): Promise<void> => {
    const stopper = shifts.of(runId)?.stoppers.get(taskId);
    if (!stopper) return;
    stopper.abort(new Error(reason));
    while (isActive(log.run(runId)) && ['queued', 'working'].includes(find(runId, taskId).status)) await log.next();
  };

  return {
    'task.message'({ runId, taskId, text }) {
      expect(runId, taskId, 'message', ['queued', 'working', 'failed']);
      log.append(runId, { type: 'task.messaged', taskId, text });
    },
    async 'task.stop'({ runId, taskId }) {
      expect(runId, taskId, 'stop', ['working']);
      await stop(runId, taskId, STOPPED_BY_USER);
    },
    'task.retry'({ runId, taskId }, caller) {
      // A cancelled run leaves tasks queued; retrying one of those takes the run up again.
      expect(
        runId,
        taskId,
        'retry',
        isActive(log.run(runId)) ? ['failed', 'skipped'] : ['failed', 'skipped', 'queued'],
      );
      refuseWhilePlanning(log.run(runId));
      if (MANAGING_TURNS.has(taskId) && taskId !== PLANNING_TASK)
        throw new Error('This turn is taken again with the next revision.');
      log.append(runId, { type: 'task.retried', taskId });
      mandates.renew(runId, caller);
      shifts.begin(runId, mandates.of(runId, caller));
    },
    async 'task.skip'({ runId, taskId }, caller) {
      expect(runId, taskId, 'skip', ['queued', 'working', 'failed']);
      refuseWhilePlanning(log.run(runId));
      if (MANAGING_TURNS.has(taskId)) throw new Error('This turn cannot be skipped. Stop it instead.');
      await stop(runId, taskId, 'You skipped it.');
      expect(runId, taskId, 'skip', ['queued', 'failed']);
      log.append(runId, { type: 'task.skipped', taskId });
      shifts.begin(runId, mandates.of(runId, caller));
    },
    async 'task.changes'({ runId, taskId }) {
      const desk = shifts.of(runId)?.desks.get(taskId);
      const live = await desk?.collect().catch(() => undefined);
      const { result, status } = find(runId, taskId);
      return desk && live && status === 'working' ? changes.diff(desk.tree, live.tree) : (result?.files ?? []);
    },
    'question.answer': ({ runId, questionId, answer }) => questions.answer(runId, questionId, answer),
  };
}

function refuseWhilePlanning({ status }: Run): void {
  if (status === 'planning' || status === 'awaiting-plan') throw new Error('Settle the new plan first.');
}
