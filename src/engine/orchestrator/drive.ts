import type { Proposal } from '../../common/run/changes.ts';
import { messageOf } from '../../common/text/errors.ts';
import { workTasks, type Run } from '../../common/run/state.ts';
import { paragraphs } from '../../common/text/text.ts';
import { readUserSettings } from '../../settings/user-settings.ts';
import { makeProposal } from '../review/proposal.ts';
import { watchRun } from '../tasks/limits.ts';
import type { Shift } from '../tasks/office.ts';
import { checkTree, requestRepair, settleCheck } from './checking.ts';
import { combine, workSoFar, type Combined } from './combine.ts';
import { requestFixes, reviewCriteria } from './criteria.ts';
import { makePlan, replan, withFreshIds } from './planning.ts';
import { teamSummary, writeReport } from './report.ts';
import { readyTasks, runTasks } from './run-tasks.ts';
import { warmForReport, warmUp } from './warm-up.ts';

const MAX_CHECK_REPAIRS = 2;
const MAX_CRITERIA_REPAIRS = 1;

export class Cancelled extends Error {}

/**
 * Takes a run from wherever its log says that it is to the next point at which it waits for the user. Starting,
 * resuming after a crash, retrying a task and revising a proposal are all this one function.
 */
export async function drive(shift: Shift): Promise<void> {
  const { office, runId } = shift;
  const run = (): Run => office.log.run(runId);
  if (isStranded(run())) return keepFinishedWork(shift);
  try {
    using _clock = watchRun(shift);
    if (!run().snapshot) {
      const tree = await office.changes.snapshot(await office.changes.unsaved(office.editor));
      office.log.append(runId, { type: 'run.snapshotted', tree });
    }
    if (run().status === 'planning') await plan(shift);
    let checkSettled: Promise<unknown> | undefined;
    // Work may end in a new plan, after a failure.
    while (settlePlan(shift) === 'working') {
      // The user confirms the check while the agents work.
      checkSettled ??= settleCheck(shift).catch((error: unknown) => shift.fail(new Error(messageOf(error))));
      await work(shift, checkSettled);
    }
  } catch (thrown) {
    const error: unknown = shift.signal.aborted ? shift.signal.reason : thrown;
    await keepFinishedWork(shift);
    office.log.append(
      runId,
      error instanceof Cancelled ? { type: 'run.cancelled' } : { type: 'run.failed', error: messageOf(error) },
    );
  }
}

/** Whatever has ended a run, its finished work stays reviewable. If not even this works, the run is stranded. */
async function keepFinishedWork(shift: Shift): Promise<void> {
  try {
    const combined = shift.office.log.run(shift.runId).snapshot && (await combine(shift, () => true, false));
    if (combined) await propose(shift, combined);
  } catch (error) {
    console.error(error);
  }
}

/** It has ended with finished work that could not be merged at the time, as on a full disk. */
export const isStranded = (run: Run): boolean =>
  ['failed', 'cancelled'].includes(run.status) &&
  !run.proposal &&
  workTasks(run).some(({ status, result }) => status === 'done' && result?.files.length);

/** Accepts a waiting plan where the user need not be asked. Returns the run's status. */
function settlePlan({ office, runId, mandate, signal }: Shift): Run['status'] {
  const { log } = office;
  const run = log.run(runId);
  if (run.status !== 'awaiting-plan' || !run.plan) return run.status;
  signal.throwIfAborted();
  const { planApproval } = readUserSettings(mandate.env);
  // Whoever has turned a plan down wants to see the next, and so does whoever saw the one that has failed.
  const isFirst = !run.declinedPlan && !run.replaces;
  const goesAhead =
    planApproval === 'never' || (planApproval === 'multi-task' && isFirst && run.plan.tasks.length === 1);
  if (mandate.acceptPlan || goesAhead) log.append(runId, { type: 'plan.accepted', plan: withFreshIds(run.plan, run) });
  else if (mandate.unattended) throw new Error('The plan needs your acceptance. Pass --yes, or use a terminal.');
  const roles = run.plan.tasks.map(({ role }) => role);
  void warmUp(office, mandate, { routing: run, tree: workSoFar(run).tree, roles });
  return log.run(runId).status;
}

async function plan(shift: Shift): Promise<void> {
  const { log } = shift.office;
  const run = log.run(shift.runId);
  const outcome = await makePlan(shift, workSoFar(run).tree);
  if ('plan' in outcome) log.append(run.id, { type: 'plan.proposed', plan: outcome.plan });
  else log.append(run.id, { type: run.proposal ? 'run.offered' : 'run.answered', report: outcome.answer });
}

async function work(shift: Shift, checkSettled: Promise<unknown>): Promise<void> {
  const { log } = shift.office;
  const run = (): Run => log.run(shift.runId);
  if (shift.mandate.unattended) await checkSettled;
  using _reporter = warmForReport(shift);

  for (let repairs = 0, fixes = 0; ;) {
    await runTasks(shift);
    shift.signal.throwIfAborted();
    const combined = await combine(shift, () => true, true);
    if (!combined) continue;
    const proposal = await propose(shift, combined);
    if (readyTasks(run()).length > 0) continue;
    if (await replan(shift, combined.tree)) return;
    if (readyTasks(run()).length > 0) continue;
    if (!proposal) return endWithoutChanges(shift, combined);

    await checkSettled;
    const check =
      run().check?.covers !== proposal.tree && (await checkTree(shift, { ...proposal, covers: proposal.tree }));
    // The check would only complain of the work that a failed task has left undone.
    const complete = workTasks(run()).every(({ status, replaced }) => status === 'done' || replaced);
    if (check && complete && repairs < MAX_CHECK_REPAIRS && (await requestRepair(shift, proposal.base, check))) {
      repairs++;
      continue;
    }
    const unmet = complete ? await reviewCriteria(shift, proposal) : [];
    if (unmet.length > 0 && fixes++ < MAX_CRITERIA_REPAIRS) {
      requestFixes(shift, unmet);
      continue;
    }
    const report = await writeReport(shift, proposal);
    shift.signal.throwIfAborted();
    if (readyTasks(run()).length === 0) return log.append(shift.runId, { type: 'run.offered', report });
  }
}

/** Logs the merged work as the run's next revision, if there is any. */
async function propose({ office: { log, changes }, runId }: Shift, combined: Combined): Promise<Proposal | undefined> {
  const { proposal: current } = log.run(runId);
  if (!current && combined.tree === combined.base) return undefined;
  if (current?.tree === combined.tree && current.taskIds.length === combined.taskIds.length) return current;
  const { base, tree, taskIds } = combined;
  const proposal = await makeProposal(changes, log.run(runId), { base, tree, taskIds }, log.state().settings.check);
  for (const { title } of combined.unmerged) {
    proposal.warnings.push({
      message: `"${title}" conflicts with other work and is not included. Its changes are kept with the task.`,
    });
  }
  log.append(runId, { type: 'proposal.made', proposal });
  return proposal;
}

function endWithoutChanges({ office: { log }, runId }: Shift, { taskIds }: Combined): void {
  const run = log.run(runId);
  const failed = workTasks(run).filter(({ status }) => status === 'failed');
  if (failed.length > 0) throw new Error([...new Set(failed.map(({ error }) => error))].slice(0, 5).join('\n'));
  const leftOut = run.tasks.filter(({ id }) => taskIds.includes(id)).flatMap(({ result }) => result?.leftOut ?? []);
  const report = paragraphs(
    teamSummary(run),
    'No file needs to change.',
    leftOut.length > 0 &&
      `Written but left out: ${leftOut
        .slice(0, 20)
        .map(({ path, reason }) => `${path} (${reason})`)
        .join(', ')}.`,
  );
  log.append(runId, { type: 'run.answered', report });
}
