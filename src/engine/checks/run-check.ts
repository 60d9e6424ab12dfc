import type { CheckResult } from '../../common/changes.ts';
import type { Changes } from '../changes/changes.ts';
import type { Desk } from '../desks/desk.ts';
import { installCommands } from './install-commands.ts';
import { runCommand, type Outcome } from './run-command.ts';

const MAX_CHECK_MINUTES = 30;

export interface CheckRequest {
  command: string;
  /** The tree without the proposal, and with it. */
  base: string;
  tree: string;
  changes: Pick<Changes, 'diff' | 'read'>;
  open(tree: string): Promise<Desk>;
  signal: AbortSignal;
}

/** Runs the check on `tree`. Only if it fails is it also run on `base`, to tell old failures from new ones. */
export async function runCheck(request: CheckRequest): Promise<CheckResult> {
  const { command, base, tree, changes } = request;
  const started = performance.now();
  const changed = (await changes.diff(base, tree)).map(({ path }) => path);
  const installs = await installCommands(changed, (path) => changes.read(tree, path));
  const after = await runOn(request, tree, [...installs, command]);
  const before = after.passed || !after.finished ? undefined : await runOn(request, base, [command]);

  const isOld = (name: string): boolean => before?.passed === false && before.failures.has(name);
  const failures = after.passed ? [] : [...after.failures];
  return {
    tree,
    command,
    status: after.passed ? 'passed' : before && failsAlike(before, after) ? 'failed-before' : 'failed',
    newFailures: failures.filter((name) => !isOld(name)),
    oldFailures: failures.filter(isOld),
    log: after.log,
    durationMs: Math.round(performance.now() - started),
  };
}

/** Runs the lines in turn until one fails. `finished` says that the last one ran to its end. */
async function runOn(request: CheckRequest, tree: string, lines: string[]): Promise<Outcome & { finished: boolean }> {
  await using desk = await request.open(tree);
  const deadline = AbortSignal.timeout(MAX_CHECK_MINUTES * 60_000);
  let outcome: Outcome = { passed: true, failures: new Set(), log: '' };
  for (const [index, line] of lines.entries()) {
    const heading = `${outcome.log}$ ${line}\n`;
    try {
      outcome = await runCommand(desk.sandbox, line, AbortSignal.any([request.signal, deadline]));
    } catch (error) {
      if (!deadline.aborted) throw request.signal.reason ?? error;
      const log = `${heading}Stopped after ${MAX_CHECK_MINUTES} minutes. A check must end by itself.`;
      return { passed: false, failures: new Set(), log, finished: false };
    }
    outcome.log = heading + outcome.log;
    if (!outcome.passed) return { ...outcome, finished: index === lines.length - 1 };
  }
  return { ...outcome, finished: true };
}

/** With no names to go by, a failure is old only if it printed no line, numbers aside, that the old one did not. */
function failsAlike(before: Outcome, after: Outcome): boolean {
  if (before.passed) return false;
  if (after.failures.size > 0) return after.failures.isSubsetOf(before.failures);
  const lines = ({ log }: Outcome): Set<string> => new Set(log.replace(/\d+/g, '0').split('\n'));
  return before.failures.size === 0 && lines(after).isSubsetOf(lines(before));
}
