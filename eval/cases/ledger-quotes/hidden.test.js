import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseCsv } from './src/csv.js';

await test('a spreadsheet export', () => {
  assert.deepEqual(parseCsv('\uFEFFa,b\r\n"x, y","say ""hi"""\r\n\r\n"two\nlines",\r\n'), [
    { a: 'x, y', b: 'say "hi"' },
    { a: 'two\nlines', b: '' },
  ]);
  assert.deepEqual(parseCsv('a,b\n1,2'), [{ a: '1', b: '2' }]);
});
