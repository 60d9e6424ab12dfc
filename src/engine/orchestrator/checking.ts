import type { CheckResult } from '../../common/run/changes.ts';
import { chosenCheck } from '../../common/run/state.ts';
import { fenced, head, paragraphs, tail } from '../../common/text/text.ts';
import { detectCheck } from '../checks/detect-check.ts';
import { withEnvironments } from '../checks/project-files.ts';
import { runCheck } from '../checks/run-check.ts';
import type { Desk } from '../desks/desk.ts';
import { visibleTree } from '../desks/guarded-desks.ts';
import { runnable } from '../secrets/secrets.ts';
import { isGuarded } from '../tasks/attend.ts';
import type { Shift } from '../tasks/office.ts';
import { addTask, likeliestAuthor } from './add-task.ts';

type Checker = Pick<Shift, 'office' | 'runId' | 'mandate' | 'signal'>;

const CONFIRM = 'Use it';
const NO_CHECK = 'No check';

/** Settles which command checks the run, asking once for the workspace if nobody has said. Null is for no check. */
export async function settleCheck({ office, runId, mandate, signal }: Checker): Promise<string | null> {
  const { log, changes, questions } = office;
  const { snapshot = '' } = log.run(runId);
  const chosen = chosenCheck(log.run(runId), log.state().settings);
  if (chosen !== undefined) return chosen;

  const read = withEnvironments(office.workspace, (path) => changes.read(snapshot, path));
  const detected = await detectCheck(read, await changes.files());
  if (!detected) return null;
  // The user may have told another run meanwhile.
  const { check: told } = log.state().settings;
  if (told !== undefined) return told;
  if (mandate.trust) {
    log.append(runId, { type: 'check.chosen', command: detected });
    return detected;
  }
  if (mandate.unattended) {
    throw new Error(
      `The project's check seems to be \`${detected}\`. Confirm it with --trust, or pass --check CMD or --no-check.`,
    );
  }
  const text = 'Which command checks this project? It runs on each proposal before you review it.';
  const answer = await questions.ask(
    runId,
    { kind: 'check', text, suggestion: detected, options: [CONFIRM, NO_CHECK] },
    signal,
  );
  const check = answer === NO_CHECK ? null : answer === CONFIRM ? detected : answer;
  log.changeSettings({ check });
  return check;
}

/** Runs the run's check on `tree`. With `covers`, the result is logged as that proposal's. */
export async function checkTree(
  checker: Checker,
  { base, tree, covers }: { base: string; tree: string; covers?: string },
): Promise<CheckResult | undefined> {
  const { office, runId, mandate, signal } = checker;
  const { workspace, changes, log } = office;
  const command = await settleCheck(checker);
  if (command === null || !(await mayRun(checker, command))) return undefined;
  log.append(runId, { type: 'check.started', command });
  try {
    const open = (held: string): Promise<Desk> => office.desks.take(mandate, { runId, tree: held });
    const result = await runCheck({ command: runnable(command), base, tree, workspace, changes, open, signal });
    if (result.status !== 'passed') result.log += await noteOnWithheld(office);
    log.append(runId, covers ? { type: 'check.finished', covers, result } : { type: 'check.abandoned' });
    return result;
  } catch (error) {
    log.append(runId, { type: 'check.abandoned' });
    throw error;
  }
}

/** A check that works for the user often fails here for want of their `.env`. */
async function noteOnWithheld({ changes, log }: Checker['office']): Promise<string> {
  const files = await changes.withheldFiles(log.state().settings.copyFiles);
  if (files.length === 0) return '';
  return `\nSecret files are missing from the check's copy: ${head(files.join(', '), 300)}. If it needs one, add that to copyFiles in the workspace settings.`;
}

/** A check runs code that agents wrote, so without a sandbox it needs the user's word each time. */
async function mayRun({ office, runId, mandate, signal }: Checker, command: string): Promise<boolean> {
  if (!isGuarded(office, mandate.env)) return true;
  const text = `No sandbox works here. Run the check \`${command}\`, and any install before it, with your own rights? It runs code that agents wrote.`;
  if (mandate.unattended)
    throw new Error(`${text}\nUse a terminal, pass --no-check, or run \`gomi config allowUnconfined true\`.`);
  return (await office.questions.ask(runId, { kind: 'command', text, options: ['Allow', 'Deny'] }, signal)) === 'Allow';
}

/** It ran beside files that `.gomiignore` names, so its output may hold them, in any form. No model gets that output. */
export const isPrivate = async (office: Checker['office'], { tree }: CheckResult): Promise<boolean> =>
  (await visibleTree(office, tree)) !== tree;

const needsRepair = (check: CheckResult | undefined): check is CheckResult =>
  check?.status === 'failed' && !check.cannotStart;

/** Gives new failures to the agent that is likeliest to have caused them. False if there are none that it may see. */
export async function requestRepair(shift: Shift, base: string, found: CheckResult): Promise<boolean> {
  const { office, runId } = shift;
  const { log } = office;
  if (!needsRepair(found)) return false;
  const check = (await isPrivate(office, found))
    ? await checkTree(shift, { base: await visibleTree(office, base), tree: await visibleTree(office, found.tree) })
    : found;
  if (!needsRepair(check)) return false;
  addTask(log, runId, {
    origin: 'check',
    role: likeliestAuthor(log.run(runId), check.log),
    title: 'Fix what the check found',
    prompt: paragraphs(
      `The team's merged work is in your copy, and \`${check.command}\` fails on it.`,
      check !== found && 'Your copy lacks the files that .gomiignore names. Leave whatever fails for want of them.',
      check.newFailures.length > 0 && `These are new:\n${check.newFailures.join('\n')}`,
      check.oldFailures.length > 0 && `These failed before, so leave them:\n${check.oldFailures.join('\n')}`,
      fenced(tail(check.log, 12_000)),
      'Fix the cause. Do not weaken, skip or delete a test to make it pass.',
    ),
  });
  return true;
}
