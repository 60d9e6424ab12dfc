// Outputs that could pass for an old failure. Each check here prints a file of its tree, and ends as another says.
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { doubtAbout, findingsReader, oldAndNew } from '../../src/engine/checks/findings.ts';
import { sleeper } from '../sandbox/sandboxes.ts';
import { check } from './trees.ts';

const printing = (before: string, after: string, ending = 'exit 1') =>
  check('cat out; . ./end', { out: before, end: 'exit 1' }, { out: after, end: ending });

function findings(text: string) {
  const reader = findingsReader();
  text.split('\n').forEach(reader.stream());
  return reader.findings();
}

function isOld(before: string, after: string) {
  const [was, now] = [findings(before), findings(after)];
  return oldAndNew(was.failures, now.failures).fresh.length === 0 && !doubtAbout(was, now);
}

const OLD = 'not ok 1 - old\n';

test.each([
  ['a count that has grown', '1 problem', '2 problems'],
  ['a line that comes once more', 'a.c: bad indent', 'a.c: bad indent\na.c: bad indent'],
  ['another value', 'got 1', 'got 2'],
  ['a second test of the same name', OLD, OLD + OLD],
  ['a crash after the old failure', OLD, `${OLD}Segmentation fault`],
  ["a second tool's complaint", OLD, `${OLD}a.js\n  1:1  error  Unexpected var  no-var`],
  ['an error outside any test', OLD, `${OLD}⎯⎯⎯ Unhandled Rejection ⎯⎯⎯`],
  ['a missed coverage threshold', OLD, `${OLD}Jest: "global" coverage threshold for lines (90%) not met: 80%`],
  ['a failure that only the count shows', `${OLD}# fail 1`, `${OLD}# fail 2`],
  ['tests that have not run', `${OLD}# pass 9`, `${OLD}# pass 4`],
  ['silence', OLD, ''],
  ['a package that does not build', '--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm/a\t0.1s', 'FAIL\tm/a [build failed]'],
])('%s is a new failure', (_what, before, after) => expect(isOld(before, after)).toBe(false));

test.each([
  ['other times and positions', 'a.c:3:1: bad, in 1.5s at 10:00:01', 'a.c:9:4: bad, in 20 ms at 11:30:00'],
  ['one of two mended', `${OLD}not ok 2 - other\n# fail 2`, `${OLD}# fail 1`],
  ['a new test that logs', OLD, `listening on 3000\nok 2 - an error is thrown\n${OLD}`],
])('with %s, a failure is still old', (_what, before, after) => expect(isOld(before, after)).toBe(true));

test.each([
  [
    'Jest',
    'FAIL j/a.test.js\n  ● suite › old\n\nFAIL j/b.test.js (5.1 s)\n  ● Test suite failed to run\nPASS j/c.test.js\n  ● Console\nSummary of all failing tests\nFAIL j/a.test.js\n  ● suite › old',
    ['j/a.test.js > suite › old', 'j/b.test.js > Test suite failed to run'],
  ],
  [
    'Mocha',
    '  1) top\n  1 failing\n\n  1) suite\n       old:\n     Error: x\n      at Context.<anonymous> (m/a.js:1:43)',
    ['m/a.js > suite > old'],
  ],
  [
    'Cargo',
    'test ok ... ok\ntest a::old ... FAILED\ntest src/lib.rs - f (line 1) ... FAILED',
    ['a::old', 'src/lib.rs - f'],
  ],
  ['pytest', 'FAILED test_a.py::test_p[x - y] - assert 0\nERROR test_b.py', ['test_a.py::test_p[x - y]', 'test_b.py']],
  ['TAP', 'not ok 2 - later # TODO\nnot ok 3 with no dash', ['with no dash']],
])('the names in the output of %s', (_runner, output, names) => expect(findings(output).failures).toEqual(names));

test('whatever surrounds it, an output equals itself, and one more failing test is new', async () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom(
      OLD,
      '✖ a (1ms)',
      'test at a.js:1:1',
      'FAIL',
      '--- FAIL: T',
      'FAIL\tm\t1s',
      'FAIL a.js',
      '  ● a',
      '  1 failing',
      '  1) a',
      '  1) a:',
      "  location: 'a:1:1'",
      '3 passed',
      'Summary of all failing tests',
    ),
  );
  const failure = fc.constantFrom(
    'not ok 1 - old',
    '✖ a (1ms)',
    ' FAIL  a > b',
    '--- FAIL: T',
    'FAILED a.py::b',
    'test a ... FAILED',
  );
  await fc.assert(
    fc.property(fc.array(line), failure, (lines, added) => {
      const text = lines.join('\n');
      expect(isOld(text, text)).toBe(true);
      expect(isOld(text, `${text}\n\n${added}`)).toBe(false);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('another exit status is a new failure, and the log says why', async () => {
  expect(await printing(OLD, OLD)).toMatchObject({ status: 'failed-before', oldFailures: ['old'] });
  expect(await printing(OLD, OLD, 'exit 2')).toMatchObject({
    status: 'failed',
    log: expect.stringContaining('It ends with 2, and ended with 1'),
  });
  expect(await printing(OLD, OLD, 'exit 0')).toMatchObject({ status: 'passed', oldFailures: [] });
});

test('an old failure that keeps the tests from running is not taken for harmless', async () => {
  const lint = 'echo "a.js: bad indent"; exit 1';
  const stopped = {
    status: 'failed',
    cannotStart: true,
    log: expect.stringContaining('nothing shows that a test has run'),
  };
  const base = { lint, tests: 'exit 0', 'package.json': '{"scripts": {"pretest": "sh lint", "test": "sh tests"}}' };
  const broken = { tests: 'echo "not ok 1 - new"; exit 1' };
  expect(await check('sh lint && sh tests', base, broken)).toMatchObject(stopped);
  expect(await check('npm test', base, broken, { PATH: process.env.PATH })).toMatchObject(stopped);
  expect((await check('cd . && export A=1 && sh lint', base, broken)).status).toBe('failed-before');
  expect((await check('true && sh tests', { ...base, ...broken }, { other: '' })).status).toBe('failed-before');
});

test('a failure far above the end of a long log, in colour and with CRLF, still counts', async () => {
  const noise = 'the same line again\n'.repeat(20_000);
  const result = await printing(`${noise}${OLD}`, `\x1b[31mnot ok 7 - early\x1b[0m\r\n${noise}${OLD.trim()}`);
  expect(result).toMatchObject({ status: 'failed', newFailures: ['early'], oldFailures: ['old'] });
  expect(result.log.length).toBeLessThanOrEqual(100_000);
  expect((await printing(noise, `something else\n${noise}`)).status).toBe('failed');
});

test('an output with too many failures to keep is never an old failure', () => {
  const flood = OLD.repeat(21_000);
  expect(isOld(flood, flood)).toBe(false);
  const word = (index: number) => index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[+digit]!);
  const lines = Array.from({ length: 200_100 }, (_, index) => word(index)).join('\n');
  expect(isOld(lines, lines)).toBe(false);
});

test('a check that does not end is stopped after 30 minutes with its output so far, and is not run again', async () => {
  const deadline = new AbortController();
  using timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  const { leaveThree, count } = sleeper();
  const checking = check(`echo "waiting for the database"; ${leaveThree}; wait`, {}, { a: '' });
  await expect.poll(count).toBe(3);
  // One turn of the loop reads what it has printed by now.
  await setImmediate();
  deadline.abort();
  expect(await checking).toMatchObject({
    status: 'failed',
    log: expect.stringMatching(/\nwaiting for the database\n.*Stopped after 30 minutes/s),
  });
  expect([timeout.mock.calls, count()]).toEqual([[[30 * 60_000]], 0]);
});

test('a failed install fails the check, which does not run', async () => {
  const result = await check('echo ran', {}, { 'go.mod': 'not a manifest' }, { GOPROXY: 'off' });
  expect(result).toMatchObject({
    status: 'failed',
    log: expect.stringMatching(/^\$ go mod download\n.*The install failed/s),
  });
  expect(result.log).not.toContain('ran');
});

test('a cancelled check gives no verdict', async () => {
  await expect(check('sleep 600', {}, {}, {}, AbortSignal.timeout(500))).rejects.toThrow('timeout');
});

test('a check that is killed says so', async () => {
  expect(await printing('', '', 'kill -KILL $$')).toMatchObject({
    status: 'failed',
    log: expect.stringContaining('It was ended by SIGKILL.'),
  });
});
