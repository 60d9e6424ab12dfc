// Edit tools read a file as UTF-8 text and write all of it back, which changes lines that nobody meant to touch.
import { isUtf8 } from 'node:buffer';
import { diffLines, toBytes, toText, type Text } from './lines.ts';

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
const utf8 = (text: string): string => Buffer.from(text).toString('latin1');
const decoded = (body: string): string => Buffer.from(body, 'latin1').toString();
const western = new TextDecoder('windows-1252');

function parse(text: Text): { bom: boolean; lines: Line[] } {
  const raw = text.units === 'bytes' ? text.lines : text.lines.map(utf8);
  const bom = raw[0]?.startsWith(BOM) ?? false;
  const lines = raw.map((line, i) => {
    const eol = line.endsWith('\r\n') ? '\r\n' : line.endsWith('\n') ? '\n' : '';
    return { body: line.slice(bom && i === 0 ? BOM.length : 0, line.length - eol.length), eol };
  });
  return { bom, lines };
}

/** Gives the lines that an edit did not change their own bytes back, and the new lines the file's own conventions. */
export function mend(beforeBytes: Buffer, afterBytes: Buffer): Mended {
  const asWritten = (...notes: string[]): Mended => ({ bytes: afterBytes, notes });
  const [beforeText, afterText] = [toText(beforeBytes), toText(afterBytes)];
  if (afterBytes.length === 0 || beforeBytes.length === 0) return asWritten();
  if (!beforeText || !afterText) {
    const replaced = (bytes: Buffer): boolean => bytes.includes(REPLACEMENT, 0, 'latin1');
    const garbled = !isUtf8(beforeBytes) && isUtf8(afterBytes) && replaced(afterBytes);
    return garbled ? asWritten('was rewritten as UTF-8 text, which has probably destroyed it') : asWritten();
  }
  const [before, after] = [parse(beforeText), parse(afterText)];
  const legacy = beforeText.units === 'bytes' && !isUtf8(beforeBytes);

  // Each form in which a tool may have written an old line leads back to that line. Lines that differ only in bytes
  // that are not UTF-8 share one key, and their order tells them apart.
  const keyOf = (body: string): string => (legacy ? utf8(decoded(body)) : body);
  const recoded = new Map<string, string>();
  for (const { body } of legacy ? before.lines : []) {
    recoded.set(utf8(body), keyOf(body)).set(utf8(western.decode(Buffer.from(body, 'latin1'))), keyOf(body));
  }
  const spans = diffLines(
    before.lines.map(({ body }) => keyOf(body)),
    after.lines.map(({ body }) =>
      legacy && !isUtf8(Buffer.from(body, 'latin1')) ? keyOf(body) : (recoded.get(body) ?? body),
    ),
  );
  const garbled = legacy && afterBytes.includes(REPLACEMENT, 0, 'latin1');
  if (legacy && !isUtf8(afterBytes) && !garbled) {
    // The tool kept the bytes, so any difference in them is meant.
    spans.splice(
      0,
      spans.length,
      ...diffLines(
        before.lines.map(({ body }) => body),
        after.lines.map(({ body }) => body),
      ),
    );
  }
  if (spans.length === 0 && !garbled) {
    return beforeBytes.equals(afterBytes) ? asWritten() : asWritten('changes only in its line endings or encoding');
  }

  const restored = new Set<string>();
  if (beforeText.units !== afterText.units) restored.add('encoding');
  else if (before.bom !== after.bom) restored.add('byte order mark');
  const lines: Line[] = [];
  const fresh: Line[] = [];
  let [oldAt, newAt] = [0, 0];
  const end = { oldStart: before.lines.length, oldEnd: 0, newStart: after.lines.length, newEnd: 0 };
  for (const span of [...spans, end]) {
    for (const [i, old] of before.lines.slice(oldAt, span.oldStart).entries()) {
      const written = after.lines[newAt + i] ?? old;
      // A line that has become the last, or stopped being it, has rightly lost or gained an ending.
      const moved = (oldAt + i === before.lines.length - 1) !== (newAt + i === after.lines.length - 1);
      const line = { ...old, eol: moved && !(old.eol && written.eol) ? written.eol : old.eol };
      if (line.body !== written.body) restored.add('encoding');
      if (line.eol !== written.eol) restored.add(line.eol && written.eol ? 'line endings' : 'ending');
      if (!old.eol) fresh.push(line);
      lines.push(line);
    }
    const lost = legacy ? lostRuns(before.lines.slice(span.oldStart, span.oldEnd)) : [];
    for (const { body, eol } of after.lines.slice(span.newStart, span.newEnd)) {
      const line = { body: garbled ? withLostBytes(body, lost) : body, eol };
      if (line.body !== body) restored.add('encoding');
      fresh.push(line);
      lines.push(line);
    }
    [oldAt, newAt] = [span.oldEnd, span.newEnd];
  }

  const endings = new Set(before.lines.map(({ eol }) => eol).filter(Boolean));
  const [eol] = endings;
  if (eol && endings.size === 1 && (eol === '\r\n' || restored.has('line endings'))) {
    for (const line of fresh) line.eol &&= eol;
  }

  const notes = [];
  if (restored.size > 0)
    notes.push(`had its ${[...restored].join(' and ')} changed by the agent's tool; Gomi restored that`);
  if (garbled && fresh.some(({ body }) => body.includes(REPLACEMENT))) {
    notes.push('is not UTF-8, and the changed lines have lost characters, shown as \ufffd');
  } else if (legacy && fresh.some(({ body }) => /[\x80-\xff]/.test(body) && isUtf8(Buffer.from(body, 'latin1')))) {
    notes.push('is not UTF-8, but the changed lines hold characters in UTF-8');
  } else if (!legacy && afterText.units === 'bytes' && !isUtf8(afterBytes)) {
    notes.push('is no longer valid UTF-8');
  }
  const content = (before.bom ? BOM : '') + lines.map((line) => line.body + line.eol).join('');
  const { units } = beforeText;
  return { bytes: toBytes({ units, lines: [units === 'bytes' ? content : decoded(content)] }), notes };
}

/** The words of old lines that hold bytes above ASCII, each with what reading it as UTF-8 makes of it. */
function lostRuns(lines: readonly Line[]): [string, string][] {
  return lines.flatMap(({ body }) => body.match(WORD) ?? []).map((word) => [utf8(decoded(word)), word]);
}

const WORD = /[\w\x80-\xff]+/g;

/** Puts back each damaged word of a changed line, where just one word of the lines that it replaces fits. */
function withLostBytes(body: string, lost: readonly [string, string][]): string {
  return body.replace(WORD, (word) => {
    if (!word.includes(REPLACEMENT)) return word;
    const [original, other] = new Set(lost.filter(([damaged]) => damaged === word).map(([, bytes]) => bytes));
    return original !== undefined && other === undefined ? original : word;
  });
}
