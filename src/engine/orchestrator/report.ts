import { OLD_FAILURE_CAVEAT, type Proposal } from '../../common/run/changes.ts';
import { PLANNING_TASK, REPORT_TASK } from '../../common/run/plan.ts';
import { COMMAND_ROUTE } from '../../common/routes/routes.ts';
import { checkBadge, workTasks, type Run } from '../../common/run/state.ts';
import { head, paragraphs } from '../../common/text/text.ts';
import { attend, routeOf } from '../tasks/attend.ts';
import type { Shift } from '../tasks/office.ts';
import { isPrivate } from './checking.ts';
import { patchText } from './criteria.ts';
import { managingTurn } from './planning.ts';
import { reportPrompt } from './prompts.ts';

/** What the agents themselves said of their finished tasks. */
export function teamSummary(run: Run): string {
  const done = workTasks(run).filter(({ status }) => status === 'done');
  if (done.length === 1) return done[0]?.result?.summary || (done[0]?.title ?? '');
  return done
    .map(
      ({ title, result }) =>
        `- ${title}${result?.summary ? `: ${head(result.summary.replace(/\s+/g, ' '), 400)}` : ''}`,
    )
    .join('\n');
}

/** The CEO's account of the proposal, followed by the facts from the log, which no model can embellish. */
export async function writeReport(shift: Shift, proposal: Proposal): Promise<string> {
  const { log, changes } = shift.office;
  const run = log.run(shift.runId);
  // The report goes into later prompts.
  const isShown = run.check?.status !== 'failed' || !(await isPrivate(shift.office, run.check));
  const facts = paragraphs(checkFact(run, isShown), ...reviewFacts(run), ...unfinished(run));
  const assignment = managingTurn(shift, REPORT_TASK, proposal.tree);
  // One task's own summary is a report already, and a command that was only given tasks does not expect this prompt.
  const planned = run.tasks.some(({ id }) => id === PLANNING_TASK);
  const worthATurn = workTasks(run).length > 1 && (planned || routeOf(run, assignment.member).name !== COMMAND_ROUTE);
  const account =
    worthATurn &&
    (await attend(shift, assignment, async (say) => {
      const summary = await say(reportPrompt(run, await patchText(changes, proposal), facts));
      return { value: head(summary, 20_000), summary };
      // The failure is in the log, and the proposal is as good without the CEO's words.
    }).catch(() => undefined));
  return paragraphs(account || teamSummary(run), facts);
}

/** The user may revise the proposal later, so each fact names the revision that it is true of. */
const revisionOf = (run: Run): string => `revision ${run.proposal?.revision}`;

function checkFact(run: Run, isShown: boolean): string {
  const command = `\`${run.check?.command}\``;
  switch (checkBadge(run)) {
    case 'passed':
      return `**Checked:** ${command} passed on ${revisionOf(run)}.`;
    case 'failed':
      if (!isShown)
        return `**The check failed** on ${revisionOf(run)}: ${command}. No agent sees its log, which may quote files that \`.gomiignore\` names.`;
      return `**The check failed** on ${revisionOf(run)}: ${command}${run.check?.newFailures.length ? `, in ${head(run.check.newFailures.join(', '), 500)}` : ''}.`;
    case 'failed-before':
      return `**The check fails with or without this change:** ${command}, on ${revisionOf(run)}. ${OLD_FAILURE_CAVEAT}`;
    default:
      return `**Not checked:** no check had run on ${revisionOf(run)} when this was written.`;
  }
}

function reviewFacts(run: Run): string[] {
  const { plan, review, proposal } = run;
  if (!plan?.criteria?.length) return [];
  if (review?.tree !== proposal?.tree || !review)
    return ["**Not reviewed:** QA has not compared this proposal with the plan's criteria."];
  const unmet = review.verdicts.filter(({ met }) => !met);
  return [
    `**Reviewed:** QA's agent finds ${review.verdicts.length - unmet.length} of ${review.verdicts.length} criteria met in ${revisionOf(run)}.`,
    ...unmet.map(({ criterion, reason }) => `**Not met:** ${criterion}: ${head(reason, 500)}`),
  ];
}

function unfinished(run: Run): string[] {
  const reasons = { queued: 'it needs a task that failed.', skipped: 'you skipped it.', working: '', failed: '' };
  return workTasks(run).flatMap(({ title, status, error, replaced }) =>
    status === 'done' || replaced ? [] : [`**Not done:** ${title}: ${head(error ?? reasons[status], 500)}`],
  );
}
