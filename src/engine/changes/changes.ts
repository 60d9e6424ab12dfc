// The engine's one way to the workspace's files: snapshots, private copies, merges and storage. See docs/changes.md.
import path from 'node:path';
import PQueue from 'p-queue';
import type { FileChange, Proposal, UnsavedBuffer, Warning } from '../../common/run/changes.ts';
import type { Editor } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import { MAX_TEXT_BYTES } from '../../merge/text-limits.ts';
import { isDiskFull, removeAll, type Entry } from '../files/disk.ts';
import { COPIES, openPool, type Copy, type CopyOptions } from './copies/copies.ts';
import { isListed } from './copies/extras.ts';
import { hasBufferEdits, takeBackBufferEdits } from './landing/buffer-edits.ts';
import { linkWarnings } from './landing/hard-links.ts';
import { readJournal, type Purpose } from './landing/journal.ts';
import { forgetKeepsakes } from './landing/keepsakes.ts';
import { planLanding, type Landing, type Move } from './landing/landing.ts';
import { settleJournal } from './landing/recover.ts';
import { NOTHING_WRITTEN, writeLanding, type WriteOptions } from './landing/write.ts';
import { mergeTrees, type Merged } from './merge.ts';
import { diffTrees, patchTrees, type PatchOptions } from './store/diff.ts';
import { openStore, type Edits } from './store/store.ts';
import { openWorkspace, SCAN_FILE, type Place } from './workspace.ts';

export interface Changes {
  /** The editor's unsaved buffers, once the edits of any write that was interrupted have been taken out of them. */
  unsaved(editor: Editor): Promise<UnsavedBuffer[]>;
  /** The tree of what the user sees now. */
  snapshot(buffers: readonly UnsavedBuffer[]): Promise<string>;
  /** The paths that a snapshot would hold. */
  files(): Promise<string[]>;
  /** The top-most ignored folders that exist. */
  ignoredFolders(): Promise<string[]>;
  /** The secret files that copies lack, given those that the user has listed. */
  withheldFiles(copyFiles: readonly string[]): Promise<string[]>;
  openCopy(tree: string, options?: CopyOptions): Promise<Copy>;
  merge(base: string, ours: string, theirs: string): Promise<Merged>;
  diff(from: string, to: string): Promise<FileChange[]>;
  patch(from: string, to: string, options?: PatchOptions): Promise<Buffer>;
  read(tree: string, path: string): Promise<Buffer | undefined>;
  /** For a diff: empty if the file is not there, and undefined if it is too large to be taken as text. */
  readText(tree: string, path: string): Promise<Buffer | undefined>;
  entry(tree: string, path: string): Promise<Entry | undefined>;
  entries(tree: string): Promise<ReadonlyMap<string, Entry>>;
  edit(tree: string, edits: Edits): Promise<string>;
  /** What a move would do to the workspace as it is now. */
  preview(move: Move, buffers: readonly UnsavedBuffer[]): Promise<Landing>;
  /** What the reviewer should know of the hard links of the files that a proposal changes. */
  linkWarnings(proposal: Pick<Proposal, 'base' | 'tree' | 'files'>): Promise<Warning[]>;
  /** Writes a landing that has no conflicts, all or nothing. Throws an Interference if it is out of date. */
  write(landing: Landing, options: WriteOptions): Promise<void>;
  /** Settles a write that was interrupted. Call it before the first write: `isLogged` judges those too. */
  recover(isLogged: (purpose: Purpose) => boolean): Promise<void>;
  /** Reclaims all but these trees and those in recent use. Other work waits for it, so call it when there is none. */
  prune(keep: Iterable<string>): Promise<void>;
}

/** A tree that has been handed out may not be in the event log yet, so pruning spares it for this long. */
const RECENT_MS = 2 * 3_600_000;

const none = (): string[] => [];
const one = (tree: string): string[] => [tree];

const storeIn = (stateDir: string): string => path.join(stateDir, 'store.git');

/** For a workspace that has no engine: removes its copies, and all but these trees. */
export async function shelve(stateDir: string, keep: Iterable<string>): Promise<void> {
  if (readJournal(stateDir)) return;
  await removeAll(stateDir, SCAN_FILE);
  await removeAll(stateDir, COPIES);
  await openStore(storeIn(stateDir)).keepOnly(keep);
}

export async function openChanges(place: Place): Promise<Changes> {
  const store = openStore(storeIn(place.stateDir));
  const workspace = openWorkspace(store, place);
  const pool = openPool(store, place, workspace);
  const workspaceTurn = new PQueue({ concurrency: 1 });

  const recent = new Map<string, number>();
  const working = new Set<Promise<unknown>>();
  let pruning: Promise<unknown> = Promise.resolve();
  /** Runs work that writes to the store, never during a prune, and spares the trees that it gives. */
  function writing<T>(work: () => Promise<T>, trees: (result: T) => string[]): Promise<T> {
    const result = pruning.then(work).then(
      (value) => {
        for (const tree of trees(value)) recent.set(tree, Date.now());
        return value;
      },
      (error: unknown) => {
        if (!isDiskFull(error) || messageOf(error).startsWith(NOTHING_WRITTEN)) throw error;
        throw new Error(`The disk that holds ${place.home} is full. Free some space and try again.`, { cause: error });
      },
    );
    working.add(result);
    return result.finally(() => working.delete(result));
  }

  let isLogged: ((purpose: Purpose) => boolean) | undefined;
  const settle = async (): Promise<void> => isLogged && settleJournal(store, place, isLogged);
  // A journal that cannot be settled now stays, and whatever next needs the workspace tries again and reports why not.
  const trySettle = (): Promise<void> => settle().catch(console.error);
  const takeBack = (editor: Editor): Promise<UnsavedBuffer[]> =>
    isLogged ? takeBackBufferEdits(place, editor, isLogged) : editor.buffers();
  /** Runs work on the workspace alone, so that it never sees half of a write. */
  const inTurn = <T>(work: () => Promise<T>, trees: (result: T) => string[]): Promise<T> =>
    writing(() => workspaceTurn.add(() => settle().then(work)), trees);

  return {
    unsaved: (editor) => (hasBufferEdits(place.stateDir) ? inTurn(() => takeBack(editor), none) : editor.buffers()),
    snapshot: (buffers) => inTurn(async () => (await workspace.snapshot(buffers)).tree, one),
    preview: (move, buffers) =>
      inTurn(
        async () => {
          // A file that the move changes is seen even if it has become ignored since.
          const touched = (await store.deltas(move.from, move.to, { renames: false })).filter(({ before }) => before);
          const snapshot = await workspace.snapshot(
            buffers,
            touched.map((delta) => delta.path),
          );
          return planLanding(store, place, snapshot, move);
        },
        ({ current, tree }) => [current, tree],
      ),
    linkWarnings: (proposal) => linkWarnings(store, place.workspace, proposal),
    write: (landing, options) =>
      inTurn(async () => {
        try {
          await writeLanding(store, place, landing, options);
        } finally {
          await trySettle();
          if (hasBufferEdits(place.stateDir)) await takeBack(options.editor).catch(console.error);
          const { runId } = options;
          const canBeUndone = isLogged?.({ runId, action: 'apply' }) && !isLogged({ runId, action: 'undo' });
          if (!canBeUndone) await forgetKeepsakes(place.stateDir, runId).catch(console.error);
        }
      }, none),
    recover(judge) {
      isLogged = judge;
      return writing(() => workspaceTurn.add(trySettle), none);
    },
    files: async () => (await workspace.list()).files,
    async ignoredFolders() {
      const { leftOut } = await workspace.lastListing();
      return leftOut.filter(({ folder, reason }) => folder && reason === 'ignored').map((folder) => folder.path);
    },
    async withheldFiles(copyFiles) {
      const { leftOut } = await workspace.lastListing();
      return leftOut.flatMap(({ path: file, reason }) =>
        reason === 'secret' && !isListed(file, copyFiles) ? [file] : [],
      );
    },
    async openCopy(tree, options) {
      const copy = await writing(
        () => pool.open(tree, options),
        () => [tree],
      );
      return {
        ...copy,
        reset: (next, resetOptions) =>
          writing(
            () => copy.reset(next, resetOptions),
            () => [next],
          ),
        collect: (collectOptions) =>
          writing(
            () => copy.collect(collectOptions),
            (collected) => [tree, collected.tree],
          ),
      };
    },
    merge: (base, ours, theirs) =>
      writing(
        () => mergeTrees(store, base, ours, theirs),
        ({ tree }) => [tree],
      ),
    diff: (from, to) => diffTrees(store, from, to),
    patch: (from, to, options) => writing(() => patchTrees(store, from, to, options), none),
    read: (tree, file) => store.read(tree, file),
    async readText(tree, file) {
      const entry = await store.entry(tree, file);
      return entry ? store.blob(entry.id, MAX_TEXT_BYTES) : Buffer.alloc(0);
    },
    entry: (tree, file) => store.entry(tree, file),
    entries: (tree) => store.entries(tree),
    edit: (tree, edits) => writing(() => store.edit(tree, edits), one),
    prune(keep) {
      const kept = [...keep];
      const done = Promise.allSettled([pruning, ...working]).then(async () => {
        // An interrupted apply may need any file of the store.
        if (readJournal(place.stateDir)) return;
        for (const [tree, at] of recent) if (Date.now() - at > RECENT_MS) recent.delete(tree);
        await store.keepOnly([...kept, ...recent.keys(), ...(await pool.tidy()), await workspace.lastTree()]);
      });
      pruning = done.catch(() => undefined);
      return done;
    },
  };
}
