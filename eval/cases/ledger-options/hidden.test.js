import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const ledger = (...args) => spawnSync(process.execPath, ['src/cli.js', ...args], { encoding: 'utf8' });

await test('--month and --json', () => {
  writeFileSync('in.csv', 'date,category,amount,note\n2026-01-31,food,1,\n2026-02-01,food,2.5,\n2026-02-09,rent,4,\n');
  assert.equal(ledger('in.csv', '--month', '2026-02').stdout, 'food: 2.50\nrent: 4.00\n');
  assert.deepEqual(JSON.parse(ledger('--json', '--month', '2026-01', 'in.csv').stdout), { food: 100 });
  assert.equal(ledger('in.csv', '--month', '2026-13').status, 2);
  assert.match(readFileSync('README.md', 'utf8'), /--month/);
});
