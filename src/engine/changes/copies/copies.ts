// The pool of private copies. Resetting a warm one costs a fraction of a new checkout.
import fs from 'node:fs';
import path from 'node:path';
import PQueue from 'p-queue';
import { messageOf } from '../../../common/text/errors.ts';
import { removeAll, stampAt } from '../../files/disk.ts';
import { loadScan, NO_SCAN, saveScan } from '../store/scan.ts';
import type { Store } from '../store/store.ts';
import type { Place, Workspace } from '../workspace.ts';
import { checkOut, filesOf, sweep, type Slot } from './checkout.ts';
import { collect, type Collected, type CopyContents } from './collect.ts';
import { copyExtras } from './extras.ts';

export interface Copy {
  dir: string;
  /** The copy as it is now. With `last`, nothing will write to it before a reset, which then has less to look at. */
  collect(options?: { last?: boolean }): Promise<Collected>;
  /** Makes the same folder hold `tree` as a new copy would. If this throws, the copy can only be released. */
  reset(tree: string, options?: ResetOptions): Promise<void>;
  /** Gives it back to the pool. End its processes first. Safe to call twice. */
  release(): Promise<void>;
}

export interface CopyOptions {
  /** Secret or ignored files, folders or patterns that the copy gets all the same. */
  copyFiles?: readonly string[];
}

export interface ResetOptions extends CopyOptions {
  /** Empty folders that must stay the very folders that they are, because something is mounted on them. */
  spare?: readonly string[];
}

type Contents = Omit<CopyContents, 'rules'>;

export interface Pool {
  open(tree: string, options?: CopyOptions): Promise<Copy>;
  /** Removes what crashes and past users have left. Returns the trees that the copies rely on. Nothing may open meanwhile. */
  tidy(): Promise<string[]>;
}

export const COPIES = 'copies';
const MAX_IDLE = 6;

/** What cannot be removed now, such as a folder that is still mounted, is tried again at the next tidy. */
const discard = (dir: string): Promise<void> =>
  removeAll(dir, '').catch((error: unknown) => console.error(`Could not remove ${dir}: ${messageOf(error)}`));

export function openPool(store: Store, place: Place, workspace: Workspace): Pool {
  const root = path.join(place.stateDir, COPIES);
  fs.mkdirSync(root, { recursive: true });
  const scanFile = (dir: string): string => path.join(dir, 'scan.json');
  const busy = new Set<Slot>();
  const idle: Slot[] = [];
  // Only a copy that was given back has a scan on the disk. Any other may still have had a process writing to it.
  const found = fs.readdirSync(root).map((name) => path.join(root, name));
  const earlier = found.filter((dir) => fs.existsSync(scanFile(dir)));
  const abandoned = Promise.all(found.filter((dir) => !earlier.includes(dir)).map(discard));

  async function adopt(): Promise<Slot | undefined> {
    for (let dir = earlier.pop(); dir; dir = earlier.pop()) {
      const scan = await loadScan(store, scanFile(dir));
      if (scan) return { dir, scan, packs: new Map(), packed: [] };
      await discard(dir);
    }
    return undefined;
  }
  function create(): Slot {
    const dir = path.join(root, crypto.randomUUID().slice(0, 8));
    fs.mkdirSync(dir);
    return { dir, scan: NO_SCAN, packs: new Map(), packed: [] };
  }

  async function fill(slot: Slot, tree: string, { copyFiles = [], spare = [] }: ResetOptions): Promise<Contents> {
    const dir = filesOf(slot);
    const copied = await checkOut(store, slot, tree, spare, () => copyExtras(place, dir, copyFiles));
    return { dir, start: slot.scan, extras: new Map(copied.map((file) => [file, stampAt(dir, file)])) };
  }

  async function prepare(slot: Slot, tree: string, options: CopyOptions): Promise<Copy> {
    /** Undefined once a reset has failed half way. */
    let contents: Contents | undefined;
    busy.add(slot);
    try {
      fs.rmSync(scanFile(slot.dir), { force: true });
      contents = await fill(slot, tree, options);
    } catch (error) {
      await giveBack(slot, undefined);
      throw error;
    }
    const turn = new PQueue({ concurrency: 1 });
    let released: Promise<void> | undefined;
    const inTurn = async <T>(work: (held: Contents) => Promise<T>): Promise<T> => {
      if (released) throw new Error('This copy has been given back, so its files are gone.');
      return turn.add(() => {
        if (!contents) throw new Error('This copy could not be reset, so it can only be given back.');
        return work(contents);
      });
    };
    return {
      dir: filesOf(slot),
      collect: ({ last = false } = {}) =>
        inTurn(async (held) => {
          const { unchanged, ...collected } = await collect(store, { ...held, rules: await workspace.outerRules() });
          slot.unchanged = last ? unchanged : undefined;
          return collected;
        }),
      reset: (next, resetOptions = {}) =>
        inTurn(async () => {
          contents = undefined;
          contents = await fill(slot, next, resetOptions);
        }),
      release: () => (released ??= turn.add(() => giveBack(slot, contents))),
    };
  }

  async function giveBack(slot: Slot, contents: Contents | undefined): Promise<void> {
    slot.unchanged = undefined;
    try {
      if (contents?.extras.size) await sweep(slot);
      if (contents && idle.length + earlier.length < MAX_IDLE) {
        saveScan(scanFile(slot.dir), slot.scan);
        idle.push(slot);
      } else await discard(slot.dir);
    } catch {
      await discard(slot.dir);
    }
    busy.delete(slot);
  }

  return {
    async open(tree, options = {}) {
      const warm = idle.pop() ?? (await adopt());
      // A copy that its last user has made impossible to reset is replaced.
      const copy = warm && (await prepare(warm, tree, options).catch(() => undefined));
      return copy ?? prepare(create(), tree, options);
    },
    async tidy() {
      await abandoned;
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
