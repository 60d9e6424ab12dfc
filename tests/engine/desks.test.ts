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

test("a desk's agent takes the next task, and nothing of the last one reaches it", async () => {
  const litter = ['mine.txt', 'kept.txt', '/tmp/left', '~/left', '/dev/shm/left', '/tmp/agent/left', '.git/left'];
  // Made now, as a checkout under /tmp would show this file itself to the search.
  const mark = String(process.hrtime.bigint());
  const who = ['read', { path: '/proc/1/stat' }] as [string, object];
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

test("a job in the shell's background ends with its task", async () => {
  const seconds = `500.${process.pid}`;
  const jobs = `setsid -f sleep ${seconds}; (while :; do echo x > late.txt; sleep 0.05; done) &`;
  const scripts = {
    a: calls(['bash', { command: `{ ${jobs} } >/dev/null 2>&1; sleep 0.5` }]),
    b: calls(['bash', { command: 'sleep 1; ls' }]),
  };
  const { gomi, model } = await withModel(tempDir({ 'kept.txt': '' }), (request) =>
    (scripts[taskIdOf(request)!] ?? calls())(request),
  );
  const plan = gomi.planFile([task('a'), task('b')]);
  const run = await gomi.json('run', 'Do it', '--trust', '--yes', '--plan', plan, '--concurrency', '1');
  expect(run.files).toMatchObject([{ path: 'late.txt' }]);
  const listing = model.requests.findLast((request) => taskIdOf(request) === 'b')?.toolResults[0];
  expect(listing).toContain('kept.txt');
  expect(listing).not.toContain('late.txt');
  expect(processesRunning(['sleep', seconds])).toEqual([]);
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
