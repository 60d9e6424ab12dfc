import { diffLines, toBytes, toText, type Span } from './lines.ts';

/** A span of one side, with the lines that it puts there. */
interface Edit extends Span {
  side: 'ours' | 'theirs';
  lines: string[];
}

/**
 * A three-way merge of lines, with markers where it is not clean. Unlike git's, it takes edits to neighbouring lines,
 * and UTF-16. Undefined if the three are not text of one kind.
 */
export function mergeText(
  baseBytes: Buffer | undefined,
  ourBytes: Buffer | undefined,
  theirBytes: Buffer | undefined,
): { bytes: Buffer; clean: boolean } | undefined {
  const [base, ours, theirs] = [baseBytes, ourBytes, theirBytes].map(toText);
  if (!base || !ours || !theirs || ours.units !== theirs.units) return undefined;
  if (base.lines.length > 0 && base.units !== ours.units) return undefined;
  const editsOf = (side: Edit['side'], lines: string[]): Edit[] =>
    diffLines(base.lines, lines).map((span) => ({ ...span, side, lines: lines.slice(span.newStart, span.newEnd) }));
  const edits = [...editsOf('ours', ours.lines), ...editsOf('theirs', theirs.lines)];
  edits.sort((a, b) => a.oldStart - b.oldStart || a.oldEnd - b.oldEnd);

  const eol = ours.lines[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const pieces: string[] = [];
  let clean = true;
  let at = 0;
  for (const { start, end, members } of clashingGroups(edits)) {
    const version = (side?: Edit['side']): string => {
      let text = '';
      let line = start;
      for (const edit of members.filter((member) => member.side === side)) {
        text += base.lines.slice(line, edit.oldStart).join('') + edit.lines.join('');
        line = edit.oldEnd;
      }
      return text + base.lines.slice(line, end).join('');
    };
    const [original, mine, yours] = [version(), version('ours'), version('theirs')];
    pieces.push(base.lines.slice(at, start).join(''));
    at = end;
    if (mine === yours || yours === original) pieces.push(mine);
    else if (mine === original) pieces.push(yours);
    else {
      clean = false;
      const ended = (text: string): string => (!text || text.endsWith('\n') ? text : text + eol);
      pieces.push(`<<<<<<< ours${eol}${ended(mine)}=======${eol}${ended(yours)}>>>>>>> theirs${eol}`);
    }
  }
  pieces.push(base.lines.slice(at).join(''));
  const merged = pieces.join('');
  // A conflict in the first line must not move the mark that says how to read the file.
  const marked = !clean && ours.units !== 'bytes' ? `\ufeff${merged.replaceAll('\ufeff', '')}` : merged;
  return { bytes: toBytes({ units: ours.units, lines: [marked] }), clean };
}

function clashingGroups(edits: readonly Edit[]): { start: number; end: number; members: Edit[] }[] {
  const groups: ReturnType<typeof clashingGroups> = [];
  for (const edit of edits) {
    const group = groups.at(-1);
    const touching = (other: Edit): boolean => other.oldEnd === edit.oldStart && !canFollow(other, edit);
    if (group && (edit.oldStart < group.end || group.members.some(touching))) {
      group.members.push(edit);
      group.end = Math.max(group.end, edit.oldEnd);
    } else groups.push({ start: edit.oldStart, end: edit.oldEnd, members: [edit] });
  }
  return groups;
}

/** Whether two edits that touch are plainly independent, and their order is known. */
function canFollow(first: Edit, second: Edit): boolean {
  const inserts = (edit: Edit): boolean => edit.oldStart === edit.oldEnd;
  if (inserts(first) && inserts(second)) return false;
  // Lines added right against lines that the other side removed probably belonged with them.
  if ((inserts(first) && second.lines.length === 0) || (inserts(second) && first.lines.length === 0)) return false;
  if (first.lines.at(-1)?.endsWith('\n') === false) return false;
  // A byte order mark belongs at the very start.
  if (/^(\ufeff|\xef\xbb\xbf)/.test(second.lines[0] ?? '')) return false;
  // The same new line on both sides is probably one change, seen twice.
  const added = new Set(first.lines.map((line) => line.trim()).filter(Boolean));
  return !second.lines.some((line) => added.has(line.trim()));
}
