import type { Proposal, Warning } from '../../common/run/changes.ts';
import { isActive, isDecided, isReviewable, type Run } from '../../common/run/state.ts';
import type { Changes } from '../changes/changes.ts';
import { checkWarnings } from '../checks/check-warnings.ts';

export type Draft = Pick<Proposal, 'base' | 'tree' | 'taskIds' | 'agents'>;

export type OpenRun = Run & { proposal: Proposal };

/** The run's next revision. `check` is the workspace's check, which the run's own replaces. */
export async function makeProposal(changes: Changes, run: Run, draft: Draft, check?: string | null): Promise<Proposal> {
  const { base, tree, taskIds } = draft;
  const files = await changes.diff(base, tree);
  const changed = new Set(files.map(({ path }) => path));
  const results = run.tasks.flatMap(({ id, result }) => (result && taskIds.includes(id) ? [result] : []));
  const ownChanges = new Set(results.flatMap((result) => result.files.map(({ path }) => path)));
  // What was said of a file goes when the file has been dropped.
  const stillHolds = ({ path }: Warning): boolean => path === undefined || changed.has(path) || !ownChanges.has(path);
  const warnings = [
    ...results.flatMap((result) => result.warnings).filter(stillHolds),
    ...(await checkWarnings({
      files,
      command: (run.options.check === undefined ? (check ?? run.check?.command) : run.options.check) ?? undefined,
      readBefore: (path) => changes.read(base, path),
      readAfter: (path) => changes.read(tree, path),
    })),
    ...(await changes.linkWarnings({ base, tree, files })),
  ];
  const leftOut = results.flatMap((result) => result.leftOut).filter(({ path }) => !changed.has(path));
  return {
    revision: (run.proposal?.revision ?? 0) + 1,
    base,
    tree,
    taskIds,
    agents: draft.agents ?? (await agentsVersion(changes, run.proposal, draft)),
    files,
    leftOut: distinct(leftOut, ({ path }) => path),
    warnings: distinct(warnings, ({ path, message }) => `${path}\0${message}`),
  };
}

/** After more work by the agents, what the user had dropped can still be restored, unless the new work is in its way. */
async function agentsVersion(
  changes: Changes,
  last: Proposal | undefined,
  { base, tree }: Draft,
): Promise<Proposal['agents']> {
  if (last?.agents?.base !== base || last.base !== base) return undefined;
  const merged = await changes.merge(last.tree, last.agents.tree, tree);
  return merged.conflicts.length === 0 ? { base, tree: merged.tree } : undefined;
}

export const distinct = <T>(items: readonly T[], key: (item: T) => string): T[] => [
  ...new Map(items.map((item) => [key(item), item])).values(),
];

/** The run, if it waits for a decision, and if `tree` is given, on that very proposal. */
export function openRun(run: Run, tree?: string): OpenRun {
  if (!isReviewable(run)) {
    if (isActive(run)) throw new Error(`Run ${run.id} is still under way. Wait for its proposal, or cancel it.`);
    throw new Error(
      isDecided(run) ? `Run ${run.id} has already been ${run.status}.` : `Run ${run.id} has no proposal.`,
    );
  }
  if (tree !== undefined && tree !== run.proposal.tree) {
    throw new Error(`That is not the current proposal of run ${run.id}. Review revision ${run.proposal.revision}.`);
  }
  return run;
}
