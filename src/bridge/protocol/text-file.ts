// Reading and writing the file of a reviewed edit, for whichever side of the bridge writes it.
import fs from 'node:fs';
import path from 'node:path';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const BOM = '\uFEFF';

/** The file's exact text, byte order mark included; undefined if there is no file. */
export function readText(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error(`${file} is not a regular file, so it cannot be edited.`);
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${file} is over 8 MiB, too large to review as a diff.`);
  const bytes = fs.readFileSync(file);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`${file} is not UTF-8, and an edit would damage its other characters. Convert it first.`);
  }
}

/** Writes in place, which keeps the file's mode and its links. */
export function writeText(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/** The text as editors compare it: without a byte order mark, and with LF line ends. */
export const plain = (text: string): string => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');

/** Gives new text the byte order mark and line ends of the file that it replaces, unless that mixes its line ends. */
export function inStyleOf(original: string | undefined, text: string): string {
  if (!original) return text;
  const body = text.replace(/^\uFEFF/, '');
  const [crlf, lf] = [original.includes('\r\n'), /(?<!\r)\n/.test(original)];
  return (original.startsWith(BOM) ? BOM : '') + (crlf === lf ? body : body.replace(/\r?\n/g, crlf ? '\r\n' : '\n'));
}
