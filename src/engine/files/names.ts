// A file name is bytes. Those that are not UTF-8 travel in strings as the lone surrogates U+DC80 to U+DCFF, which
// JSON keeps, so that every legal name comes back exactly.
import { isUtf8 } from 'node:buffer';

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString('latin1')
    .split('/')
    .map((part) => {
      const raw = Buffer.from(part, 'latin1');
      if (isUtf8(raw)) return raw.toString();
      return part.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
    })
    .join('/');
}

export function nameToBytes(name: string): Buffer {
  if (name.isWellFormed()) return Buffer.from(name);
  const pieces = name.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    pieces.map((piece, i) => (i % 2 ? Buffer.of(piece.charCodeAt(0) - 0xdc00) : Buffer.from(piece))),
  );
}

/** The fields of git's `-z` output. */
export function splitFields(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split('\0').slice(0, -1);
  // In `mode id<tab>name`, the name must be judged as it would be alone; ASCII before it changes nothing.
  const fields = output.toString('latin1').split('\0').slice(0, -1);
  return fields.map((field) => nameFromBytes(Buffer.from(field, 'latin1')));
}

/** What `node:fs` takes for a path under a folder. */
export function onDisk(root: string, path: string): string | Buffer {
  const full = path ? `${root}/${path}` : root;
  return full.isWellFormed() ? full : nameToBytes(full);
}

export const byPath = ({ path: a = '' }: { path?: string }, { path: b = '' }: { path?: string }): number =>
  Number(a > b) - Number(a < b);

export const childOf = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** The folders above a path, outermost first, without the root. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) folders.push(path.slice(0, at));
  return folders;
}

/** Every folder that holds one of the paths. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = parentOf(path); folder && !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  return folders;
}

/** A name as the usual disks of macOS and Windows compare it. */
export const folded = (name: string): string => name.normalize().toLowerCase();

/** `.git`, in any spelling that some file system takes for it. */
export function isGitName(name: string): boolean {
  return /^(\.git|git~1)[. ]*(:.*)?$/i.test(name.replace(/\p{Cf}/gu, ''));
}

/** Windows takes these for another file, a stream of one, or a device. */
const WINDOWS_ALIAS = /[\\:<>"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Whether a path stays inside its root and out of every `.git`. */
export function isInnerPath(path: string): boolean {
  const isName = (part: string): boolean =>
    !['', '.', '..'].includes(part) && !isGitName(part) && !(process.platform === 'win32' && WINDOWS_ALIAS.test(part));
  return !path.includes('\0') && path.split('/').every(isName);
}
