// The three-way merge of trees. It follows renames, and never drops either side's bytes without reporting a conflict.
import type { Conflict } from '../../common/run/changes.ts';
import { MAX_TEXT_BYTES } from '../../merge/text-limits.ts';
import { LINK, sameContent, sameEntry, type Entry } from '../files/disk.ts';
import { foldersOf } from '../files/names.ts';
import type { Edits, Store } from './store/store.ts';
import { EMPTY_TREE } from './store/trees.ts';
import { mergeText } from '../../merge/merge-text.ts';

export interface Merged {
  /** Where text conflicts, it holds markers. Where anything else does, it holds both, theirs as `NAME~theirs`. */
  tree: string;
  conflicts: Conflict[];
}

type Content = NonNullable<ReturnType<Edits['get']>>;

export async function mergeTrees(store: Store, base: string, ours: string, theirs: string): Promise<Merged> {
  if (base === ours || ours === theirs) return { tree: theirs, conflicts: [] };
  if (base === theirs) return { tree: ours, conflicts: [] };
  const [ourDeltas, theirDeltas] = await Promise.all([store.deltas(base, ours), store.deltas(base, theirs)]);
  const ourChanges = new Map(ourDeltas.filter(({ before }) => before).map((delta) => [delta.from, delta]));
  const edits: Edits = new Map();
  const conflicts = new Map<string, Conflict>();
  const clash = (path: string, what: string, mergeable = false): void =>
    void conflicts.set(path, { path, reason: `${path} ${what}.`, mergeable });
  const contentAt = async (path: string): Promise<Content | undefined> =>
    edits.has(path) ? edits.get(path) : store.entry(ours, path);
  const setAside = async (path: string, content: Content | undefined, side: string): Promise<void> => {
    let name = `${path}~${side}`;
    while ((await contentAt(name)) ?? (await store.entry(ours, `${name}/`))) name += '~';
    edits.set(name, content);
  };

  const bytesOf = async (content: Content | undefined): Promise<Buffer | undefined> => {
    if (!content) return Buffer.alloc(0);
    if (content.mode === LINK) return undefined;
    return 'bytes' in content ? content.bytes : store.blob(content.id, MAX_TEXT_BYTES);
  };
  async function mergeFile(path: string, before: Entry | undefined, mine: Content, yours: Content): Promise<Content> {
    const mode = mine.mode === before?.mode ? yours.mode : mine.mode;
    if ('id' in mine && 'id' in yours) {
      if (sameEntry(mine, yours) || sameEntry(yours, before)) return mine;
      if (sameEntry(mine, before)) return yours;
      if (![before?.mode, mine.mode, yours.mode].includes(LINK)) {
        if (mine.id === yours.id || yours.id === before?.id) return { mode, id: mine.id };
        if (mine.id === before?.id) return { mode, id: yours.id };
      }
    }
    const merged = mergeText(...(await Promise.all([bytesOf(before), bytesOf(mine), bytesOf(yours)])));
    if (!merged) {
      clash(path, 'was changed on both sides, and cannot be merged line by line');
      await setAside(path, yours, 'theirs');
      return mine;
    }
    if (!merged.clean)
      clash(path, before ? 'was changed in the same lines on both sides' : 'was created on both sides', true);
    return { mode, bytes: merged.bytes };
  }

  // Every file leaves its old place before any arrives, so that files can swap names.
  const arrivals: [string, Content][] = [];
  for (const { path, from, before, after } of theirDeltas) {
    if (!before) {
      if (after) arrivals.push([path, after]);
      continue;
    }
    const mine = ourChanges.get(from) ?? { path: from, after: before };
    if (!mine.after) {
      if (!after) continue;
      clash(path, 'was deleted on one side and changed on the other');
      arrivals.push([path, after]);
    } else if (!after) {
      if (mine.path !== from || !sameContent(mine.after, before))
        clash(mine.path, 'was changed on one side and deleted on the other');
      else edits.set(from, undefined);
    } else if (path !== from && mine.path !== from && path !== mine.path) {
      clash(path, `is one side's new name for ${from}, and the other side's is ${mine.path}`);
      arrivals.push([path, after]);
    } else {
      const target = path === from ? mine.path : path;
      edits.set(mine.path, undefined);
      arrivals.push([target, await mergeFile(target, before, mine.after, after)]);
    }
  }
  for (const [path, content] of arrivals) {
    const there = await contentAt(path);
    edits.set(path, there ? await mergeFile(path, undefined, there, content) : content);
  }

  const written = [...edits.keys()].filter((path) => edits.get(path));
  const folders = foldersOf(written);
  for (const path of written) {
    const folder = await store.entry(ours, `${path}/`);
    const inside = folder ? await store.deltas(EMPTY_TREE, folder.id) : [];
    if (inside.some((file) => !edits.has(`${path}/${file.path}`))) folders.add(path);
  }
  for (const folder of folders) {
    const file = await contentAt(folder);
    if (!file) continue;
    clash(folder, 'is a file on one side and a folder on the other');
    await setAside(folder, file, (await store.entry(ours, folder)) ? 'ours' : 'theirs');
    edits.set(folder, undefined);
  }
  return { tree: await store.edit(ours, edits), conflicts: [...conflicts.values()] };
}
