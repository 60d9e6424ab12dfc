import { addAbortListener } from 'node:events';
import { addTask } from '../orchestrator/add-task.ts';
import { checkTree } from '../orchestrator/checking.ts';
import { workSoFar } from '../orchestrator/combine.ts';
import type { Shifts } from '../orchestrator/shifts.ts';
import type { Mandates } from '../policy/mandates.ts';
import type { Review } from '../review/review.ts';
import type { ReviewContext } from '../review/review-context.ts';
import type { Handlers } from '../server/handlers.ts';
import type { Office } from '../tasks/office.ts';

/** The review lies below the orchestrator, and is handed these ways back into it. */
export function reviewContext(office: Office, shifts: Shifts, mandates: Mandates): ReviewContext {
  const { workspace, log, editor } = office;
  return {
    workspace,
    log,
    editor,
    followUp(runId, tasks, caller) {
      const onto = workSoFar(log.run(runId)).tree;
      for (const task of tasks) addTask(log, runId, { ...task, rework: task.rework && { ...task.rework, onto } });
      shifts.begin(runId, mandates.of(runId, caller));
    },
    check: (runId, trees, caller) =>
      checkTree({ office, runId, mandate: mandates.of(runId, caller), signal: caller.signal }, trees),
  };
}

/** The methods on a proposal that need a desk. The review has the others. */
export function proposalHandlers(
  { log, desks }: Office,
  review: Review,
  context: ReviewContext,
): Handlers<'proposal.check' | 'proposal.try'> {
  return {
    async 'proposal.check'({ runId, tree, command }, caller) {
      if (log.run(runId).checking !== undefined) throw new Error('A check is already running on this proposal.');
      const trees = await review.currentTrees(runId, tree);
      if (command !== undefined) {
        log.changeSettings({ check: command });
        log.append(runId, { type: 'check.chosen', command });
      }
      const result = await context.check(runId, { ...trees, covers: tree }, caller);
      if (!result && command !== null) throw new Error('No check ran. Set the command that checks this project.');
    },
    async 'proposal.try'({ runId, tree }, { env, signal }) {
      if (log.run(runId).proposal?.tree !== tree) throw new Error(`Run ${runId} has a newer proposal. Try that one.`);
      const desk = await desks.take({ env }, { runId, tree, trial: true });
      addAbortListener(signal, () => void desk[Symbol.asyncDispose]().then(undefined, console.error));
      return desk.sandbox.launch([env.SHELL ?? env.COMSPEC ?? '/bin/sh']);
    },
  };
}
