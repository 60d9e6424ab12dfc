import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { OMP_PROVIDERS } from '../../src/engine/agents/omp/omp-providers.ts';
import { task } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';
import { processesRunning } from '../support/running.ts';
import { taskIdOf } from '../support/shop.ts';
import { calls, withModel } from '../support/with-model.ts';

/** Tells one sandbox from another, by the moment at which its first process began. */
const sandboxOf = (stat = '') => /\(\w+\)(?: \S+){19} (\d+)/.exec(stat)?.[1];
const who = ['read', { path: '/proc/1/stat' }] as [string, object];

test("a desk's agent takes the next task, and nothing of the last one reaches it", async () => {
  const litter = ['mine.txt', 'kept.txt', '/tmp/left', '~/left', '/dev/shm/left', '/tmp/agent/left', '.git/left'];
  // Made now, as a checkout under /tmp would show this file itself to the search.
  const mark = String(process.hrtime.bigint());
  const look = `ls; cat kept.txt; grep -rsa 'words-[0-9]\\{9\\}' . /tmp ~ /dev/shm`;
  const scripts = {
    a: calls(who, ...litter.map((file): [string, object] => ['write', { path: file, content: `words-${mark}\n` }])),
    b: calls(who, ['bash', { command: look }], ['write', { path: 'b.txt', content: 'b\n' }]),
  };
  const { gomi, model } = await withModel(tempDir({ 'kept.txt': 'original\n' }), (request) =>
    (scripts[taskIdOf(request)!] ?? calls())(request),
  );
  const plan = gomi.planFile([task('a'), task('b', 'frontend')]);
  const run = await gomi.json('run', 'Do it', '--trust', '--yes', '--plan', plan, '--concurrency', '1');
  expect(run.files.map((file) => file.path)).toEqual(['b.txt', 'kept.txt', 'mine.txt']);

  const [first, second] = ['a', 'b'].map((id) => model.requests.findLast((request) => taskIdOf(request) === id)!);
  expect(first.toolResults.slice(1)).toEqual(litter.map(() => expect.stringContaining('Successfully wrote')));
  expect(sandboxOf(second.toolResults[0])).toBe(sandboxOf(first.toolResults[0]) ?? 'some sandbox');
  expect(second.toolResults[1]).toContain('original');
  expect(JSON.stringify(first.body)).toContain(mark);
  expect(JSON.stringify(second.body)).not.toMatch(new RegExp(`${mark}|mine\\.txt`));
  expect(second.body.messages[0].content).toMatch(/Frontend/i);
});

// With `pty`, OMP runs the command in its own process.
test.each([false, true])("a job in the shell's background ends with its task, pty %s", async (pty) => {
  const seconds = `500.${process.pid}`;
  const jobs = `setsid -f sleep ${seconds}; (while :; do echo x > late.txt; sleep 0.05; done) &`;
  const scripts = {
    a: calls(who, ['bash', { command: `umask 077; { ${jobs} } >/dev/null 2>&1; sleep 0.5`, pty }]),
    b: calls(who, ['bash', { command: 'sleep 1; ls; umask' }]),
  };
  const { gomi, model } = await withModel(tempDir({ 'kept.txt': '' }), (request) =>
    (scripts[taskIdOf(request)!] ?? calls())(request),
  );
  const plan = gomi.planFile([task('a'), task('b')]);
  const run = await gomi.json('run', 'Do it', '--trust', '--yes', '--plan', plan, '--concurrency', '1');
  expect(run.files).toMatchObject([{ path: 'late.txt' }]);
  const [first, second] = ['a', 'b'].map((id) => model.requests.findLast((request) => taskIdOf(request) === id)!);
  expect(sandboxOf(second.toolResults[0]) === sandboxOf(first.toolResults[0])).toBe(!pty);
  const listing = second.toolResults[1];
  expect(listing).toContain(execFileSync('sh', ['-c', 'umask'], { encoding: 'utf8' }));
  expect(listing).toContain('kept.txt');
  expect(listing).not.toContain('late.txt');
  expect(processesRunning(['sleep', seconds])).toEqual([]);
});

test('commands run in bash, with their folder, variables, status and time limit, and `npm test` keeps the desk', async () => {
  const seconds = `501.${process.pid}`;
  const bash = (command: string, more = {}): [string, object] => ['bash', { command, ...more }];
  const scripts = {
    a: calls(
      who,
      bash('echo " one"; echo two >&2; [[ $WORD == "a b" ]] && basename "$PWD"; cat; exit 3', {
        cwd: 'sub',
        env: { WORD: 'a b' },
      }),
      bash(`echo begun; sleep ${seconds} | cat`, { timeout: 1 }),
      bash(`grep -sla '${seconds.replace('.', '[.]')}' /proc/*/cmdline | wc -l`),
      bash('(while :; do echo tick | tee -a /tmp/ticks; sleep 0.05; done) &'),
      bash('rm /tmp/ticks; until test -s /tmp/ticks; do sleep 0.05; done; echo still serving', { timeout: 30 }),
      bash('yes é | head -c 3000000; echo en'),
      bash('npm test'),
    ),
    b: calls(who, bash('echo "changed: true" >> /tmp/agent/worker.yml')),
    c: calls(who),
  };
  const dir = tempDir({ 'sub/kept.txt': '', 'package.json': '{"scripts": {"test": "echo tested"}}' });
  const { gomi, model } = await withModel(dir, (request) => (scripts[taskIdOf(request)!] ?? calls())(request));
  const plan = gomi.planFile([task('a'), task('b'), task('c')]);
  await gomi.json('run', 'Do it', '--trust', '--yes', '--no-check', '--plan', plan, '--concurrency', '1');
  const [a, b, c] = ['a', 'b', 'c'].map((id) => model.requests.findLast((request) => taskIdOf(request) === id)!);
  const [sandbox, failed, timedOut, left, , served, long, tested] = a.toolResults;
  expect(failed).toMatch(/ one\ntwo\nsub\n[^]*code 3/);
  expect(timedOut).toMatch(/begun[^]*timed out/i);
  expect(left).toMatch(/^0\n/);
  expect(served).toContain('still serving');
  expect(long).not.toContain('\uFFFD');
  expect(long).toMatch(/en\n[^]*truncated/);
  expect(tested).toContain('tested');
  expect(JSON.stringify(a.body.tools)).toContain('each command in a new shell');
  expect(sandboxOf(b.toolResults[0])).toBe(sandboxOf(sandbox) ?? 'some sandbox');
  expect(sandboxOf(c.toolResults[0])).not.toBe(sandboxOf(sandbox));
});

test('every provider of the bundled OMP is among those that workers switch off', () => {
  const list = `
    const { getBundledProviders } = await import('@oh-my-pi/pi-catalog/models');
    const { PROVIDER_DESCRIPTORS } = await import('@oh-my-pi/pi-catalog/provider-models');
    console.log([...getBundledProviders(), ...PROVIDER_DESCRIPTORS.map(({ providerId }) => providerId)].join());`;
  const options = { cwd: path.dirname(dist.bun), env: { HOME: tempDir() }, encoding: 'utf8' } as const;
  const known = execFileSync(dist.bun, ['--no-install', '--eval', list], options).trim().split(',');
  expect(OMP_PROVIDERS).toEqual(expect.arrayContaining(known));
});
