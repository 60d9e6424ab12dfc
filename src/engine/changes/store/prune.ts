// Reclaims space in the store. Only this process deletes: a git that outlived a killed engine could otherwise delete
// what the next engine has just written.
import fs from 'node:fs';
import path from 'node:path';
import { removeAll, sizeOf } from '../../files/disk.ts';
import type { Git } from '../../files/git.ts';

const PACKS = 'objects/pack';
/** Pruning copies all that is kept, so it waits until the store has grown by this much, or for a day. */
const GROWTH = 1.25;
const DAY_MS = 86_400_000;

/** Deletes all that these trees do not hold. Nothing else may write meanwhile. */
export async function pruneStore(dir: string, git: Git, trees: readonly string[]): Promise<void> {
  const namesIn = (folder: string): string[] => fs.readdirSync(path.join(dir, folder));
  // What a killed git leaves: half-written packs and crash reports.
  for (const folder of ['', 'tmp', 'objects', PACKS]) {
    for (const name of namesIn(folder)) {
      if (folder === 'tmp' || /^(\.?tmp[_-]|fast_import_crash)/.test(name))
        await removeAll(path.join(dir, folder), name);
    }
  }
  const last = namesIn(PACKS).find((name) => /^kept-.*\.pack$/.test(name));
  const kept = last && fs.statSync(path.join(dir, PACKS, last));
  const isRecent = kept && Date.now() - kept.mtimeMs < DAY_MS;
  if (isRecent && (await sizeOf(dir, 'objects')) < kept.size * GROWTH) return;

  const input = trees.map((tree) => `${tree}\n`).join('');
  const pack = await git(['pack-objects', '--revs', '-q', path.join(dir, PACKS, 'kept')], { input });
  const id = pack.toString().trim();
  // Indexes first, because git takes a pack without one for no pack.
  for (const name of namesIn(PACKS).sort((a, b) => Number(b.endsWith('.idx')) - Number(a.endsWith('.idx')))) {
    if (!name.startsWith(`kept-${id}.`)) await removeAll(path.join(dir, PACKS), name);
  }
  for (const name of namesIn('objects')) if (name !== 'pack') await removeAll(path.join(dir, 'objects'), name);
}
