import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseCsv } from '../src/csv.js';
import { renderReport } from '../src/report.js';

await test('sums each category', () => {
  const rows = parseCsv('date,category,amount,note\n2026-01-02,rent,5,\n2026-01-03,food,1.5,\n2026-01-04,food,2,\n');
  assert.equal(renderReport(rows), 'food: 3.50\nrent: 5.00');
});
