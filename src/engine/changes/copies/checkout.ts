// Makes a slot's folder hold exactly one tree, whatever its last user did to it.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { breathe, childrenOf, CLOCK_TICK_MS, removeAll, stampAt, statOf } from '../../files/disk.ts';
import { childOf, foldersAbove, foldersOf, onDisk } from '../../files/names.ts';
import { idOf, looseFile, type GitObject } from '../store/objects.ts';
import type { Scan } from '../store/scan.ts';
import { NO_CONVERSIONS, type Store } from '../store/store.ts';
import { EMPTY_TREE } from '../store/trees.ts';

/** A folder of the pool. Agents see only `files`; the index that git checks it out with lies beside it. */
export interface Slot {
  dir: string;
  /** The tree that was last checked out. */
  scan: Scan;
  /** The stamps of the packs in the throwaway `.git`, and the trees that they hold between them. */
  packs: Map<string, string>;
  packed: string[];
  /** Files that are known to be as they were checked out, until the next sweep. */
  unchanged?: ReadonlySet<string>;
}

export const filesOf = (slot: Slot): string => path.join(slot.dir, 'files');

const PACKS = '.git/objects/pack';
/** Each new tree adds a pack and its index. Past this many files, they are replaced by one. */
const MAX_PACK_FILES = 24;

/** Removes all that is not provably as it was checked out. Returns the files that the checkout then lacks. */
export async function sweep(slot: Slot, spare: readonly string[] = []): Promise<string[]> {
  const root = filesOf(slot);
  const { files } = slot.scan;
  const { unchanged } = slot;
  slot.unchanged = undefined;
  const folders = foldersOf([...files.keys(), ...slot.packs.keys(), ...spare.map((folder) => `${folder}/`)]).add('');
  const intact = new Set<string>();
  const usualMode = fs.statSync(slot.dir).mode;
  async function visit(folder: string): Promise<void> {
    const stats = statOf(root, folder);
    if (!stats?.isDirectory() || !folders.has(folder)) return removeAll(root, folder);
    if (stats.mode !== usualMode) fs.chmodSync(onDisk(root, folder), usualMode);
    for (const { name } of childrenOf(root, folder)) {
      const file = childOf(folder, name);
      const stamp = files.get(file)?.stamp ?? slot.packs.get(file);
      if (unchanged?.has(file) || (stamp && stamp === stampAt(root, file))) intact.add(file);
      else await visit(file);
    }
    await breathe();
  }
  await visit('');
  if (slot.packs.size > MAX_PACK_FILES || slot.packs.keys().some((pack) => !intact.has(pack))) {
    await removeAll(root, '.git');
    slot.packs.clear();
    slot.packed = [];
  }
  return [...files.keys()].filter((file) => !intact.has(file));
}

/** `addExtras` may add files of its own, which are settled along with the rest. Returns their paths. */
export async function checkOut(
  store: Store,
  slot: Slot,
  tree: string,
  spare: readonly string[],
  addExtras: () => Promise<string[]>,
): Promise<string[]> {
  const root = filesOf(slot);
  for (const folder of spare) {
    for (const at of [...foldersAbove(folder), folder, `${folder}/`])
      if (await store.entry(tree, at)) throw new Error(`${folder} must stay an empty folder, but the tree has ${at}.`);
  }
  const lacking = await sweep(slot, spare);
  fs.mkdirSync(path.join(root, PACKS), { recursive: true });
  const index = path.join(slot.dir, 'index');
  const isWhole = tree === slot.scan.tree && lacking.length === 0 && slot.packed.includes(tree);
  const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: root };
  const steps = [
    filesAfter(store, slot.scan, tree),
    isWhole ? Promise.resolve() : store.git(['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', tree], { env }),
    writeThrowawayGit(store, slot, tree),
  ] as const;
  // No git may still be writing when a failure has the slot removed.
  await Promise.allSettled(steps);
  const [{ files, written }] = await Promise.all(steps);
  const extras = await addExtras();

  // Until the clock has ticked, an agent's write could get the same stamp.
  const settled = sleep(isWhole && extras.length === 0 ? 0 : CLOCK_TICK_MS + 2);
  fs.copyFileSync(index, path.join(root, '.git', 'index'));
  await settled;
  for (const [count, file] of [...written, ...lacking].entries()) {
    if (count % 256 === 0) await breathe();
    const entry = files.get(file);
    if (entry) files.set(file, { mode: entry.mode, id: entry.id, stamp: stampAt(root, file) });
  }
  slot.scan = { tree, files };
  const packs = childrenOf(root, PACKS).map(({ name }) => `${PACKS}/${name}`);
  slot.packs = new Map(packs.map((pack) => [pack, stampAt(root, pack)]));
  return extras;
}

/** The files of `tree`, of which those that differ from the last checkout have no stamp yet. */
async function filesAfter(
  store: Store,
  last: Scan,
  tree: string,
): Promise<{ files: Scan['files']; written: string[] }> {
  // One listing by git is quicker than reading every folder.
  const changed =
    last.tree === EMPTY_TREE
      ? [...(await store.entries(tree))]
      : (await store.deltas(last.tree, tree, { renames: false })).map(
          ({ path: file, after }) => [file, after] as const,
        );
  const files = new Map(last.files);
  for (const [file, entry] of changed) {
    if (entry) files.set(file, { ...entry, stamp: '' });
    else files.delete(file);
  }
  return { files, written: changed.map(([file]) => file) };
}

const THROWAWAY_CONFIG = `[core]
repositoryformatversion = 0
bare = false
longpaths = true
checkStat = minimal
[user]
name = Gomi
email = gomi@localhost
`;

/** A repository with the tree as its one commit. Its objects are copies: through a link, an agent could spoil the store's. */
async function writeThrowawayGit(store: Store, slot: Slot, tree: string): Promise<void> {
  const gitDir = path.join(filesOf(slot), '.git');
  if (!slot.packed.includes(tree)) {
    const input = [tree, ...slot.packed.slice(-1).map((held) => `^${held}`), ''].join('\n');
    const prefix = path.join(filesOf(slot), PACKS, 'pack');
    await store.git(['-c', 'core.fsync=none', 'pack-objects', '--revs', '-q', prefix], { input });
  }
  slot.packed = [...slot.packed.filter((held) => held !== tree), tree];
  const signature = `Gomi <gomi@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const text = `tree ${tree}\nauthor ${signature}\ncommitter ${signature}\n\nThe start of this task\n`;
  const commit: GitObject = { type: 'commit', bytes: Buffer.from(text) };
  const files = {
    ...Object.fromEntries([looseFile(commit)]),
    HEAD: 'ref: refs/heads/main\n',
    config: THROWAWAY_CONFIG,
    'refs/heads/main': `${idOf(commit)}\n`,
    'info/attributes': NO_CONVERSIONS,
  };
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(gitDir, name)), { recursive: true });
    fs.writeFileSync(path.join(gitDir, name), content);
  }
}
