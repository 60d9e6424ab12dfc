// Approving a proposal, and taking an approval back.
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import type { ApplyOutcome, CheckResult, Conflict } from '../../common/run/changes.ts';
import { canUndo, chosenCheck, UNDO_DAYS, type Run } from '../../common/run/state.ts';
import type { Changes } from '../changes/changes.ts';
import type { Landing } from '../changes/landing/landing.ts';
import { Interference } from '../changes/landing/place-file.ts';
import { installCommands } from '../checks/install-commands.ts';
import { withEnvironments } from '../checks/project-files.ts';
import type { Caller, Handlers, Parsed } from '../server/handlers.ts';
import { openRun, type OpenRun } from './proposal.ts';
import type { ReviewContext } from './review-context.ts';

/** What the review's parts share. */
export interface Reviewer extends ReviewContext {
  changes: Changes;
  /** One decision or revision at a time, whichever client it is from. A check runs outside it. */
  turn: PQueue;
}

/** How often a decision is tried again while the workspace keeps changing under it. */
const ATTEMPTS = 3;

/** What applying the proposal would do now. */
export async function landingOf({ changes, editor }: Reviewer, { proposal }: OpenRun): Promise<Landing> {
  return changes.preview({ from: proposal.base, to: proposal.tree }, await changes.unsaved(editor));
}

export function logConflicts({ log }: Reviewer, runId: string, conflicts: Conflict[]): void {
  if (!isDeepStrictEqual(log.run(runId).conflicts, conflicts))
    log.append(runId, { type: 'proposal.conflicted', conflicts });
}

export function decisionHandlers(reviewer: Reviewer): Handlers<'proposal.apply' | 'proposal.reject' | 'proposal.undo'> {
  const { log, changes, editor, turn } = reviewer;
  // A second approval waits for the first one's check instead of running its own. A forced one waits for nothing.
  const approvals = new PQueue({ concurrency: 1 });

  function checkOf(run: Run, tree: string): CheckResult | undefined {
    const command = chosenCheck(run, log.state().settings);
    return run.check?.tree === tree && (command === undefined || command === run.check.command) ? run.check : undefined;
  }

  /** Returns the landing instead if its tree has yet to be checked. */
  async function applyOnce(
    { runId, tree, dryRun }: Parsed<'proposal.apply'>,
    skipCheck: boolean,
  ): Promise<ApplyOutcome | Landing> {
    const run = openRun(log.run(runId), tree);
    const landing = await landingOf(reviewer, run);
    const { conflicts } = landing;
    if (!dryRun) logConflicts(reviewer, runId, conflicts);
    if (conflicts.length > 0) return { status: 'conflict', conflicts };
    if (!skipCheck && !dryRun) {
      const check = checkOf(run, landing.tree);
      if (!check) return landing;
      if (check.status === 'failed') return { status: 'check-failed', check };
    }
    const files = await changes.diff(landing.current, landing.tree);
    const reminders = await installCommands(
      files.map(({ path }) => path),
      withEnvironments(reviewer.workspace, (path) => changes.read(landing.tree, path)),
    );
    const unsaved = landing.buffers.map(({ after }) => after.path);
    if (dryRun) return { status: 'dry-run', files, reminders, unsaved };
    await changes.write(landing, {
      runId,
      action: 'apply',
      editor,
      commit(receipt) {
        // The run may have gone back to work while the files were written.
        openRun(log.run(runId), tree);
        log.append(runId, { type: 'proposal.applied', tree, reminders, receipt });
      },
    });
    return { status: 'applied', files, reminders, unsaved };
  }

  async function apply(params: Parsed<'proposal.apply'>, caller: Caller): Promise<ApplyOutcome> {
    let skipCheck = params.force;
    for (let checks = 0; ; checks++) {
      const outcome = await turn.add(() => retrying(() => applyOnce(params, skipCheck)));
      if ('status' in outcome) return outcome;
      if (checks === ATTEMPTS) {
        throw new Error(
          'The workspace changed during every check, so nothing was written. Try again when it is still, or apply with --force.',
        );
      }
      const trees = { base: outcome.current, tree: outcome.tree, covers: params.tree };
      const check = await reviewer.check(params.runId, trees, caller);
      if (check?.status === 'failed') return { status: 'check-failed', check };
      skipCheck = !check;
    }
  }

  return {
    'proposal.apply': (params, caller) =>
      params.force || params.dryRun ? apply(params, caller) : approvals.add(() => apply(params, caller)),

    'proposal.reject': ({ runId }) =>
      turn.add(() => {
        openRun(log.run(runId));
        log.append(runId, { type: 'proposal.rejected' });
      }),

    'proposal.undo': ({ runId }) =>
      turn.add(() =>
        retrying(async () => {
          const run = log.run(runId);
          const { receipt } = run;
          if (run.status === 'undone') throw new Error(`Run ${runId} has already been undone.`);
          if (run.status !== 'applied' || !receipt)
            throw new Error(`Run ${runId} has not been applied, so there is nothing to undo.`);
          if (!canUndo(run, Date.now()))
            throw new Error(
              `Run ${runId} was applied more than ${UNDO_DAYS} days ago, which is as long as undo lasts.`,
            );
          const landing = await changes.preview(
            { from: receipt.after, to: receipt.before, undo: true },
            await changes.unsaved(editor),
          );
          if (landing.conflicts.length > 0) return { status: 'conflict' as const, conflicts: landing.conflicts };
          const files = await changes.diff(landing.current, landing.tree);
          const commit = (): void => log.append(runId, { type: 'proposal.undone' });
          await changes.write(landing, { runId, action: 'undo', editor, permissions: receipt.permissions, commit });
          return { status: 'undone' as const, files };
        }),
      ),
  };
}

/** A file that is saved in the middle of a write has that write taken back. The next attempt merges with it. */
async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
  for (let left = ATTEMPTS - 1; ; left--) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Interference) || left === 0) throw error;
    }
  }
}
