// Works out what a change would do to the workspace as it is now. Nothing here writes to it.
import type { Conflict, UnsavedBuffer } from '../../../common/run/changes.ts';
import { isSecretFile } from '../../../privacy/secret-files.ts';
import { childrenOf, obstacleAbove, statOf } from '../../files/disk.ts';
import { mergeTrees } from '../merge.ts';
import { childOf, folded, foldersAbove, isInnerPath } from '../../files/names.ts';
import { respeltBy } from './respelling.ts';
import type { Store } from '../store/store.ts';
import type { Delta } from '../store/trees.ts';
import { homeInWorkspace, type Place, type Snapshot } from '../workspace.ts';

/** The difference between two trees, to be made in the workspace. */
export interface Move {
  from: string;
  to: string;
  /** It brings back what was on the disk, so a sparse checkout is not in its way. */
  undo?: boolean;
}

export interface Landing {
  /** The workspace now, unsaved buffers included, and as it would be. With conflicts, `tree` holds markers. */
  current: string;
  tree: string;
  conflicts: Conflict[];
  /** What changes on the disk. */
  files: Delta[];
  /** What changes in an editor instead. */
  buffers: { file: string; before: UnsavedBuffer; after: UnsavedBuffer }[];
}

export async function planLanding(store: Store, place: Place, snapshot: Snapshot, move: Move): Promise<Landing> {
  const current = snapshot.tree;
  const { tree, conflicts } = await mergeTrees(store, move.from, current, move.to);
  const landing: Landing = { current, tree, conflicts, files: [], buffers: [] };
  const deltas = await store.deltas(current, tree, { renames: false });
  const removed = new Set(deltas.filter(({ after }) => !after).map(({ path }) => path));
  const respelt = respeltBy(place.workspace, deltas);
  const conflicted = new Set(conflicts.map(({ path }) => path));
  const home = homeInWorkspace(place);

  function obstacle({ path, before, after }: Delta): string | undefined {
    if (!isInnerPath(path) || [...foldersAbove(path), path].includes(home)) return 'is a place where Gomi never writes';
    if (isSecretFile(path)) return 'is a secret file, which Gomi never writes';
    if (snapshot.buffers.get(path)?.opaque) return 'has unsaved edits that Gomi cannot read. Save or revert it first';
    if (snapshot.buffers.has(path) && before?.mode !== after?.mode) {
      return `has unsaved edits and would ${after ? 'change its mode' : 'be removed or renamed'}. Save or revert it first`;
    }
    if (before) return undefined;
    if (!move.undo && snapshot.sparse.has(path))
      return 'is in the repository, but outside the sparse checkout that was copied';
    // Should something be in the way all the same, the write finds it, and never overwrites.
    if ([...foldersAbove(path), path].some((part) => respelt.has(folded(part)))) return undefined;
    const above = obstacleAbove(place.workspace, path);
    if (above)
      return removed.has(above) ? undefined : `lies under ${above}, which is a link or a file in the workspace`;
    return isFree(place.workspace, path, removed)
      ? undefined
      : 'exists in the workspace, but was not copied for the agents';
  }

  for (const delta of deltas.filter(({ path }) => !conflicted.has(path))) {
    const { path } = delta;
    const problem = obstacle(delta);
    const buffer = snapshot.buffers.get(path);
    if (problem) conflicts.push({ path, reason: `${path} ${problem}.`, mergeable: false });
    else if (!buffer) landing.files.push(delta);
    else {
      const base64 = (await store.read(tree, path))?.toString('base64') ?? '';
      landing.buffers.push({ file: path, before: buffer, after: { ...buffer, base64 } });
    }
  }
  return landing;
}

/** Whether nothing but empty folders will be at the path once the removed files have gone. */
function isFree(root: string, path: string, removed: ReadonlySet<string>): boolean {
  const stats = statOf(root, path);
  if (!stats?.isDirectory()) return !stats || removed.has(path);
  return childrenOf(root, path).every(({ name }) => isFree(root, childOf(path, name), removed));
}
