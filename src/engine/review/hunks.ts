// A proposal's changes to one file, and whose they are.
import type { FileChange, Hunk } from '../../common/run/changes.ts';
import type { Result } from '../../common/protocol/engine-api.ts';
import type { Task } from '../../common/run/state.ts';
import { plural } from '../../common/text/text.ts';
import { MAX_TEXT_BYTES } from '../../merge/text-limits.ts';
import type { Changes } from '../changes/changes.ts';
import { diffLines, toBytes, toText, type Span, type Text } from '../../merge/lines.ts';
import { formatSize } from '../files/limits.ts';
import type { OpenRun } from './proposal.ts';

export interface FileDiff {
  before: Text;
  after: Text;
  spans: Span[];
}

export function changeTo({ id, proposal }: OpenRun, path: string): FileChange {
  const file = proposal.files.find((other) => other.path === path) ?? proposal.files.find(({ from }) => from === path);
  if (!file) throw new Error(`The proposal of run ${id} does not change ${path}.`);
  return file;
}

/** Undefined for a binary, which has no hunks. */
export async function diffFile(
  changes: Changes,
  { base, tree }: { base: string; tree: string },
  { path, from = path }: FileChange,
): Promise<FileDiff | undefined> {
  const [old, now] = await Promise.all([changes.readText(base, from), changes.readText(tree, path)]);
  const [before, after] = [toText(old), toText(now)];
  if (!before || !after) return undefined;
  if (before.units !== after.units && before.lines.length > 0 && after.lines.length > 0) return undefined;
  return { before, after, spans: diffLines(before.lines, after.lines) };
}

export async function textOf(changes: Changes, tree: string, path: string): Promise<Result<'tree.text'>> {
  const bytes = await changes.readText(tree, path);
  if (bytes && toText(bytes)) return { base64: bytes.toString('base64') };
  const kind = bytes
    ? `${bytes.includes(0) ? 'Binary' : 'Too many lines to compare'}, ${plural(bytes.length, 'byte')}`
    : `Too large to compare, over ${formatSize(MAX_TEXT_BYTES)}`;
  return { summary: `(${kind}, content ${(await changes.entry(tree, path))?.id.slice(0, 10)})` };
}

export function withoutSpan({ before, after }: FileDiff, span: Span): Buffer {
  const old = before.lines.slice(span.oldStart, span.oldEnd);
  const lines = [...after.lines.slice(0, span.newStart), ...old, ...after.lines.slice(span.newEnd)];
  return toBytes({ units: (after.lines.length > 0 ? after : before).units, lines });
}

/** The proposal's tasks that changed the file, under either of its names, in the order of their merging. */
export function authorsOf(
  { tasks, proposal }: Pick<OpenRun, 'tasks' | 'proposal'>,
  file: Pick<FileChange, 'path' | 'from'>,
): { task: Task; file: FileChange }[] {
  return proposal.taskIds.flatMap((taskId) => {
    const task = tasks.find(({ id }) => id === taskId);
    const own = task?.result?.files.find(({ path }) => path === file.path || path === file.from);
    return task && own ? [{ task, file: own }] : [];
  });
}

export async function hunksOf(changes: Changes, run: OpenRun, file: FileChange): Promise<Hunk[]> {
  const diff = await diffFile(changes, run.proposal, file);
  if (!diff) return [];
  const authors = authorsOf(run, file);
  const work = [];
  for (const { task, file: own } of authors) {
    const theirs = task.result && (await diffFile(changes, task.result, own));
    if (!theirs) continue;
    const added = surviving(
      theirs.spans.map((span) => [span.newStart, span.newEnd]),
      theirs.after,
      diff.after,
    );
    const removed = surviving(
      theirs.spans.map((span) => [span.oldStart, span.oldEnd]),
      theirs.before,
      diff.before,
    );
    work.push({ id: task.id, added, removed });
  }
  const holds = (lines: Set<number>, start: number, end: number): boolean =>
    range(start, end).some((line) => lines.has(line));
  const hunks: Hunk[] = [];
  for (const { oldStart, oldEnd, newStart, newEnd } of diff.spans) {
    let owners = work.filter(({ added }) => holds(added, newStart, newEnd));
    if (newStart === newEnd) owners = work.filter(({ removed }) => holds(removed, oldStart, oldEnd));
    // Among repeated lines the trail can be lost. If the user has written nothing, it is one of these.
    const lost = owners.length === 0 && !run.proposal.agents;
    hunks.push({
      oldStart: oldStart + 1,
      oldLines: oldEnd - oldStart,
      newStart: newStart + 1,
      newLines: newEnd - newStart,
      taskIds: lost ? authors.map(({ task }) => task.id) : owners.map(({ id }) => id),
    });
  }
  return hunks;
}

const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, i) => start + i);

/** Where the lines in these ranges of one text are in a later one, for those that are still there. */
function surviving(ranges: readonly [number, number][], text: Text, later: Text): Set<number> {
  const spans = diffLines(text.lines, later.lines).values();
  const lines = new Set<number>();
  let span = spans.next().value;
  let shift = 0;
  for (const line of ranges.flatMap(([start, end]) => range(start, end))) {
    for (; span && span.oldEnd <= line; span = spans.next().value) shift = span.newEnd - span.oldEnd;
    if (!span || line < span.oldStart) lines.add(line + shift);
  }
  return lines;
}
