// Writes a landing to the workspace, all or nothing. Every new file is first written under a temporary name, which is
// where a full disk stops it. Then each old file is renamed aside and the new one put in its place. The old ones go only
// once the event is in the log.
import fs from 'node:fs';
import type { Receipt } from '../../../common/run/changes.ts';
import type { Editor } from '../../../common/protocol/engine-api.ts';
import { messageOf } from '../../../common/text/errors.ts';
import {
  breathe,
  childrenOf,
  entryOnDisk,
  EXECUTABLE,
  isDiskFull,
  obstacleAbove,
  sameEntry,
  statOf,
} from '../../files/disk.ts';
import { hasCode } from '../../files/git.ts';
import { forgetBufferEdits, recordBufferEdits } from './buffer-edits.ts';
import { createOrLink, type Successor } from './hard-links.ts';
import { keptLink, keptMetadata, saveKeepsakes } from './keepsakes.ts';
import { beginJournal, draftJournal, enterPhase, newFile, oldFile, type Journal, type Purpose } from './journal.ts';
import type { Landing } from './landing.ts';
import { childOf, folded, foldersOf, onDisk } from '../../files/names.ts';
import { AttributeRefused, giveMetadata, givePermissions, metadataOf, type Metadata } from './metadata.ts';
import { Interference, moveFile, placeFile, removeFolder, syncFoldersOf } from './place-file.ts';
import type { Store } from '../store/store.ts';
import type { Place } from '../workspace.ts';

export interface WriteOptions extends Purpose {
  editor: Editor;
  /** For an undo: those of the apply's receipt. */
  permissions?: Receipt['permissions'];
  /** Logs the event. Until it has, a crash or an error takes everything back. */
  commit(receipt: Receipt): void;
}

/** For an undo: what the apply has removed. */
interface Former {
  permissions: ReadonlyMap<string, number>;
  metadata: ReadonlyMap<string, Metadata>;
}

export const NOTHING_WRITTEN = 'Nothing was written.';

/** Leaves its journal behind for the caller to settle, and if it throws, its record of buffer edits too. */
export async function writeLanding(store: Store, place: Place, landing: Landing, options: WriteOptions): Promise<void> {
  const { workspace: root, stateDir } = place;
  const { runId, action, editor } = options;
  const former: Former = {
    permissions: new Map(options.permissions),
    metadata: action === 'undo' ? keptMetadata(stateDir, runId) : new Map(),
  };
  const journal = draftJournal(root, { runId, action }, landing.files, former.permissions);
  const receipt = { before: landing.current, after: landing.tree, permissions: permissionsToKeep(root, journal) };
  const [edited] = landing.buffers;
  try {
    await beginJournal(stateDir, journal);
    await createOrLink(store, root, await newFiles(store, place, landing, journal, former));
    if (action === 'apply') await saveKeepsakes(place, journal);
    await syncFoldersOf(root, journal.steps.map(newFile));
    await enterPhase(stateDir, 'moving');
    await moveIn(root, journal, former);
    await syncFoldersOf(root, [...journal.steps.flatMap(({ path, temp }) => [path, temp]), ...journal.newFolders]);
    if (edited) recordBufferEdits(stateDir, { runId, action }, landing.buffers);
  } catch (error) {
    throw explained(error, root, journal);
  }

  if (edited && !(await editor.editBuffers(landing.buffers.map(({ after }) => after)))) {
    forgetBufferEdits(stateDir);
    throw new Interference(edited.after.path);
  }
  try {
    options.commit(receipt);
  } catch (error) {
    throw explained(error, root, journal);
  }
  if (edited) forgetBufferEdits(stateDir);
}

/** What a tree cannot hold and an undo needs: the bits of files that go or change mode, and the folders that were there. */
function permissionsToKeep(root: string, { steps, newFolders }: Journal): Receipt['permissions'] {
  const changed = steps.filter(({ before, after }) => before?.mode !== after?.mode);
  const folders = foldersOf(changed.map(({ path }) => path)).difference(new Set(newFolders));
  return [...changed.filter(({ before }) => before).map(({ path }) => path), ...folders].flatMap((path) => {
    const stats = statOf(root, path);
    return stats && !stats.isSymbolicLink() ? [[path, stats.mode & 0o7777]] : [];
  });
}

/** Each new file keeps the permissions and metadata of the one that it replaces or is renamed from. */
async function newFiles(
  store: Store,
  { workspace: root, stateDir }: Place,
  { current, tree }: Landing,
  { steps, runId, action }: Journal,
  former: Former,
): Promise<Successor[]> {
  const sources = new Map(
    (await store.deltas(current, tree)).filter(({ before }) => before).map(({ path, from }) => [path, from]),
  );
  return steps.flatMap((step): Successor[] => {
    if (!step.after) return [];
    const source = sources.get(step.path);
    const stats = source === undefined ? undefined : statOf(root, source);
    const old = stats?.isFile() ? stats : undefined;
    const restored = step.before?.mode === step.after.mode ? undefined : former.permissions.get(step.path);
    let permissions = restored ?? (old && old.mode & 0o7777);
    if (permissions !== undefined && Boolean(permissions & 0o100) !== (step.after.mode === EXECUTABLE)) {
      // Whoever may read it may run it.
      permissions = permissions & 0o100 ? permissions & ~0o111 : permissions | 0o100 | ((permissions & 0o444) >> 2);
    }
    const metadata = old && source !== undefined ? metadataOf(root, source) : former.metadata.get(step.path);
    const original = action === 'undo' ? keptLink(stateDir, runId, step.path) : undefined;
    return [{ path: newFile(step), entry: step.after, permissions, metadata, source, original }];
  });
}

async function moveIn(root: string, { steps, newFolders }: Journal, former: Former): Promise<void> {
  const removeEmpty = (folder: string): void => {
    if (obstacleAbove(root, folder) || !statOf(root, folder)?.isDirectory()) return;
    for (const { name } of childrenOf(root, folder)) removeEmpty(childOf(folder, name));
    removeFolder(root, folder);
  };
  const moveAside = (step: Journal['steps'][number]): void => {
    if (statOf(root, step.path)?.isDirectory() ?? true) throw new Interference(step.path);
    moveFile(root, step.path, oldFile(step));
  };

  // Removals first: they may hold the names that are needed next, as a folder, as a file, or in another case.
  for (const step of steps) {
    if (!step.after) moveAside(step);
    await breathe();
  }
  const wanted = new Set(newFolders.map(folded));
  for (const folder of [...foldersOf(steps.filter(({ after }) => !after).map(({ path }) => path))].sort().reverse()) {
    if (wanted.has(folded(folder))) removeFolder(root, folder);
  }
  for (const folder of newFolders) {
    if (obstacleAbove(root, folder)) throw new Interference(folder);
    if (statOf(root, folder)) continue;
    fs.mkdirSync(onDisk(root, folder));
    const [permissions, metadata] = [former.permissions.get(folder), former.metadata.get(folder)];
    if (metadata) giveMetadata(root, folder, metadata);
    if (permissions !== undefined) givePermissions(root, folder, permissions);
  }
  for (const step of steps.filter(({ after }) => after)) {
    if (step.before) moveAside(step);
    else removeEmpty(step.path);
    placeFile(root, newFile(step), step.path);
    await breathe();
  }
  // Checked after the move, when no save can reach the file by its name any more.
  for (const step of steps) {
    if (step.before && !sameEntry(step.before, entryOnDisk(root, oldFile(step)))) throw new Interference(step.path);
    await breathe();
  }
}

/** Names the user's file instead of a temporary one. */
function explained(error: unknown, root: string, { steps }: Journal): Error {
  if (error instanceof Interference) {
    const twins = steps
      .filter(({ path, after }) => after && folded(path) === folded(error.path))
      .map(({ path }) => path);
    if (twins.length < 2) return error;
    return new Error(`${NOTHING_WRITTEN} This disk takes ${twins.join(' and ')} for one file. Drop one of them.`);
  }
  const message = messageOf(error);
  const file = steps.find(({ temp }) => message.includes(`${temp}.`))?.path;
  if (file && hasCode(error, 'ENOENT')) return new Interference(file);
  let reason = message;
  if (isDiskFull(error)) reason = 'The disk is full. Free some space and try again.';
  else if (error instanceof AttributeRefused) {
    const owner = steps.find((step) => newFile(step) === error.path)?.path ?? error.path;
    reason = `${owner} would lose its extended attribute ${error.attribute}, which Gomi cannot set: ${message}. Remove the attribute, or drop that file.`;
  } else if (file && hasCode(error, 'EBUSY', ...(process.platform === 'win32' ? ['EPERM'] : [])))
    reason = `${file} is in use by another program. Close it and try again.`;
  else if (file && hasCode(error, 'EACCES', 'EPERM', 'EROFS'))
    reason = `You may not write to the folder of ${file} in ${root}. Change its permissions, or drop that file.`;
  return new Error(`${NOTHING_WRITTEN} ${reason}`, { cause: error });
}
