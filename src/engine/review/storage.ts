// What is kept on the disk, and for how long.
import fs from 'node:fs';
import path from 'node:path';
import type { Finding } from '../../common/protocol/engine-api.ts';
import { canUndo, isActive, isReviewable, UNDO_DAYS, type Run, type WorkspaceState } from '../../common/run/state.ts';
import { plural } from '../../common/text/text.ts';
import { type Changes, shelve } from '../changes/changes.ts';
import { pruneKeepsakes } from '../changes/landing/keepsakes.ts';
import { sizeOf } from '../files/disk.ts';
import { pruneAttachments } from '../log/attachments.ts';
import { type EventLog, openEventLog } from '../log/event-log.ts';

const UNDO_MS = UNDO_DAYS * 86_400_000;

const isOpen = (run: Run): boolean => isActive(run) || isReviewable(run);

/** What pruning must spare: all of an active or undecided run, and all of any other for as long as an undo lasts. */
export function treesToKeep(state: WorkspaceState, now: number): string[] {
  const lately = (run: Run): boolean => now - (run.appliedAt ?? run.endedAt ?? run.startedAt) < UNDO_MS;
  return Object.values(state.runs)
    .filter((run) => isOpen(run) || lately(run))
    .flatMap(({ snapshot, proposal, viewedTree, previouslyViewedTree, check, receipt, tasks }) => [
      snapshot,
      proposal?.base,
      proposal?.tree,
      proposal?.agents?.base,
      proposal?.agents?.tree,
      viewedTree,
      previouslyViewedTree,
      check?.tree,
      receipt?.before,
      receipt?.after,
      ...tasks.flatMap(({ result, rework }) => [result?.base, result?.tree, rework?.base, rework?.tree, rework?.onto]),
    ])
    .filter((tree) => tree !== undefined);
}

/** Removes what no run needs any more. It holds up other work on the store, so call it when there is none. */
export async function pruneStorage(own: { stateDir: string; log: EventLog; changes: Changes }): Promise<void> {
  const { stateDir, log, changes } = own;
  await pruneAttachments(stateDir, (runId) => isOpen(log.run(runId)));
  await changes.prune(treesToKeep(log.state(), Date.now()));
  await pruneDecided(stateDir, log);
  await shelveUnusedWorkspaces(stateDir);
}

async function pruneDecided(stateDir: string, log: EventLog): Promise<void> {
  await pruneKeepsakes(stateDir, (runId) => {
    const run = log.state().runs[runId];
    return run !== undefined && (isOpen(run) || canUndo(run, Date.now()));
  });
  const decided = Object.values(log.state().runs).flatMap((run) => (isOpen(run) ? [] : run.id));
  await log.prune(decided, Date.now() - UNDO_MS);
}

/** A workspace that nobody opens any more has no engine to prune it, so the engines of the others do. */
async function shelveUnusedWorkspaces(ownStateDir: string): Promise<void> {
  const parent = path.dirname(ownStateDir);
  for (const stateDir of fs.readdirSync(parent).map((name) => path.join(parent, name))) {
    const logFile = path.join(stateDir, 'events.db');
    if (stateDir === ownStateDir || !fs.existsSync(path.join(stateDir, 'copies')) || !fs.existsSync(logFile)) continue;
    const written = [logFile, `${logFile}-wal`].map(
      (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0,
    );
    // The log's lock keeps that workspace's own engine away meanwhile.
    const log = Date.now() - Math.max(...written) > UNDO_MS ? openEventLog(logFile) : undefined;
    try {
      if (!log) continue;
      await shelve(stateDir, treesToKeep(log.state(), Date.now()));
      await pruneDecided(stateDir, log);
    } finally {
      log?.close();
    }
  }
}

export async function storageFinding(stateDir: string, { runs }: WorkspaceState): Promise<Finding> {
  const parent = path.dirname(stateDir);
  const names = fs.readdirSync(parent);
  const sizes = await Promise.all(names.map((name) => sizeOf(parent, name)));
  const megabytes = (bytes = 0): string => `${(bytes / 1e6).toFixed(1)} MB`;
  const own = `${megabytes(sizes[names.indexOf(path.basename(stateDir))])} for this workspace's ${plural(Object.keys(runs).length, 'run')}, in ${stateDir}`;
  const all = `${megabytes(sizes.reduce((sum, size) => sum + size))} for all ${names.length} workspaces`;
  return { name: 'Storage', ok: true, detail: names.length > 1 ? `${own}; ${all}` : own };
}
