import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOTE_KINDS } from '../../src/common/protocol/memory.ts';
import { saysTheSame, withoutCode } from '../../src/engine/memory/notes/note-text.ts';
import { noteFromMarkdown, noteToMarkdown } from '../../src/engine/memory/notes/sharing.ts';

test.each([
  ['Prices are stored in integer cents.', 'prices are always stored as integer cents'],
  ['The cache is cleared on deploy', 'Cache cleared on deploys!'],
  ['Payments retry three times', 'Paymnets retry three times'],
  ['请求必须签名', '请求必须签名。'],
])('%j and %j are one note', (a, b) => expect(saysTheSame(a)(b)).toBe(true));

test.each([
  ['The cache is thread-safe', 'The cache is not thread-safe'],
  ['You can call it twice', "You can't call it twice"],
  ['The server uses port 3000', 'The server uses port 3001'],
  ['Use pnpm instead of yarn', 'Use yarn instead of pnpm'],
  ['Lock the row first', 'Unlock the row first'],
  ['The limit is count < 5', 'The limit is count > 5'],
  ['Needs a login and a key', 'Needs a login or a key'],
  ['The offset is -1', 'The offset is 1'],
  ['👍', '👎'],
])('%j and %j stay two', (a, b) => expect(saysTheSame(a)(b)).toBe(false));

test('strict mode keeps prose and names, and takes out code', () => {
  const prose = 'Call `parsePrice()` in `src/cart.ts` first (it rounds); the rest follows.';
  expect(withoutCode(prose)).toBe(prose);
  for (const code of [
    '```js\nwalrus(1)\n```',
    '~~~\nwalrus',
    '`a + walrus`',
    '\n    walrus 1',
    'const walrus = 1',
    'if (x) { walrus }',
    'walrus(a, b)',
  ]) {
    expect(withoutCode(`It goes so: ${code}`)).toMatch(/^It goes so:\s+\(code left out\)$/);
  }
});

test('any note comes back from its Markdown, however an editor ends the lines', async () => {
  const note = fc.record({
    text: fc
      .array(fc.oneof(fc.string(), fc.constantFrom('---', 'kind: x')))
      .map((lines) => `a${lines.join('\n')}`.trim()),
    kind: fc.constantFrom(...NOTE_KINDS),
    importance: fc.constantFrom('low' as const, 'high' as const),
    author: fc.string({ minLength: 1, maxLength: 20, unit: 'binary' }),
    files: fc.array(fc.string({ minLength: 1, unit: 'binary' })),
  });
  const property = fc.property(note, fc.constantFrom('\n', '\r\n'), (written, end) => {
    expect(noteFromMarkdown(noteToMarkdown(written).replaceAll('\n', end), 'a.md')).toEqual({ ...written });
  });
  await fc.assert(property, { seed: 7 });
});

test('reads a note as people write one, and names what it cannot read', () => {
  expect(
    noteFromMarkdown("---\n# ours\nKind: Decision # why\nfiles: [a.ts, 'b c.ts',]\n---\nUse tabs.\n", 'a.md'),
  ).toMatchObject({ kind: 'decision', files: ['a.ts', 'b c.ts'], text: 'Use tabs.' });
  expect(noteFromMarkdown('Use tabs.', 'a.md')).toMatchObject({ kind: 'finding', author: 'Imported' });
  expect(() => noteFromMarkdown('---\nkind: rumour\n---\nx', 'a.md')).toThrow(/^a\.md: kind/);
});
