import { expect, test } from 'vitest';
import { task } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';
import { processesRunning } from '../support/running.ts';
import { taskIdOf } from '../support/shop.ts';
import { calls, withModel } from '../support/with-model.ts';

/** Names the agent's process and its sandbox, as no other can have the same. */
const WHO = 'echo "agent $$ in $(stat -c %i /proc/self/ns/pid) since $(cut -d" " -f22 /proc/1/stat)"';
const agentOf = (output = '') => /agent \d+ in \d+ since \d+/.exec(output)?.[0];

test("a desk's agent takes the next task, and nothing of the last one reaches it", async () => {
  const seconds = `500.${process.pid}`;
  const litter = [
    'echo first-words | tee mine.txt /tmp/left ~/left /dev/shm/left /tmp/agent/left >> kept.txt',
    'export LEFT=first-words; git commit -qam first-words',
    `setsid -f sleep ${seconds} >/dev/null 2>&1`,
  ];
  const look = `${WHO}; echo "$LEFT"; git log --all; grep -rsa 'first-wor[d]s' . /tmp ~ /dev/shm; ls; cat kept.txt`;
  const scripts = {
    a: calls(['bash', { command: `${WHO}; ${litter.join('; ')}` }]),
    b: calls(['bash', { command: look }], ['write', { path: 'b.txt', content: 'b\n' }]),
  };
  const { gomi, model } = await withModel(tempDir({ 'kept.txt': 'original\n' }), (request) =>
    (scripts[taskIdOf(request)!] ?? calls())(request),
  );
  const plan = gomi.planFile([task('a'), task('b', 'frontend')]);
  const run = await gomi.json('run', 'Do it', '--trust', '--yes', '--plan', plan, '--concurrency', '1');
  expect(run.files.map(({ path }) => path)).toEqual(['b.txt', 'kept.txt', 'mine.txt']);

  const [first, second] = ['a', 'b'].map((id) => model.requests.findLast((request) => taskIdOf(request) === id)!);
  expect(agentOf(second.toolResults[0])).toBe(agentOf(first.toolResults[0]) ?? 'some agent');
  expect(second.toolResults[0]).toContain('original');
  expect(JSON.stringify(second.body)).not.toMatch(/first-words|mine\.txt/);
  expect(second.body.messages[0].content).toMatch(/Frontend/i);
  expect(processesRunning(['sleep', seconds])).toEqual([]);
});

test("a job in the shell's background ends with its task", async () => {
  const scripts = {
    a: calls(['bash', { command: '(while :; do echo x > late.txt; sleep 0.05; done) >/dev/null 2>&1 & sleep 0.5' }]),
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
});
