import { addAbortListener } from 'node:events';
import { messageOf } from '../../common/text/errors.ts';
import { workTasks, type Run, type Task } from '../../common/run/state.ts';
import { imagesIn } from '../desks/agent.ts';
import { attend } from '../tasks/attend.ts';
import type { Shift } from '../tasks/office.ts';
import { combine } from './combine.ts';
import { taskPrompt } from './prompts.ts';
import { warmSuccessors } from './warm-up.ts';

/** The queued tasks whose dependencies are all done or skipped. */
export function readyTasks(run: Run): Task[] {
  const byId = new Map(run.tasks.map((task) => [task.id, task]));
  const isSettled = (id: string): boolean => ['done', 'skipped'].includes(byId.get(id)?.status ?? '');
  return workTasks(run).filter(({ status, dependsOn }) => status === 'queued' && dependsOn.every(isSettled));
}

/** Works on the run's tasks, each as soon as it is ready, until none is left that can start. */
export async function runTasks(shift: Shift): Promise<void> {
  const { log } = shift.office;
  const begun = new Map<string, Promise<void>>();
  const done = Promise.withResolvers<void>();
  const beginReady = (): void => {
    for (const task of shift.signal.aborted ? [] : readyTasks(log.run(shift.runId))) {
      if (begun.has(task.id)) continue;
      const work = runTask(shift, task).catch((error: unknown) => shift.fail(new Error(messageOf(error))));
      begun.set(
        task.id,
        work.then(() => {
          begun.delete(task.id);
          beginReady();
        }),
      );
    }
    if (begun.size === 0) done.resolve();
  };
  using _changes = log.listen(({ type, runId }) => {
    if (runId === shift.runId && ['task.added', 'task.retried', 'task.skipped', 'task.finished'].includes(type))
      beginReady();
  });
  using _successors = warmSuccessors(shift);
  beginReady();
  await done.promise;
}

/** A task's failure is logged and blocks only its dependents. This rejects only if the log itself cannot be written. */
async function runTask(shift: Shift, task: Task): Promise<void> {
  const { office, runId } = shift;
  const stopper = new AbortController();
  shift.stoppers.set(task.id, stopper);
  using _stopWithRun = addAbortListener(shift.signal, () => stopper.abort(shift.signal.reason));
  let attended = false;
  try {
    const tree = await startingTree(shift, task, stopper.signal);
    const attachments = await shift.attachments();
    using seat = await office.seats.take(runId, task.role, stopper.signal);
    attended = true;
    await attend(shift, { taskId: task.id, member: seat.member, tree, stopper }, async (say) => ({
      value: undefined,
      summary: await say(
        taskPrompt(office.log.state(), office.log.run(runId), task, attachments),
        imagesIn(attachments),
      ),
      verify: (result) => verifySettled(shift, task, result),
    }));
  } catch (error) {
    const { status } = office.log.run(runId).tasks.find(({ id }) => id === task.id) ?? task;
    if (attended && status === 'working') throw error;
    if (!attended && !shift.signal.aborted)
      office.log.append(runId, { type: 'task.failed', taskId: task.id, error: messageOf(error) });
  } finally {
    shift.stoppers.delete(task.id);
  }
}

async function startingTree(shift: Shift, task: Task, signal: AbortSignal): Promise<string> {
  if (task.rework) return task.rework.tree;
  const { log } = shift.office;
  const needed = new Set(task.dependsOn);
  const { tasks } = log.run(shift.runId);
  for (const id of needed)
    tasks.find((other) => other.id === id)?.dependsOn.forEach((dependency) => needed.add(dependency));

  for (;;) {
    signal.throwIfAborted();
    // Listening starts before the merge, so that a repair that ends meanwhile is not missed.
    const repairEnded = Promise.withResolvers<void>();
    using _abort = addAbortListener(signal, () => repairEnded.resolve());
    using _events = log.listen(
      ({ type }) => ['task.finished', 'task.failed', 'task.skipped'].includes(type) && repairEnded.resolve(),
    );
    const combined = await combine(shift, ({ id }) => needed.has(id), true);
    const [unmerged] = combined?.unmerged ?? [];
    if (unmerged)
      throw new Error(`It needs "${unmerged.title}", which conflicts with other work. Retry that repair first.`);
    if (combined) return combined.tree;
    await repairEnded.promise;
  }
}

async function verifySettled({ office }: Shift, { rework }: Task, tree: string): Promise<void> {
  for (const path of rework?.paths ?? []) {
    const count = async (from: string): Promise<number> =>
      (await office.changes.read(from, path))?.toString('latin1').match(/^(<{7}|>{7}) /gm)?.length ?? 0;
    if (rework && (await count(tree)) > (await count(rework.onto))) {
      throw new Error(`The agent left conflict markers in ${path}. Retry the task.`);
    }
  }
}
