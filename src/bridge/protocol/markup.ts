// Editor text as it appears in a prompt.
import path from 'node:path';
import { isInside } from '../../platform/real-path.ts';
import { fileOf } from './guard.ts';
import type { Selection } from './messages.ts';

/** Breaks only the tags that frame editor text, so that the text cannot close them and other code stays as it is. */
export const escapeTags = (text: string): string =>
  text.replace(/<(?=\s{0,9}\/?\s{0,9}(?:selection|ide-context))/gi, '&lt;');

export const attribute = (text: string): string => text.replace(/[^\p{L}\p{N} .+#-]/gu, '');

export function displayPath(uri: string, cwd?: string): string {
  const file = fileOf(uri) ?? uri;
  return escapeTags(cwd && isInside(cwd, file) ? path.relative(cwd, file) : file).replace(/\p{Cc}/gu, ' ');
}

/** The selected lines, counted from 1. A selection that ends where a line starts does not include that line. */
export function linesOf({ start, end }: Pick<Selection, 'start' | 'end'>): { startLine: number; endLine: number } {
  return { startLine: start.line + 1, endLine: end.character === 0 && end.line > start.line ? end.line : end.line + 1 };
}

export function selectedLines(selection: Selection): string {
  const { startLine, endLine } = linesOf(selection);
  return startLine === endLine ? `line ${startLine}` : `lines ${startLine}-${endLine}`;
}

export function selectionTag({ uri, text }: Selection, maxChars: number): string {
  const shown = text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}\n… (the rest is left out)` : text;
  return `<selection language="${attribute(path.extname(uri).slice(1))}">\n${escapeTags(shown)}\n</selection>`;
}

/** The most of a selection that crosses the bridge. */
export const MAX_SELECTION_CHARS = 50_000;

export function mentionText(selection: Selection, cwd?: string): string {
  const heading = `${displayPath(selection.uri, cwd)} (${selectedLines(selection)})`;
  return selection.text ? `${heading}\n${selectionTag(selection, MAX_SELECTION_CHARS)}` : heading;
}
