import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const ledger = (...args) => spawnSync(process.execPath, ['src/cli.js', ...args], { encoding: 'utf8' });

const rows = [
  '2026-02-01,,8,BAKERY',
  '2026-02-02,food,4.5,',
  '2026-01-05,food,10,',
  '2026-01-06,,3,taxi',
  '2026-01-07,fun,1,bakery',
];
writeFileSync('in.csv', ['date,category,amount,note', ...rows].join('\n'));
const run = (config) => {
  writeFileSync('config.json', JSON.stringify(config));
  const { stdout, status } = ledger('in.csv', '--config', 'config.json');
  return [status, ...stdout.trim().split('\n')];
};

await test('rules and budgets', () => {
  const rules = [
    { match: 'Bakery', category: 'food' },
    { match: 'bake', category: 'wrong' },
  ];
  const report = ['food: 22.50', 'fun: 1.00', 'other: 3.00'];
  assert.deepEqual(run({ rules }), [0, ...report]);
  assert.deepEqual(run({ rules, budgets: { food: 10, other: 2 } }), [
    1,
    ...report,
    'OVER 2026-01 other by 1.00',
    'OVER 2026-02 food by 2.50',
  ]);
});
