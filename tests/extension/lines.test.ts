import { expect, test } from 'vitest';
import { revertLines } from '../../src/extension/review/lines.ts';

const range = ([startLineNumber, endLineNumberExclusive]: number[]) => ({ startLineNumber, endLineNumberExclusive });

test.each([
  ['one of two changes', 'a\nb\nc\n', 'A\nb\nC\n', [3, 4], [3, 4], 'A\nb\nc\n'],
  ['an insertion, among mixed endings', 'a\r\nb\nc\r', 'a\r\nx\r\nb\nC\r', [2, 2], [2, 3], 'a\r\nb\nC\r'],
  ['a deletion at the start', 'a\nb\nc\n', 'b\nC\n', [1, 2], [1, 1], 'a\nb\nC\n'],
  ['a line after one with no ending', 'a\nb', 'A\nb\nc', [3, 3], [3, 4], 'A\nb'],
  ['the loss of a last line with no ending', 'a\nb\nc', 'A\nb', [3, 4], [3, 3], 'A\nb\nc'],
  ['a new final newline', 'a\nb', 'A\nb\n', [3, 3], [3, 4], 'A\nb'],
  ['a lost final newline', 'a\r\nb\r\n', 'A\r\nb', [3, 4], [3, 3], 'A\r\nb\r\n'],
  ['the whole of an emptied file', 'a\n', '', [1, 3], [1, 2], 'a\n'],
])('takes back %s', (_, original, modified, from, to, expected) => {
  expect(revertLines(original, modified, range(from), range(to))).toBe(expected);
});
