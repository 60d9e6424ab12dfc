// QA's review of the merged work against the plan's acceptance criteria.
import { z } from 'zod';
import type { Proposal } from '../../common/run/changes.ts';
import type { Verdict } from '../../common/run/events.ts';
import { parseAs } from '../../common/text/parse.ts';
import { REVIEW_TASK } from '../../common/run/plan.ts';
import { isAsleep } from '../../common/run/staff.ts';
import { workTasks } from '../../common/run/state.ts';
import { head, paragraphs } from '../../common/text/text.ts';
import { jsonIn } from '../agents/json-in-text.ts';
import type { Changes } from '../changes/changes.ts';
import { attend } from '../tasks/attend.ts';
import type { Shift } from '../tasks/office.ts';
import { addTask, likeliestAuthor } from './add-task.ts';
import { managingTurn, readOrAskAgain } from './planning.ts';
import { reviewPrompt } from './prompts.ts';

const replySchema = z.object({
  verdicts: z.array(z.object({ criterion: z.coerce.number(), met: z.boolean(), reason: z.string().default('') })),
});

/** As much of the proposal's patch as a prompt could hold. */
export async function patchText(changes: Changes, { base, tree }: Proposal): Promise<string> {
  return (await changes.patch(base, tree, { textOnly: true })).toString('utf8', 0, 1_000_000);
}

/** One verdict for each criterion, in order. A criterion that the reply passes over is an error, never a pass. */
export function readVerdicts(reply: string, criteria: readonly string[]): Verdict[] {
  const found = jsonIn(reply, ['verdicts']);
  if (!found) throw new Error('The reply holds no JSON object with "verdicts".');
  const { verdicts } = parseAs(replySchema, found.value, 'The review');
  return criteria.map((criterion, index) => {
    const given = verdicts.filter((verdict) => verdict.criterion === index + 1);
    const verdict = given.find(({ met }) => !met) ?? given[0];
    if (!verdict) throw new Error(`There is no verdict on criterion ${index + 1}.`);
    return { criterion, met: verdict.met, reason: head(verdict.reason, 4000) };
  });
}

/** Has QA review a proposal that it has not seen, and returns what is not met. One task alone is not worth the turn. */
export async function reviewCriteria(shift: Shift, proposal: Proposal): Promise<Verdict[]> {
  const { log, changes } = shift.office;
  const run = log.run(shift.runId);
  const criteria = run.plan?.criteria ?? [];
  const isDue = criteria.length > 0 && workTasks(run).length > 1 && run.review?.tree !== proposal.tree;
  if (!isDue || isAsleep(log.state().staff, 'qa')) return [];

  const verdicts = await attend(shift, managingTurn(shift, REVIEW_TASK, proposal.tree), async (say) => {
    const reply = await say(reviewPrompt(run, criteria, await patchText(changes, proposal)));
    const value = await readOrAskAgain(say, reply, (text) => readVerdicts(text, criteria), 'QA gave no usable review');
    const lines = value.map(({ criterion, met, reason }) => `- ${met ? 'Met' : 'Not met'}: ${criterion} (${reason})`);
    return { value, summary: lines.join('\n') };
    // The failure is in the log, and the report says that nobody has reviewed the proposal.
  }).catch(() => undefined);
  shift.signal.throwIfAborted();
  if (verdicts) log.append(run.id, { type: 'criteria.reviewed', tree: proposal.tree, verdicts });
  return verdicts?.filter(({ met }) => !met) ?? [];
}

export function requestFixes({ office: { log }, runId }: Shift, unmet: readonly Verdict[]): void {
  const findings = unmet.map(({ criterion, reason }) => `- ${criterion}\n  QA says: ${reason}`).join('\n');
  addTask(log, runId, {
    origin: 'criteria',
    role: likeliestAuthor(log.run(runId), findings),
    title: 'Meet the remaining criteria',
    prompt: paragraphs("The team's merged work is in your copy, and it does not yet meet these:", findings),
  });
}
