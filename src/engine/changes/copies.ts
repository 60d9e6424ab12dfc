// The pool of private copies. Resetting a warm one costs a fraction of a new checkout.
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../common/errors.ts';
import { checkOut, filesOf, sweep, type Slot } from './checkout.ts';
import { collect, type Collected } from './collect.ts';
import { removeAll, stampOf, statOf } from './disk.ts';
import { copyExtras } from './extras.ts';
import { repositoryAround } from './repository.ts';
import { loadScan, NO_SCAN, saveScan } from './scan.ts';
import type { Store } from './store.ts';
import type { Place } from './workspace.ts';

export interface Copy {
  dir: string;
  /** The copy as it is now. It may be called while the agent still works. */
  collect(): Promise<Collected>;
  /** Gives it back to the pool. End its processes first. Safe to call twice. */
  release(): Promise<void>;
}

export interface CopyOptions {
  /** Secret or ignored files, folders or patterns that the copy gets all the same. */
  copyFiles?: readonly string[];
}

export interface Pool {
  open(tree: string, options?: CopyOptions): Promise<Copy>;
  /** Removes what crashes and past users have left. Returns the trees that the copies rely on. Nothing may open meanwhile. */
  tidy(): Promise<string[]>;
}

const MAX_IDLE = 6;

export function openPool(store: Store, place: Place): Pool {
  const root = path.join(place.stateDir, 'copies');
  fs.mkdirSync(root, { recursive: true });
  const scanFile = (dir: string): string => path.join(dir, 'scan.json');
  const busy = new Set<Slot>();
  const idle: Slot[] = [];
  // Only a copy that was given back has a scan on the disk. Any other may still have had a process writing to it.
  const earlier = fs.readdirSync(root).map((name) => path.join(root, name));

  async function adopt(): Promise<Slot | undefined> {
    for (let dir = earlier.pop(); dir; dir = earlier.pop()) {
      const scan = await loadScan(store, scanFile(dir));
      if (scan) return { dir, scan, packs: new Map() };
    }
    return undefined;
  }
  function create(): Slot {
    const dir = path.join(root, crypto.randomUUID().slice(0, 8));
    fs.mkdirSync(dir);
    return { dir, scan: NO_SCAN, packs: new Map() };
  }
  // What cannot be removed now, such as a folder that is still mounted, is tried again at the next tidy.
  const discard = (dir: string): Promise<void> =>
    removeAll(dir, '').catch((error: unknown) => console.error(`Could not remove ${dir}: ${messageOf(error)}`));

  async function prepare(slot: Slot, tree: string, copyFiles: readonly string[]): Promise<Copy> {
    const dir = filesOf(slot);
    let copied: string[] = [];
    busy.add(slot);
    try {
      fs.rmSync(scanFile(slot.dir), { force: true });
      await checkOut(store, slot, tree, async () => void (copied = await copyExtras(place, dir, copyFiles)));
    } catch (error) {
      await discard(slot.dir);
      busy.delete(slot);
      throw error;
    }
    const stamps = copied.flatMap((file): [string, string][] => {
      const stats = statOf(dir, file);
      return stats ? [[file, stampOf(stats)]] : [];
    });
    const contents = { dir, start: slot.scan, extras: new Map(stamps) };
    const collecting = new Set<Promise<unknown>>();
    let released: Promise<void> | undefined;
    return {
      dir,
      async collect() {
        if (released) throw new Error('This copy has been given back, so its files are gone.');
        const result = repositoryAround(place.workspace).then(({ rules }) => collect(store, { ...contents, rules }));
        collecting.add(result);
        return result.finally(() => collecting.delete(result));
      },
      release: () => (released ??= Promise.allSettled(collecting).then(() => giveBack(slot, copied.length > 0))),
    };
  }

  async function giveBack(slot: Slot, holdsSecrets: boolean): Promise<void> {
    try {
      if (holdsSecrets) await sweep(slot);
      if (idle.length + earlier.length < MAX_IDLE) {
        saveScan(scanFile(slot.dir), slot.scan);
        idle.push(slot);
      } else await discard(slot.dir);
    } catch {
      await discard(slot.dir);
    }
    busy.delete(slot);
  }

  return {
    async open(tree, { copyFiles = [] } = {}) {
      const warm = idle.pop() ?? (await adopt());
      // A copy that its last user has made impossible to reset is replaced.
      const copy = warm && (await prepare(warm, tree, copyFiles).catch(() => undefined));
      return copy ?? prepare(create(), tree, copyFiles);
    },
    async tidy() {
      for (let slot = await adopt(); slot; slot = await adopt()) idle.push(slot);
      idle.splice(MAX_IDLE);
      for (const slot of idle.slice()) await sweep(slot).catch(() => idle.splice(idle.indexOf(slot), 1));
      const slots = [...busy, ...idle];
      for (const dir of fs.readdirSync(root).map((name) => path.join(root, name))) {
        if (!slots.some((slot) => slot.dir === dir)) await discard(dir);
      }
      return slots.map((slot) => slot.scan.tree);
    },
  };
}
