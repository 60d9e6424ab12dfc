// The engine's side of the review: reading trees, revising a proposal and deciding on it.
import PQueue from 'p-queue';
import type { Method } from '../../common/protocol/engine-api.ts';
import { isReviewable } from '../../common/run/state.ts';
import type { Changes } from '../changes/changes.ts';
import type { Landing } from '../changes/landing/landing.ts';
import { prefixInRepository } from '../files/repository.ts';
import type { Handlers } from '../server/handlers.ts';
import { decisionHandlers, landingOf, logConflicts, type Reviewer } from './decide.ts';
import { commentTasks, reworkTask } from './follow-ups.ts';
import { changeTo, hunksOf, textOf } from './hunks.ts';
import { distinct, makeProposal, openRun, type OpenRun } from './proposal.ts';
import type { ReviewContext } from './review-context.ts';
import { drop, edit, resolve, restore, sidesOf, type Trees } from './revise.ts';

type ReviewMethod = Exclude<
  Extract<Method, `tree.${string}` | `proposal.${string}` | 'workspace.touched'>,
  'proposal.try' | 'proposal.check'
>;

export interface Review {
  handlers: Handlers<ReviewMethod>;
  /**
   * For a check: the workspace's tree now as `base`, and the tree that applying would give. Throws if `tree` is not the
   * run's open proposal, or if it conflicts, which it also logs.
   */
  currentTrees(runId: string, tree: string): Promise<Trees>;
  /** Brings every open proposal's conflicts and drift up to date with the workspace. */
  refresh(): Promise<void>;
}

/** First finishes or takes back an apply or undo that was interrupted. */
export async function openReview(context: ReviewContext, changes: Changes): Promise<Review> {
  const { log } = context;
  const turn = new PQueue({ concurrency: 1 });
  const reviewer: Reviewer = { ...context, changes, turn };
  await changes.recover(({ runId, action }) => {
    const status = log.state().runs[runId]?.status;
    return status === 'undone' || (status === 'applied' && action === 'apply');
  });

  const open = (runId: string, tree: string): OpenRun => openRun(log.run(runId), tree);

  /** A proposal can be read in any state of its run. */
  function proposed(runId: string, tree?: string): OpenRun {
    const run = log.run(runId);
    const { proposal } = run;
    return proposal && (tree ?? proposal.tree) === proposal.tree ? { ...run, proposal } : openRun(run, tree);
  }

  async function land(runId: string, tree: string): Promise<Landing> {
    const landing = await landingOf(reviewer, open(runId, tree));
    open(runId, tree);
    logConflicts(reviewer, runId, landing.conflicts);
    return landing;
  }

  const revise = (runId: string, tree: string, change: (run: OpenRun) => Promise<Trees>): Promise<void> =>
    turn.add(async () => {
      const run = open(runId, tree);
      const { proposal: last } = run;
      const trees = await change(run);
      if (trees.base === last.base && trees.tree === last.tree) return;
      const agents = last.agents ?? { base: last.base, tree: last.tree };
      const proposal = await makeProposal(
        changes,
        run,
        { ...trees, taskIds: last.taskIds, agents },
        log.state().settings.check,
      );
      // What is said of the run as a whole, such as that a task is missing from it, stays true.
      const general = last.warnings.filter(({ path }) => path === undefined);
      proposal.warnings = distinct([...proposal.warnings, ...general], ({ path, message }) => `${path}\0${message}`);
      open(runId, tree);
      log.append(runId, { type: 'proposal.made', proposal });
      // The user has seen what they made themselves.
      if (run.viewedTree === tree) log.append(runId, { type: 'proposal.viewed', tree: proposal.tree });
      if (run.conflicts.length > 0) await land(runId, proposal.tree);
    });

  // However many changes are reported meanwhile, one more pass covers them all.
  let waiting: Promise<void> | undefined;
  const refresh = (): Promise<void> =>
    (waiting ??= turn.add(async () => {
      // An idle queue starts this before `waiting` has been set.
      await Promise.resolve();
      waiting = undefined;
      for (const run of Object.values(log.state().runs)) {
        if (!isReviewable(run) || (run.check?.covers !== run.proposal.tree && run.conflicts.length === 0)) continue;
        const { tree, conflicts } = await landingOf(reviewer, run);
        const now = log.run(run.id);
        if (!isReviewable(now) || now.proposal !== run.proposal) continue;
        if (now.conflicts.length > 0) logConflicts(reviewer, run.id, conflicts);
        const drifted = now.check !== undefined && now.check.tree !== tree;
        if (now.check?.covers === now.proposal.tree && drifted !== now.drifted)
          log.append(run.id, { type: 'proposal.drifted', drifted });
      }
    }));

  return {
    refresh,
    async currentTrees(runId, tree) {
      const { current, tree: merged, conflicts } = await turn.add(() => land(runId, tree));
      const [conflict] = conflicts;
      if (conflict) throw new Error(`The proposal conflicts with the workspace. ${conflict.reason} Settle that first.`);
      return { base: current, tree: merged };
    },
    handlers: {
      ...decisionHandlers(reviewer),
      'workspace.touched': refresh,
      async 'tree.read'({ tree, path }) {
        const bytes = await changes.read(tree, path);
        return bytes ? { base64: bytes.toString('base64') } : null;
      },
      'tree.text': ({ tree, path }) => textOf(changes, tree, path),
      'tree.diff': ({ from, to }) => changes.diff(from, to),

      async 'proposal.patch'({ runId, path }) {
        const run = proposed(runId);
        // In a subfolder of a repository, `git apply` silently skips a path that does not start from the repository's top.
        const options = path
          ? { path: changeTo(run, path).path }
          : { prefix: await prefixInRepository(context.workspace) };
        const patch = await changes.patch(run.proposal.base, run.proposal.tree, options);
        return { base64: patch.toString('base64') };
      },
      'proposal.hunks'({ runId, tree, path }) {
        const run = proposed(runId, tree);
        return hunksOf(changes, run, changeTo(run, path));
      },
      'proposal.view'({ runId, tree }) {
        if (proposed(runId, tree).viewedTree !== tree) log.append(runId, { type: 'proposal.viewed', tree });
      },

      'proposal.drop': ({ runId, tree, path, hunk }) => revise(runId, tree, (run) => drop(changes, run, path, hunk)),
      'proposal.restore': ({ runId, tree, path }) => revise(runId, tree, (run) => restore(changes, run, path)),
      'proposal.edit': ({ runId, tree, path, base64 }) =>
        revise(runId, tree, (run) => edit(changes, run, path, Buffer.from(base64, 'base64'))),
      'proposal.resolve': ({ runId, tree, path, current, base64 }) =>
        revise(runId, tree, (run) => resolve(changes, run, path, current, Buffer.from(base64, 'base64'))),

      'proposal.conflict': ({ runId, tree, path }) =>
        turn.add(async () => {
          const { current, conflicts } = await land(runId, tree);
          if (!conflicts.some((conflict) => conflict.path === path))
            throw new Error(`${path} does not conflict with the workspace.`);
          return sidesOf(changes, open(runId, tree), current, path);
        }),
      'proposal.comment': ({ runId, tree, comments }, caller) =>
        turn.add(async () => {
          const tasks = await commentTasks(changes, open(runId, tree), comments);
          open(runId, tree);
          context.followUp(runId, tasks, caller);
        }),
      'proposal.sendBack': ({ runId, tree }, caller) =>
        turn.add(async () => {
          const landing = await land(runId, tree);
          if (landing.conflicts.length === 0)
            throw new Error('The proposal does not conflict with the workspace. It can be applied as it is.');
          context.followUp(runId, [reworkTask(open(runId, tree), landing)], caller);
        }),
    },
  };
}
