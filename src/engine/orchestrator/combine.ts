import { inDependencyOrder } from '../../common/run/plan.ts';
import { workTasks, type Run, type Task } from '../../common/run/state.ts';
import { paragraphs } from '../../common/text/text.ts';
import type { Shift } from '../tasks/office.ts';
import { addTask } from './add-task.ts';

export interface Combined {
  base: string;
  tree: string;
  taskIds: string[];
  /** Finished tasks that are not in the tree, because they conflict with it and no repair has settled that. */
  unmerged: Task[];
}

/** The run's work so far, which new work starts from and is merged into. */
export function workSoFar({ proposal, snapshot = '' }: Run): Omit<Combined, 'unmerged'> {
  return {
    base: proposal?.base ?? snapshot,
    tree: proposal?.tree ?? snapshot,
    taskIds: [...(proposal?.taskIds ?? [])],
  };
}

/**
 * Merges the results of the wanted tasks into the work so far, always in the same order. Where one conflicts, the
 * result of its repair stands in for it. With `repair`, a conflict that has none yet gets one, and this returns
 * undefined until that task has ended.
 */
export async function combine(
  shift: Shift,
  wanted: (task: Task) => boolean,
  repair: boolean,
): Promise<Combined | undefined> {
  const { log, changes } = shift.office;
  const run = log.run(shift.runId);
  const combined: Combined = { ...workSoFar(run), unmerged: [] };
  const merged = new Set(combined.taskIds);

  for (const task of inDependencyOrder(workTasks(run))) {
    const { result, rework } = task;
    if (task.status !== 'done' || !result || rework?.settles || merged.has(task.id) || !wanted(task)) continue;
    if (combined.unmerged.some(({ id }) => task.dependsOn.includes(id))) {
      combined.unmerged.push(task);
      continue;
    }
    const direct = await changes.merge(rework?.onto ?? result.base, combined.tree, result.tree);
    if (direct.conflicts.length === 0) {
      Object.assign(combined, { tree: direct.tree, base: rework?.base ?? combined.base });
      merged.add(task.id);
      continue;
    }

    const fix = latestRepair(log.run(shift.runId), task, merged);
    if (fix?.status === 'done' && fix.rework && fix.result) {
      const repaired = await changes.merge(fix.rework.onto, combined.tree, fix.result.tree);
      if (repaired.conflicts.length === 0) {
        combined.tree = repaired.tree;
        merged.add(task.id).add(fix.id);
        continue;
      }
    }
    if (!repair || fix?.status === 'failed' || fix?.status === 'skipped') {
      combined.unmerged.push(task);
      continue;
    }
    // Another task's start may have met the same conflict while the merges above ran.
    const latest = latestRepair(log.run(shift.runId), task, merged);
    if (latest?.id === fix?.id && (!fix || fix.status === 'done')) {
      const paths = direct.conflicts.map(({ path }) => path);
      const rivals = run.tasks.filter(
        ({ id, result: other }) => merged.has(id) && other?.files.some(({ path }) => paths.includes(path)),
      );
      addTask(log, shift.runId, {
        origin: 'conflict',
        role: task.role,
        title: `Merge "${task.title}" with the other work`,
        prompt: conflictPrompt([...rivals, task], direct.conflicts),
        rework: {
          base: combined.base,
          onto: combined.tree,
          tree: direct.tree,
          taskIds: [...merged, task.id],
          paths,
          settles: task.id,
        },
      });
    }
    return undefined;
  }
  return { ...combined, taskIds: [...merged] };
}

/** A repair fits only where all the work that it saw is present. */
function latestRepair(run: Run, task: Task, merged: ReadonlySet<string>): Task | undefined {
  return run.tasks.findLast(
    ({ rework }) => rework?.settles === task.id && rework.taskIds.every((id) => id === task.id || merged.has(id)),
  );
}

function conflictPrompt(sides: readonly Task[], conflicts: readonly { path: string; reason: string }[]): string {
  return paragraphs(
    'These tasks changed the same places. Your copy holds both sides, between conflict markers where it is text.',
    ...sides.map(({ title, prompt, result }) => `"${title}": ${prompt}\nIts author says: ${result?.summary ?? ''}`),
    conflicts.map(({ path, reason }) => `- ${path}: ${reason}`).join('\n'),
    'Edit these files so that they do what each side meant, and remove every marker.',
  );
}
