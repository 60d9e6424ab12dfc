import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCents } from './src/money.js';

await test('every amount keeps its cents', () => {
  for (let cents = -3000; cents <= 3000; cents += 7) assert.equal(toCents((cents / 100).toFixed(2)), cents);
});
