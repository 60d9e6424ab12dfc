import type { CheckResult } from '../../common/run/changes.ts';
import type { Changes } from '../changes/changes.ts';
import type { Desk } from '../desks/desk.ts';
import { loginAdvice, mayHaveSkippedTests, STOPPED_EARLY, wantsLogin } from './causes.ts';
import { doubtAbout, findingsReader, oldAndNew } from './findings.ts';
import { installCommands } from './install-commands.ts';
import { withEnvironments } from './project-files.ts';
import { MAX_LOG_CHARS, runCommand, type Outcome } from './run-command.ts';

const MAX_CHECK_MINUTES = 30;
const MAX_NAMES = 500;
/** A shell's own statuses for a program that it cannot find or run. */
const NOT_STARTED: unknown[] = [126, 127];
const CANNOT_START = { status: 'failed', cannotStart: true } as const;

export interface CheckRequest {
  command: string;
  /** The tree without the proposal, and with it. */
  base: string;
  tree: string;
  workspace: string;
  changes: Pick<Changes, 'diff' | 'read'>;
  open(tree: string): Promise<Pick<Desk, 'sandbox' | typeof Symbol.asyncDispose>>;
  signal: AbortSignal;
}

/** `finished` says that the check itself ran to its end. */
type Attempt = Outcome & { finished: boolean; confined: boolean };

/** Runs the check on `tree`. Only if it fails is it also run on `base`, to tell old failures from new ones. */
export async function runCheck(request: CheckRequest): Promise<CheckResult> {
  const { command, base, tree, changes } = request;
  const started = performance.now();
  const changed = (await changes.diff(base, tree)).flatMap(({ path, from }) => [path, from ?? path]);
  const read = withEnvironments(request.workspace, (path) => changes.read(tree, path));
  const after = await runOn(request, tree, [...(await installCommands(changed, read)), command]);
  const before = after.ending !== 0 && after.finished ? await runOn(request, base, [command]) : undefined;
  let verdict = judge(before, after);
  const advice = after.ending !== 0 && after.confined && loginAdvice(after.log);
  if (advice) {
    const neverRan = wantsLogin(after.log) && after.findings.failures.length === 0;
    verdict = { ...verdict, log: `${verdict.log}\n${advice}`, ...(neverRan && CANNOT_START) };
  }
  if (verdict.status === 'failed-before' && (await mayHaveSkippedTests(command, read, after.findings)))
    verdict = { ...verdict, log: `${verdict.log}\n${STOPPED_EARLY}`, ...CANNOT_START };
  return { tree, command, ...verdict, durationMs: Math.round(performance.now() - started) };
}

function judge(before: Attempt | undefined, after: Attempt): Omit<CheckResult, 'tree' | 'command' | 'durationMs'> {
  const { log } = after;
  if (after.ending === 0) return { status: 'passed', newFailures: [], oldFailures: [], log };
  const failedBefore = before?.finished && before.ending !== 0 ? before : undefined;
  const { old, fresh } = oldAndNew(failedBefore?.findings.failures ?? [], after.findings.failures);
  const names = { newFailures: fresh.slice(0, MAX_NAMES), oldFailures: old.slice(0, MAX_NAMES) };
  if (!failedBefore || fresh.length > 0) return { status: 'failed', ...names, log };

  if (NOT_STARTED.includes(after.ending) && NOT_STARTED.includes(failedBefore.ending)) {
    const advice =
      "A program of the check cannot be started, with or without this change. Install the project's dependencies, or edit the check's command.";
    return { ...CANNOT_START, ...names, log: `${log}\n${advice}` };
  }
  const doubt =
    after.ending === failedBefore.ending
      ? doubtAbout(failedBefore.findings, after.findings)
      : `It ends with ${after.ending}, and ended with ${failedBefore.ending} before.`;
  return doubt
    ? { status: 'failed', ...names, log: `${log}\nThe check fails without this change too, but differently. ${doubt}` }
    : { status: 'failed-before', ...names, log };
}

/** Runs the lines in turn until one fails. */
async function runOn(request: CheckRequest, tree: string, lines: string[]): Promise<Attempt> {
  await using desk = await request.open(tree);
  const deadline = AbortSignal.timeout(MAX_CHECK_MINUTES * 60_000);
  const signal = AbortSignal.any([request.signal, deadline]);
  const confined = desk.sandbox.confinement !== 'none';
  let log = '';
  const keep = (more: string): void => void (log = (log + more).slice(-MAX_LOG_CHARS));
  const cutShort = (reason: string): Attempt => ({
    ending: 'unfinished',
    findings: findingsReader().findings(),
    log: `${log}\n${reason}`,
    finished: false,
    confined,
  });
  for (const [index, line] of lines.entries()) {
    log += `$ ${line}\n`;
    const outcome = await runCommand(desk.sandbox, line, signal, keep).catch((error: unknown) => {
      if (!deadline.aborted) throw request.signal.reason ?? error;
    });
    if (!outcome) break;
    keep(outcome.log);
    if (typeof outcome.ending === 'string') log += `\nIt was ended by ${outcome.ending}.`;
    if (index === lines.length - 1) return { ...outcome, log, finished: true, confined };
    if (outcome.ending !== 0) return cutShort('The install failed, so the check has not run.');
  }
  return cutShort(`Stopped after ${MAX_CHECK_MINUTES} minutes. A check must end by itself.`);
}
