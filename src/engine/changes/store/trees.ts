// Reads, compares and edits git's trees a folder at a time, so that the cost follows the change and not the project.
import type { Entry } from '../../files/disk.ts';
import { nameFromBytes, nameToBytes } from '../../files/names.ts';
import { idOf, MissingObject, type GitObject, type ReadObject } from './objects.ts';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** One file's difference between two trees. `from` differs from `path` in a rename. */
export interface Delta {
  path: string;
  from: string;
  before?: Entry;
  after?: Entry;
}

export interface Trees {
  /** The file or link at a path. A path that ends in a slash gives a folder, whose id is a tree. */
  entry(tree: string, path: string): Promise<Entry | undefined>;
  /** In git's order, with no renames. */
  compare(from: string, to: string): Promise<Delta[]>;
  /** The new tree and the objects that it needs. A file takes the place of a folder in its way, and a folder of a file. */
  edit(tree: string, edits: Iterable<[string, Entry | undefined]>): Promise<{ id: string; objects: GitObject[] }>;
  /** Keeps objects that have just been stored at hand. */
  remember(objects: readonly GitObject[]): void;
  forget(): void;
}

/** By name, one character for each byte, with a slash after a folder's. Sorted as text, that is git's order. */
type Folder = ReadonlyMap<string, Entry>;

const FOLDER = '40000';
const MAX_CACHED_ENTRIES = 50_000;

const keysOf = (path: string): string[] =>
  nameToBytes(path)
    .toString('latin1')
    .split(/(?<=\/)/);

function parseFolder(bytes: Buffer): Folder {
  const folder = new Map<string, Entry>();
  for (let at = 0; at < bytes.length;) {
    const [space, end] = [bytes.indexOf(0x20, at), bytes.indexOf(0, at)];
    const mode = bytes.toString('latin1', at, space);
    const name = bytes.toString('latin1', space + 1, end);
    at = end + 21;
    folder.set(mode === FOLDER ? `${name}/` : name, { mode, id: bytes.toString('hex', end + 1, at) });
  }
  return folder;
}

function formatFolder(folder: Folder): Buffer {
  const entries = [...folder].sort(([a], [b]) => (a < b ? -1 : 1));
  return Buffer.concat(
    entries.flatMap(([key, { mode, id }]) => [
      Buffer.from(`${mode} ${mode === FOLDER ? key.slice(0, -1) : key}\0`, 'latin1'),
      Buffer.from(id, 'hex'),
    ]),
  );
}

export function openTrees(read: ReadObject): Trees {
  const cached = new Map<string, Folder>();
  const loading = new Map<string, Promise<Folder>>();
  let cachedEntries = 0;
  function forget(): void {
    cached.clear();
    cachedEntries = 0;
  }
  function keep(id: string, bytes: Buffer): Folder {
    const folder = parseFolder(bytes);
    if (cachedEntries > MAX_CACHED_ENTRIES + 3 * folder.size) forget();
    cachedEntries += folder.size;
    cached.set(id, folder);
    return folder;
  }
  async function load(id: string): Promise<Folder> {
    const bytes = await read(`${id}^{tree}`).finally(() => loading.delete(id));
    if (!bytes) throw new MissingObject(id);
    return keep(id, bytes);
  }
  function folderOf(id = EMPTY_TREE): Folder | Promise<Folder> {
    const folder = id === EMPTY_TREE ? new Map<string, Entry>() : (cached.get(id) ?? loading.get(id));
    if (folder) return folder;
    const loaded = load(id);
    loading.set(id, loaded);
    return loaded;
  }

  async function compare(from: string | undefined, to: string | undefined, prefix: string): Promise<Delta[]> {
    if (from === to) return [];
    const [olds, news] = await Promise.all([folderOf(from), folderOf(to)]);
    const differs = (key: string): boolean =>
      olds.get(key)?.id !== news.get(key)?.id || olds.get(key)?.mode !== news.get(key)?.mode;
    const keys = [...new Set([...olds.keys(), ...news.keys()])].filter(differs).sort();
    const deltas = keys.map(async (key) => {
      const [before, after] = [olds.get(key), news.get(key)];
      const path = prefix + nameFromBytes(Buffer.from(key, 'latin1'));
      return key.endsWith('/') ? compare(before?.id, after?.id, path) : [{ path, from: path, before, after }];
    });
    return (await Promise.all(deltas)).flat();
  }

  type Change = [keys: string[], entry: Entry | undefined];

  async function edit(id: string | undefined, changes: Change[], depth: number, objects: GitObject[]): Promise<string> {
    const folder = new Map(await folderOf(id));
    const results = [...Map.groupBy(changes, ([keys]) => keys[depth] ?? '')].map(async ([key, inner]) => {
      if (!key.endsWith('/')) return { key, entry: inner.at(-1)?.[1] };
      const tree = await edit(folder.get(key)?.id, inner, depth + 1, objects);
      return { key, entry: tree === EMPTY_TREE ? undefined : { mode: FOLDER, id: tree } };
    });
    for (const { key, entry } of await Promise.all(results)) {
      if (entry) folder.set(key, entry).delete(key.endsWith('/') ? key.slice(0, -1) : `${key}/`);
      else folder.delete(key);
    }
    const object: GitObject = { type: 'tree', bytes: formatFolder(folder) };
    const edited = idOf(object);
    if (edited !== id) objects.push(object);
    return edited;
  }

  return {
    forget,
    compare: (from, to) => compare(from, to, ''),
    async entry(tree, path) {
      let entry: Entry | undefined = { mode: FOLDER, id: tree };
      for (const key of keysOf(path)) entry &&= (await folderOf(entry.id)).get(key);
      return entry;
    },
    async edit(tree, edits) {
      const objects: GitObject[] = [];
      const changes = Array.from(edits, ([path, entry]): Change => [keysOf(path), entry]);
      return { id: await edit(tree, changes, 0, objects), objects };
    },
    remember(objects) {
      for (const object of objects) keep(idOf(object), object.bytes);
    },
  };
}
