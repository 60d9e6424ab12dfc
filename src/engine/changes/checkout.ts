// Makes a slot's folder hold exactly one tree, whatever its last user did to it.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { breathe, childrenOf, CLOCK_TICK_MS, removeAll, stampOf, statOf, type Entry } from './disk.ts';
import { childOf, foldersAbove, foldersOf, onDisk } from './names.ts';
import { EMPTY_TREE, NO_CONVERSIONS, type Store } from './store.ts';
import type { Scan } from './scan.ts';

/** A folder of the pool. Agents see only `files`; the index that git checks it out with lies beside it. */
export interface Slot {
  dir: string;
  /** The tree that was last checked out. */
  scan: Scan;
  /** The stamps of the packs in the throwaway `.git`, which between them hold that tree. */
  packs: Map<string, string>;
}

export const filesOf = (slot: Slot): string => path.join(slot.dir, 'files');

const PACKS = '.git/objects/pack';
/** Each reuse adds a pack and its index. Past this many files, they are replaced by one. */
const MAX_PACK_FILES = 24;

/** Removes all that is not provably as it was checked out. Returns what is left of the checkout. */
export async function sweep(slot: Slot, spare: readonly string[] = []): Promise<Scan['files']> {
  const root = filesOf(slot);
  const folders = foldersOf([
    ...slot.scan.files.keys(),
    ...slot.packs.keys(),
    ...spare.map((folder) => `${folder}/`),
  ]).add('');
  const intact: Scan['files'] = new Map();
  const usualMode = fs.statSync(slot.dir).mode;
  let packs = 0;
  async function visit(file: string): Promise<void> {
    const stats = statOf(root, file);
    if (stats?.isDirectory() && folders.has(file)) {
      if (stats.mode !== usualMode) fs.chmodSync(onDisk(root, file), usualMode);
      for (const { name } of childrenOf(root, file)) await visit(childOf(file, name));
      return breathe();
    }
    const known = slot.scan.files.get(file);
    const stamp = known?.stamp ?? slot.packs.get(file);
    if (!stats || !stamp || stamp !== stampOf(stats)) await removeAll(root, file);
    else if (known) intact.set(file, known);
    else packs++;
  }
  await visit('');
  if (packs < slot.packs.size || packs > MAX_PACK_FILES) {
    await removeAll(root, '.git');
    slot.packs.clear();
  }
  return intact;
}

/** `addExtras` may add files of its own, which are settled along with the rest. */
export async function checkOut(
  store: Store,
  slot: Slot,
  tree: string,
  spare: readonly string[],
  addExtras: () => Promise<void>,
): Promise<void> {
  const root = filesOf(slot);
  const wanted = spare.length > 0 ? await store.entries(tree) : new Map<string, Entry>();
  const wantedFolders = foldersOf(wanted.keys());
  for (const folder of spare) {
    if (wantedFolders.has(folder) || [...foldersAbove(folder), folder].some((at) => wanted.has(at)))
      throw new Error(`${folder} must stay an empty folder, but the tree has files there.`);
  }
  const intact = await sweep(slot, spare);
  fs.mkdirSync(path.join(root, PACKS), { recursive: true });
  const index = path.join(slot.dir, 'index');
  const steps = [
    store.git(['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', tree], {
      env: { GIT_INDEX_FILE: index, GIT_WORK_TREE: root },
    }),
    writeThrowawayGit(store, slot, tree),
    store.entries(tree),
  ] as const;
  // No git may still be writing when a failure has the slot removed.
  await Promise.allSettled(steps);
  const [, , entries] = await Promise.all(steps);
  fs.copyFileSync(index, path.join(root, '.git', 'index'));
  await addExtras();

  await sleep(CLOCK_TICK_MS + 2);
  const stampAt = (file: string): string => {
    const stats = statOf(root, file);
    return stats ? stampOf(stats) : '';
  };
  const files: Scan['files'] = new Map();
  for (const [file, entry] of entries) {
    if (files.size % 256 === 0) await breathe();
    const kept = intact.get(file);
    files.set(file, kept?.id === entry.id && kept.mode === entry.mode ? kept : { ...entry, stamp: stampAt(file) });
  }
  slot.scan = { tree, files };
  slot.packs = new Map(childrenOf(root, PACKS).map(({ name }) => [`${PACKS}/${name}`, stampAt(`${PACKS}/${name}`)]));
}

const THROWAWAY_CONFIG = `[core]
repositoryformatversion = 0
bare = false
checkStat = minimal
[user]
name = Gomi
email = gomi@localhost
`;

/** A repository with the tree as its one commit. Its objects are copies: through a link, an agent could spoil the store's. */
async function writeThrowawayGit(store: Store, slot: Slot, tree: string): Promise<void> {
  const gitDir = path.join(filesOf(slot), '.git');
  const commit = (await store.git(['commit-tree', '-m', 'The start of this task', tree])).toString();
  const held = slot.packs.size > 0 ? slot.scan.tree : EMPTY_TREE;
  await store.git(['-c', 'core.fsync=none', 'pack-objects', '--revs', '-q', path.join(filesOf(slot), PACKS, 'pack')], {
    input: `${commit}^${held}\n`,
  });
  const files = {
    HEAD: 'ref: refs/heads/main\n',
    config: THROWAWAY_CONFIG,
    'refs/heads/main': commit,
    'info/attributes': NO_CONVERSIONS,
  };
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(gitDir, name)), { recursive: true });
    fs.writeFileSync(path.join(gitDir, name), content);
  }
}
