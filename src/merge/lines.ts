// Text as lines that give back exactly the bytes that they came from, whatever the encoding.
import { diffArrays } from 'diff';
import { hasTooManyLines, MAX_TEXT_BYTES } from './text-limits.ts';

/** `bytes` covers UTF-8 and every legacy encoding: one character for each byte. */
export type Units = 'bytes' | 'utf16le' | 'utf16be';

export interface Text {
  units: Units;
  /** Each with its own ending. */
  lines: string[];
}

/** Undefined for a binary, and for text past the limits. */
export function toText(bytes: Buffer | undefined): Text | undefined {
  if (!bytes || bytes.length > MAX_TEXT_BYTES) return undefined;
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  const units = mark === 'fffe' ? 'utf16le' : mark === 'feff' ? 'utf16be' : 'bytes';
  const ordered = units === 'utf16be' ? Buffer.from(bytes).swap16() : bytes;
  const content = ordered.toString(units === 'bytes' ? 'latin1' : 'utf16le');
  if (content.slice(0, 8000).includes('\0') || hasTooManyLines(content)) return undefined;
  return { units, lines: content.match(/[^\n]*\n|[^\n]+/g) ?? [] };
}

export function toBytes({ units, lines }: Text): Buffer {
  const bytes = Buffer.from(lines.join(''), units === 'bytes' ? 'latin1' : 'utf16le');
  return units === 'utf16be' ? bytes.swap16() : bytes;
}

/** Old lines from `oldStart` up to `oldEnd` became new lines from `newStart` up to `newEnd`, counting from 0. */
export interface Span {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** The search is quadratic in the moved lines. Past this many, all between the first and last change is one span. */
const MAX_EDIT_LENGTH = 3000;

export function diffLines(before: readonly string[], after: readonly string[]): Span[] {
  let start = 0;
  let [oldEnd, newEnd] = [before.length, after.length];
  while (start < oldEnd && start < newEnd && before[start] === after[start]) start++;
  while (oldEnd > start && newEnd > start && before[oldEnd - 1] === after[newEnd - 1])
    [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1];

  // A line that only one side has cannot match, and leaving those out makes a rewrite cheap.
  const shared = (lines: readonly string[], end: number, others: readonly string[]): number[] => {
    const known = new Set(others);
    return lines.slice(start, end).flatMap((line, i) => (known.has(line) ? [start + i] : []));
  };
  const olds = shared(before, oldEnd, after.slice(start, newEnd));
  const news = shared(after, newEnd, before.slice(start, oldEnd));
  const parts = diffArrays(
    olds.map((i) => before[i]),
    news.map((i) => after[i]),
    { maxEditLength: MAX_EDIT_LENGTH },
  );

  const spans: Span[] = [];
  let [oldAt, newAt, oldIndex, newIndex] = [start, start, 0, 0];
  const match = (oldLine: number, newLine: number): void => {
    if (oldLine > oldAt || newLine > newAt)
      spans.push({ oldStart: oldAt, oldEnd: oldLine, newStart: newAt, newEnd: newLine });
    [oldAt, newAt] = [oldLine + 1, newLine + 1];
  };
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed) for (let i = 0; i < count; i++) match(olds[oldIndex + i] ?? 0, news[newIndex + i] ?? 0);
    if (!added) oldIndex += count;
    if (!removed) newIndex += count;
  }
  match(oldEnd, newEnd);
  return slideDown(spans, before, after);
}

/** Among repeated lines an insertion or deletion has several places. Taking the last lets two sides agree on it. */
function slideDown(spans: readonly Span[], before: readonly string[], after: readonly string[]): Span[] {
  const slid: Span[] = [];
  for (const [index, next] of spans.entries()) {
    const previous = slid.at(-1);
    const joins = previous?.oldEnd === next.oldStart;
    const span = joins ? Object.assign(previous, { oldEnd: next.oldEnd, newEnd: next.newEnd }) : { ...next };
    if (!joins) slid.push(span);
    const limit = spans[index + 1]?.oldStart ?? before.length;
    const repeats = (): boolean =>
      span.oldStart === span.oldEnd
        ? after[span.newStart] === after[span.newEnd]
        : span.newStart === span.newEnd && before[span.oldStart] === before[span.oldEnd];
    while (span.oldEnd < limit && repeats()) {
      for (const edge of ['oldStart', 'oldEnd', 'newStart', 'newEnd'] as const) span[edge]++;
    }
  }
  return slid;
}
