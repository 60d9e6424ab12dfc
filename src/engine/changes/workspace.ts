// The workspace as the user sees it. Nothing here writes to it.
import fs from 'node:fs';
import path from 'node:path';
import type { UnsavedBuffer } from '../../common/run/changes.ts';
import { isSecretFile } from '../../privacy/secret-files.ts';
import { FILE, isGone, LINK, statOf } from '../files/disk.ts';
import { ignores, type Rules } from '../files/ignore-rules.ts';
import { formatSize, MAX_FILE_BYTES, nameLargest } from '../files/limits.ts';
import { isCurrent, listFolder, type Listing } from '../files/listing.ts';
import { childOf, isInnerPath, onDisk, parentOf } from '../files/names.ts';
import { readRepository, repositoryAround } from '../files/repository.ts';
import { loadScan, NO_SCAN, saveScan, scan, survey, type Scan } from './store/scan.ts';
import type { Edits, Store } from './store/store.ts';

export interface Place {
  /** Real paths, all three. */
  workspace: string;
  stateDir: string;
  home: string;
}

export interface Snapshot {
  tree: string;
  /** The unsaved buffers that it holds, by the path of the file itself where one was opened through a link. */
  buffers: Map<string, UnsavedBuffer>;
  /** Tracked files that a sparse checkout leaves out. */
  sparse: Set<string>;
}

export interface Workspace {
  list(tracked?: Iterable<string>): Promise<Listing & Pick<Snapshot, 'sparse'>>;
  /** The last listing, if no file has come or gone since. It may miss a newer ignore rule. */
  lastListing(): Promise<Listing>;
  /** The ignore rules from outside the folder's own files, as of the last listing. */
  outerRules(): Promise<Rules>;
  /** `tracked` files count even if they have since become ignored. One at a time. */
  snapshot(buffers: readonly UnsavedBuffer[], tracked?: Iterable<string>): Promise<Snapshot>;
  /** The tree that the next snapshot builds on. */
  lastTree(): Promise<string>;
}

export const SCAN_FILE = 'snapshot.json';

/** GOMI_HOME's path from the workspace. It starts with `..` if it lies outside. */
export const homeInWorkspace = ({ workspace, home }: Place): string => relativePath(workspace, home);

const relativePath = (from: string, to: string): string => path.relative(from, to).replaceAll(path.sep, '/');

export function openWorkspace(store: Store, place: Place): Workspace {
  const root = place.workspace;
  const scanFile = path.join(place.stateDir, SCAN_FILE);
  let last: Scan | undefined;
  let listed: { listing: Listing; rules: Rules } | undefined;
  const lastScan = async (): Promise<Scan> => (last ??= (await loadScan(store, scanFile)) ?? NO_SCAN);

  const list: Workspace['list'] = async (also = []) => {
    const hidden = homeInWorkspace(place);
    if (!hidden) throw new Error(`${root} is Gomi's own folder. Open a project's folder, or move GOMI_HOME.`);
    const { tracked, rules, sparse: sparseFiles } = await repositoryAround(root);
    const sparse = new Set(sparseFiles);
    const listing = await listFolder(root, {
      tracked: [...tracked, ...also],
      rules,
      hidden,
      async nested(folder) {
        // No program can be started in a folder whose name is not text.
        const repository = folder.isWellFormed() ? await readRepository(path.join(root, folder)) : undefined;
        for (const file of repository?.sparse ?? []) sparse.add(childOf(folder, file));
        return repository;
      },
    });
    listed = { listing, rules };
    return { ...listing, sparse };
  };

  return {
    list,
    lastListing: async () => (listed && isCurrent(root, listed.listing) ? listed.listing : list()),
    outerRules: async () => (listed ?? (await repositoryAround(root))).rules,
    lastTree: async () => (await lastScan()).tree,
    async snapshot(unsaved, tracked) {
      const [listing, before] = await Promise.all([list(tracked), lastScan()]);
      const found = await survey(root, listing.files, before);
      if (found.tooLarge.size > 0) {
        throw new Error(
          `Gomi copies files of up to ${formatSize(MAX_FILE_BYTES)}, and these are larger: ${nameLargest(found.tooLarge, formatSize)}. Have git ignore them, or move them out of the folder.`,
        );
      }
      const now = await scan(store, root, found, before);
      last = now;
      if (found.changed.length > 0 || now.tree !== before.tree) saveScan(scanFile, now);

      const buffers: Snapshot['buffers'] = new Map();
      const edits: Edits = new Map();
      for (const buffer of unsaved) {
        const file = realPathIn(root, buffer.path);
        const mode = now.files.get(file)?.mode ?? (wouldBeListed(root, listing, file) ? FILE : undefined);
        if (!mode || mode === LINK) continue;
        buffers.set(file, buffer);
        if (!buffer.opaque) edits.set(file, { mode, bytes: Buffer.from(buffer.base64, 'base64') });
      }
      return { tree: await store.edit(now.tree, edits), buffers, sparse: listing.sparse };
    },
  };
}

function realPathIn(root: string, file: string): string {
  try {
    return relativePath(root, fs.realpathSync.native(onDisk(root, file)));
  } catch (error) {
    if (isGone(error)) return file;
    throw error;
  }
}

/** For a buffer whose file has been deleted, or never saved. */
function wouldBeListed(root: string, listing: Listing, file: string): boolean {
  const rules = listing.rules.get(parentOf(file));
  if (!rules || !isInnerPath(file) || isSecretFile(file) || statOf(root, file)) return false;
  return !ignores(rules, path.posix.basename(file), false);
}
