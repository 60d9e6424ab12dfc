// Ends a journal: finishes the write if its event is in the log, and takes it back if not. The same code runs after a
// success, an error and a crash, and can itself be interrupted and run again.
import fs from 'node:fs';
import path from 'node:path';
import {
  breathe,
  entryOnDisk,
  isSameFile,
  obstacleAbove,
  readSmallFile,
  sameContent,
  sameEntry,
  statOf,
} from '../../files/disk.ts';
import {
  endJournal,
  enterPhase,
  newFile,
  oldFile,
  readJournal,
  spareFile,
  type Purpose,
  type Step,
} from './journal.ts';
import { mergeText } from '../../../merge/merge-text.ts';
import { MAX_TEXT_BYTES } from '../../../merge/text-limits.ts';
import { onDisk, parentOf } from '../../files/names.ts';
import { metadataOf, offerMetadata } from './metadata.ts';
import { createFiles, moveFile, placeFile, removeFolder, replaceFile, syncFoldersOf } from './place-file.ts';
import type { Store } from '../store/store.ts';
import type { Place } from '../workspace.ts';

export async function settleJournal(
  store: Store,
  place: Place,
  isLogged: (purpose: Purpose) => boolean,
): Promise<void> {
  const { workspace: root, stateDir } = place;
  const open = readJournal(stateDir);
  if (!open) return;
  const { steps, newFolders, oldFolders } = open.journal;
  let { phase } = open;
  const logged = phase === 'moving' && isLogged(open.journal);
  if (phase === 'moving' && !logged) {
    for (const step of steps.filter(({ after }) => after)) await takeOut(root, step);
    for (const folder of newFolders.toReversed()) removeFolder(root, folder);
    for (const step of steps) await putBack(store, place, step);
    await syncFoldersOf(
      root,
      steps.map((step) => step.path),
    );
    await enterPhase(stateDir, (phase = 'staging'));
  }
  for (const step of steps.filter(({ temp }) => !obstacleAbove(root, temp))) {
    // A program that had the old file open may have written to it since it was checked.
    const old = entryOnDisk(root, oldFile(step));
    if (old && !sameEntry(old, step.before)) rescue(place, step);
    for (const file of [newFile(step), oldFile(step), spareFile(step)]) remove(root, file);
    await breathe();
  }
  if (logged) for (const folder of oldFolders) removeFolder(root, folder);
  endJournal(stateDir, phase);
}

function remove(root: string, file: string): void {
  if (statOf(root, file)) fs.unlinkSync(onDisk(root, file));
}

/** Takes a new file out of its place again, unless the user has changed it. While it is out, its temporary name exists. */
async function takeOut(root: string, step: Step): Promise<void> {
  await breathe();
  if (obstacleAbove(root, step.path) || (step.before && !statOf(root, oldFile(step)))) return;
  const staged = statOf(root, newFile(step));
  const isAsWritten = sameContent(entryOnDisk(root, step.path), step.after);
  if (!staged && isAsWritten) moveFile(root, step.path, newFile(step));
  // Stopped between linking it in and removing its temporary name.
  else if (staged && isAsWritten && isSameFile(root, newFile(step), step.path)) remove(root, step.path);
}

async function putBack(store: Store, place: Place, step: Step): Promise<void> {
  await breathe();
  const { workspace: root } = place;
  const { path: file, before, after, permissions } = step;
  if (!before || obstacleAbove(root, step.temp)) return;
  const blocked = obstacleAbove(root, file) !== undefined;
  remove(root, spareFile(step));

  if (!statOf(root, oldFile(step))) {
    // Either it was never moved, or the user has cleaned the temporary files away, and then the store has it.
    const there = statOf(root, file);
    if (
      blocked ||
      (there && !(after && sameContent(entryOnDisk(root, file), after))) ||
      (!there && statOf(root, newFile(step)))
    )
      return;
    await createFiles(store, root, [{ path: spareFile(step), entry: before, permissions }]);
    offerMetadata(root, spareFile(step), metadataOf(root, file));
    fs.mkdirSync(onDisk(root, parentOf(file)), { recursive: true });
    return fs.renameSync(onDisk(root, spareFile(step)), onDisk(root, file));
  }

  const there = statOf(root, file);
  if (!blocked && !there) {
    fs.mkdirSync(onDisk(root, parentOf(file)), { recursive: true });
    return placeFile(root, oldFile(step), file);
  }
  if (!blocked && isSameFile(root, file, oldFile(step))) return remove(root, oldFile(step));

  // The user has saved there since. Their edit stays, without Gomi's where the two can be told apart.
  const written = after && !blocked ? await store.blob(after.id, MAX_TEXT_BYTES) : undefined;
  const merged = mergeText(
    written,
    readSmallFile(root, file, MAX_TEXT_BYTES),
    readSmallFile(root, oldFile(step), MAX_TEXT_BYTES),
  );
  if (merged?.clean) replaceFile(root, file, { temp: spareFile(step), bytes: merged.bytes, permissions });
  else rescue(place, step);
  remove(root, oldFile(step));
}

/** Keeps an old file that cannot have its place back. */
function rescue({ workspace: root, stateDir }: Place, step: Step): void {
  const dir = path.join(stateDir, 'rescued', path.posix.basename(step.temp).slice(1));
  const [from, to] = [onDisk(root, oldFile(step)), onDisk(dir, step.path)];
  fs.mkdirSync(onDisk(dir, parentOf(step.path)), { recursive: true });
  remove(dir, step.path);
  if (statOf(root, oldFile(step))?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
  else fs.copyFileSync(from, to);
  console.error(`${step.path} was saved while Gomi was writing it. The earlier version is in ${dir}.`);
}
