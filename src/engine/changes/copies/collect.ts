// What an agent has made of its copy.
import PQueue from 'p-queue';
import type { LeftOut, Warning } from '../../../common/run/changes.ts';
import { MAX_TEXT_BYTES } from '../../../merge/text-limits.ts';
import { childrenOf, EXECUTABLE, FILE, isGone, isUnreadable, LINK, stampOf, statOf } from '../../files/disk.ts';
import type { Rules } from '../../files/ignore-rules.ts';
import { listFolder } from '../../files/listing.ts';
import { byPath, childOf, foldersAbove } from '../../files/names.ts';
import { scan, survey, type Scan } from '../store/scan.ts';
import type { Edits, Store } from '../store/store.ts';
import type { Delta } from '../store/trees.ts';
import { mend } from './damage.ts';

export interface Collected {
  tree: string;
  leftOut: LeftOut[];
  warnings: Warning[];
}

export interface CopyContents {
  dir: string;
  /** The copy as it was handed out. */
  start: Scan;
  /** The stamps of the files that the user has had copied in besides. */
  extras: ReadonlyMap<string, string>;
  rules: Rules;
}

const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

const TOOL_CACHE =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.nyc_output|\.eslintcache|\.coverage|[^/]+\.(pyc|tsbuildinfo))$/;

/** Running the tests leaves these behind. Naming them in every review would bury what an agent did mean to write. */
const isToolCache = ({ path, reason }: LeftOut): boolean => reason === 'ignored' && TOOL_CACHE.test(path);

export async function collect(
  store: Store,
  { dir, start, extras, rules }: CopyContents,
): Promise<Collected & { unchanged: Set<string> }> {
  const listing = await listFolder(dir, { tracked: start.files.keys(), rules });
  // An extra stays out even if the agent has removed the rule that ignored it.
  const found = await survey(
    dir,
    listing.files.filter((path) => !extras.has(path)),
    start,
  );
  const unchanged = new Set(found.unchanged.keys());
  const scanned = await scan(store, dir, found, start);
  const leftOut = [
    ...listing.leftOut.map(({ path, reason }) => ({ path, reason })),
    ...listing.files.filter((path) => extras.has(path)).map((path): LeftOut => ({ path, reason: 'ignored' })),
    ...[...found.tooLarge.keys()].map((path): LeftOut => ({ path, reason: 'too-large' })),
    ...found.unreadable.map((path): LeftOut => ({ path, reason: 'unsupported' })),
  ];

  const edits: Edits = new Map();
  const warnings: Warning[] = [];
  // A file that is there but cannot be taken has not been deleted.
  const untaken = new Set(leftOut.filter(({ reason }) => reason !== 'ignored').map(({ path }) => path));
  for (const [path, entry] of untaken.size > 0 ? start.files : []) {
    if (!scanned.files.has(path) && [...foldersAbove(path), path].some((at) => untaken.has(at))) edits.set(path, entry);
  }
  const deltas = await store.deltas(start.tree, scanned.tree);
  // Several at a time, so that git's answers overlap.
  await new PQueue({ concurrency: 8 }).addAll(deltas.map((delta) => () => mendFile(store, delta, edits, warnings)));
  return {
    tree: await store.edit(scanned.tree, edits),
    leftOut: leftOut.filter((file) => !isToolCache(file) && holdsWork(dir, file.path, extras)).sort(byPath),
    warnings: warnings.sort(byPath),
    unchanged,
  };
}

/** Adds to `edits` what takes back a tool's damage to one file, and to `warnings` what the reviewer must know of it. */
async function mendFile(
  store: Store,
  { path, before, after }: Delta,
  edits: Edits,
  warnings: Warning[],
): Promise<void> {
  // Git for Windows checks a link out as a file that holds its target.
  if (before?.mode === LINK && before.id === after?.id) edits.set(path, before);
  if (!before || !after || before.id === after.id) return;
  const note = (text: string): void => void warnings.push({ path, message: `${path} ${text}.` });
  if (before.mode === LINK || after.mode === LINK) {
    if (after.mode !== LINK) note('was a link and is now a file of its own');
    return;
  }
  let { mode } = after;
  if (before.mode === EXECUTABLE && mode === FILE) {
    mode = EXECUTABLE;
    edits.set(path, { mode, id: after.id });
    note("lost its permission to run in the agent's edit; Gomi restored that");
  }
  const [old, written] = await Promise.all([before, after].map(({ id }) => store.blob(id, MAX_TEXT_BYTES)));
  if (isPointer(written) && !isPointer(old)) {
    edits.set(path, before);
    note('was replaced by a Git LFS pointer; Gomi kept the real file');
  } else if (old && written) {
    const { bytes, notes } = mend(old, written);
    if (!bytes.equals(written)) edits.set(path, { mode, bytes });
    notes.forEach(note);
  }
}

const isPointer = (bytes?: Buffer): boolean => bytes?.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER;

/** False for an extra that is as it was copied, and for folders with nothing else in them, such as mount points. */
function holdsWork(dir: string, path: string, extras: CopyContents['extras']): boolean {
  try {
    const stats = statOf(dir, path);
    if (!stats?.isDirectory()) return stats !== undefined && extras.get(path) !== stampOf(stats);
    return childrenOf(dir, path).some(({ name }) => holdsWork(dir, childOf(path, name), extras));
  } catch (error) {
    if (isGone(error) || isUnreadable(error)) return !isGone(error);
    throw error;
  }
}
