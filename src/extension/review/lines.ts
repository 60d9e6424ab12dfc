/** Lines as the editor counts them, each with its own ending. After a final newline comes an empty one. */
export function linesOf(text: string): string[] {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  return /[\r\n]$/.test(text) ? [...lines, ''] : lines;
}

/** Lines from 1, the end not included. */
export interface LineRange {
  startLineNumber: number;
  endLineNumberExclusive: number;
}

/** The modified text with one of the diff editor's changes taken back, and every other byte as it was. */
export function revertLines(original: string, modified: string, from: LineRange, to: LineRange): string {
  const [before, after] = [linesOf(original), linesOf(modified)];
  // At the end of a file, the change also decides whether the line before it has an ending.
  const atEnd = to.endLineNumberExclusive > after.length && from.startLineNumber > 1 && to.startLineNumber > 1;
  const start = ({ startLineNumber }: LineRange): number => startLineNumber - (atEnd ? 2 : 1);
  return [
    after.slice(0, start(to)),
    before.slice(start(from), from.endLineNumberExclusive - 1),
    after.slice(to.endLineNumberExclusive - 1),
  ]
    .flat()
    .join('');
}
