// Old failures against new ones, on what real runners print. Each project starts with one failing test, `old`.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { root } from '../../scripts/repository.ts';
import { requireTools } from '../sandbox/sandboxes.ts';
import { check } from './trees.ts';

requireTools();
const GOCACHE = fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-test-'));
afterAll(() => fs.rmSync(GOCACHE, { recursive: true }));

interface Runner {
  command: string;
  /** Two test files. */
  files: [string, string];
  others?: Record<string, string>;
  source: (tests: [name: string, body: string][]) => string;
  fail: string;
  /** Ends the process without a word. */
  exit: string;
  /** The name of `old` in the first file, and in the second. */
  names: [string, string];
}

const javascript = (head: string, exit = 'await new Promise((done) => setTimeout(done, 100)); process.exit(1)') => ({
  source: (tests: [string, string][]) =>
    head + tests.map(([name, body]) => `it('${name}', async () => { ${body} });\n`).join(''),
  fail: "throw new Error('wrong')",
  exit,
});
const python = { fail: 'assert 1 == 2', exit: '__import__("os")._exit(1)' };
const node = {
  ...javascript("const { it } = require('node:test');\n"),
  files: ['a.test.js', 'b.test.js'],
  names: ['a.test.js > old', 'b.test.js > old'],
} satisfies Partial<Runner>;

const RUNNERS: Record<string, Runner> = {
  node: { ...node, command: 'node --test' },
  tap: { ...node, command: 'node --test --test-reporter=tap' },
  vitest: { ...node, ...javascript(''), command: `node '${root}/node_modules/vitest/vitest.mjs' run --globals` },
  unittest: {
    ...python,
    command: 'python3 -m unittest discover',
    files: ['test_a.py', 'test_b.py'],
    source: (tests) =>
      `import unittest\nclass T(unittest.TestCase):\n${tests.map(([name, body]) => `  def test_${name}(self): ${body || 'pass'}\n`).join('')}`,
    names: ['test_old (test_a.T', 'test_old (test_b.T'],
  },
  pytest: {
    ...python,
    command: 'python3 -m pytest',
    files: ['test_a.py', 'test_b.py'],
    source: (tests) => tests.map(([name, body]) => `def test_${name}():\n  ${body || 'pass'}\n`).join(''),
    names: ['test_a.py::test_old', 'test_b.py::test_old'],
  },
  go: {
    command: 'go test -vet=off ./...',
    files: ['a/a_test.go', 'b/b_test.go'],
    others: { 'go.mod': 'module m\n' },
    source: (tests) =>
      `package p\nimport ("os"; "testing")\nvar _ = os.Exit\n${tests.map(([name, body]) => `func Test_${name}(t *testing.T) { ${body} }\n`).join('')}`,
    fail: 't.Fatal("wrong")',
    exit: 'os.Exit(1)',
    names: ['m/a > Test_old', 'm/b > Test_old'],
  },
};

describe.each(Object.entries(RUNNERS))('%s', (_name, { command, files: [a, b], others, source, fail, exit, names }) => {
  const base = {
    ...others,
    [a]: source([
      ['old', fail],
      ['other', ''],
    ]),
    [b]: source([['old', '']]),
  };
  const run = (edits: Record<string, string>) => check(command, base, edits, { GOCACHE, GOPROXY: 'off' });
  const named = (name: string) => [expect.stringContaining(name)];

  test('an old failure stays old when it moves and passing tests are added', async () => {
    const result = await run({
      [a]: source([
        ['error', ''],
        ['fails', ''],
        ['old', fail],
        ['other', ''],
      ]),
    });
    expect(result, result.log).toMatchObject({
      status: 'failed-before',
      newFailures: [],
      oldFailures: named(names[0]),
    });
  });

  test('mending it and breaking its namesake in another file is a new failure', async () => {
    const result = await run({
      [a]: source([
        ['old', ''],
        ['other', ''],
      ]),
      [b]: source([['old', fail]]),
    });
    expect(result, result.log).toMatchObject({ status: 'failed', newFailures: named(names[1]), oldFailures: [] });
  });

  test('a silent exit after it is a new failure', async () => {
    const result = await run({
      [a]: source([
        ['old', fail],
        ['other', exit],
      ]),
    });
    expect(result.status, result.log).toBe('failed');
  });
});

test("a compiler's old error stays old when it moves, and the same error once more is new", async () => {
  const command = `node '${root}/node_modules/typescript/bin/tsc' --noEmit a.ts`;
  const wrong = "{ const a: number = ''; }\n";
  const name = ["a.ts TS2322: Type 'string' is not assignable to type 'number'."];
  expect(await check(command, { 'a.ts': wrong }, { 'a.ts': `\n${wrong}` })).toMatchObject({
    status: 'failed-before',
    oldFailures: name,
  });
  expect(await check(command, { 'a.ts': wrong }, { 'a.ts': wrong + wrong })).toMatchObject({
    status: 'failed',
    newFailures: name,
  });
});
