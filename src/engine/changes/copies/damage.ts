// Edit tools read a file as UTF-8 text and write all of it back, which changes lines that nobody meant to touch.
// OMP 18's `edit` gives every line the first line's ending and turns a lone CR into LF. Its `write` keeps nothing of the
// old file but its mode: not CRLF, a byte order mark, a legacy encoding or a missing final newline.
import { isUtf8 } from 'node:buffer';
import { diffLines, toBytes, toText, type Span, type Text } from '../../../merge/lines.ts';

export interface Mended {
  bytes: Buffer;
  /** What the reviewer must know, each as the end of a sentence that starts with the file's name. */
  notes: string[];
}

interface Line {
  /** Without its ending or a byte order mark, one character for each byte. UTF-16 is held as UTF-8. */
  body: string;
  eol: string;
}

const BOM = '\xef\xbb\xbf';
const REPLACEMENT = '\xef\xbf\xbd';
const WORD = /[\w\x80-\xff]+/g;
const western = new TextDecoder('windows-1252');
const bytesOf = (body: string): Buffer => Buffer.from(body, 'latin1');
const utf8 = (text: string): string => Buffer.from(text).toString('latin1');
/** What reading it as UTF-8, and writing that back, makes of it. */
const garble = (body: string): string => utf8(bytesOf(body).toString());
const isGarbled = (bytes: Buffer): boolean => bytes.includes(REPLACEMENT, 0, 'latin1');

function parse(text: Text): { bom: boolean; lines: Line[] } {
  const content = text.units === 'bytes' ? text.lines.join('') : utf8(text.lines.join(''));
  const bom = content.startsWith(BOM);
  const lines = content.slice(bom ? BOM.length : 0).matchAll(/([^\r\n]*)(\r\n|\r|\n|$)/g);
  return { bom, lines: [...lines].flatMap(([line, body = '', eol = '']) => (line ? [{ body, eol }] : [])) };
}

/** Gives the lines that an edit did not change their own bytes back, and the new lines the file's own conventions. */
export function mend(beforeBytes: Buffer, afterBytes: Buffer): Mended {
  const asWritten = (note?: string | false): Mended => ({ bytes: afterBytes, notes: note ? [note] : [] });
  if (afterBytes.length === 0 || beforeBytes.length === 0) return asWritten();
  const [beforeText, afterText] = [toText(beforeBytes), toText(afterBytes)];
  const converted = !isUtf8(beforeBytes) && isUtf8(afterBytes);
  if (!beforeText || !afterText) {
    return asWritten(
      converted && isGarbled(afterBytes) && 'was rewritten as UTF-8 text, which has probably destroyed it',
    );
  }
  const { units } = beforeText;
  const [before, after] = [parse(beforeText), parse(afterText)];
  const legacy = units === 'bytes' && !isUtf8(beforeBytes);
  const garbled = legacy && converted && isGarbled(afterBytes);
  const spans = changedSpans(
    before.lines,
    after.lines,
    legacy && converted && (garbled ? garble : recoder(after.lines)),
  );
  // With no other change, the conversion is what was asked for.
  if (spans.length === 0 && !garbled) return asWritten('changes only in its line endings or encoding');

  const { lines, fresh, restored } = rebuild(before.lines, after.lines, spans, garbled);
  if (units !== afterText.units) restored.add('encoding');
  else if (before.bom !== after.bom) restored.add('byte order mark');
  const notes =
    restored.size > 0 ? [`had its ${[...restored].join(' and ')} changed by the agent's tool; Gomi restored that`] : [];
  if (legacy && fresh.some((body) => body.includes(REPLACEMENT))) {
    notes.push('is not UTF-8, and the changed lines have lost characters, shown as \ufffd');
  } else if (legacy && fresh.some((body) => /[\x80-\xff]/.test(body) && isUtf8(bytesOf(body)))) {
    notes.push('was not UTF-8, but the changed lines hold characters in UTF-8');
  } else if (legacy && converted && !restored.has('encoding')) {
    notes.push('was not UTF-8, and none of its accented or other special characters is left');
  } else if (!legacy && afterText.units === 'bytes' && !isUtf8(afterBytes)) {
    notes.push('is no longer valid UTF-8');
  }
  const content = (before.bom ? BOM : '') + lines.map(({ body, eol }) => body + eol).join('');
  return { bytes: toBytes({ units, lines: [units === 'bytes' ? content : bytesOf(content).toString()] }), notes };
}

/** What a tool that took the file for Latin-1 or Windows-1252, and wrote UTF-8, makes of a line. */
function recoder(written: readonly Line[]): (body: string) => string {
  const bodies = new Set(written.map(({ body }) => body));
  return (body) => (bodies.has(utf8(body)) ? utf8(body) : utf8(western.decode(bytesOf(body))));
}

/** Compares the old lines as the tool's `damage` would have left them. */
function changedSpans(
  before: readonly Line[],
  after: readonly Line[],
  damage: false | ((body: string) => string),
): Span[] {
  return diffLines(
    before.map(({ body }) => (damage ? damage(body) : body)),
    after.map(({ body }) => body),
  );
}

/** The old lines outside the spans and the new ones inside. `fresh` are the bodies of the new ones. */
function rebuild(
  before: readonly Line[],
  after: readonly Line[],
  spans: readonly Span[],
  garbled: boolean,
): { lines: Line[]; fresh: string[]; restored: Set<string> } {
  const restored = new Set<string>();
  const lines: (Line & { neighbour?: Line })[] = [];
  const fresh: string[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const span of [...spans, { oldStart: before.length, oldEnd: 0, newStart: after.length, newEnd: 0 }]) {
    for (const [i, old] of before.slice(oldAt, span.oldStart).entries()) {
      const written = after[newAt + i] ?? old;
      // A line that has become the last, or stopped being it, has rightly lost or gained an ending.
      const moved = (oldAt + i === before.length - 1) !== (newAt + i === after.length - 1);
      const eol = moved && !(old.eol && written.eol) ? written.eol : old.eol;
      if (old.body !== written.body) restored.add('encoding');
      if (eol !== written.eol) restored.add(eol && written.eol ? 'line endings' : 'final newline');
      lines.push({ body: old.body, eol, neighbour: old });
    }
    const replaced = before.slice(span.oldStart, span.oldEnd);
    const lost = garbled ? lostWords(replaced) : undefined;
    for (const [i, written] of after.slice(span.newStart, span.newEnd).entries()) {
      const body = lost ? written.body.replace(WORD, (word) => lost.get(word) ?? word) : written.body;
      if (body !== written.body) restored.add('encoding');
      fresh.push(body);
      lines.push({ body, eol: written.eol, neighbour: replaced[i] ?? replaced.at(-1) ?? before[span.oldStart - 1] });
    }
    [oldAt, newAt] = [span.oldEnd, span.newEnd];
  }

  // A CR that an agent puts in a file of LF lines is taken as meant, unless its tool has put one everywhere.
  const endings = new Set(before.map(({ eol }) => eol).filter(Boolean));
  const [usual] = endings;
  if (usual && (restored.has('line endings') || !endings.has('\n'))) {
    for (const line of lines) line.eol &&= line.neighbour?.eol || usual;
  }
  return { lines, fresh, restored };
}

/** The original of each garbled word, where just one word of these lines fits. */
function lostWords(lines: readonly Line[]): Map<string, string> {
  const words = new Set(lines.flatMap(({ body }) => body.match(WORD) ?? []));
  const groups = [...Map.groupBy(words, garble)];
  return new Map(groups.flatMap(([garbled, [word, other]]) => (word && !other ? [[garbled, word]] : [])));
}
