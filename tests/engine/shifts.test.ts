import { expect, test } from 'vitest';
import { openEventLog } from '../../src/engine/log/event-log.ts';
import { isGuarded } from '../../src/engine/tasks/attend.ts';
import { gomiHome, workspaceStateDir } from '../../src/platform/home.ts';
import { byTask, task, withGomi } from '../support/engine.ts';
import { tempDir, writeFiles } from '../support/files.ts';

const start = (command: string, more: object) => ({
  request: 'Do it',
  origin: 'ide' as const,
  options: { route: { name: 'command', command } },
  ...more,
});

test('a script can cancel a run whose plan waits', async () => {
  const gomi = withGomi(tempDir());
  const engine = await gomi.connect();
  const plan = JSON.stringify({ tasks: [task('a'), task('b')] });
  const { runId } = await engine.call('run.start', start('touch x', { trust: true, plan }));
  await engine.until(runId, (run) => run.snapshot);
  expect((await gomi.cli('cancel', runId)).exitCode).toBe(0);
  expect(await engine.run(runId)).toMatchObject({ status: 'cancelled', tasks: [] });
});

test('a second plan does not ask for the check a second time', async () => {
  const engine = await withGomi(tempDir({ 'package.json': '{"scripts": {"test": "true"}}' })).connect();
  await engine.call('settings.change', { trusted: true });
  const plan = (id: string) => `echo '${JSON.stringify({ tasks: [task(id)] })}'`;
  const agent = byTask({ '@plan': plan('a'), a: 'exit 1', '@replan': plan('b'), b: 'touch b' });
  const { runId } = await engine.call('run.start', start(agent, { acceptPlan: true }));
  const { questions } = await engine.until(runId, (run) => run.proposal);
  expect(questions).toHaveLength(1);
  await engine.call('question.answer', { runId, questionId: questions[0]!.id, answer: 'No check' });
  await engine.until(runId, (run) => run.status === 'proposed');
});

test("the client's own policy file forbids unconfined agents, whoever started the engine", () => {
  const dir = tempDir({ 'policy.json': '{"allowUnconfined": false}' });
  const log = openEventLog(`${dir}/events.db`)!;
  log.changeSettings({ allowUnconfined: true });
  const office = { confinement: 'none', log } as const;
  expect([isGuarded(office, {}), isGuarded(office, { GOMI_POLICY_FILE: `${dir}/policy.json` })]).toEqual([false, true]);
  log.close();
});

test('notes that cannot be opened do not cost a task its finished work', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  writeFiles(workspaceStateDir(gomiHome(gomi.env), dir), { 'notes.db': 'not a database' });
  const run = await gomi.runPlan([task('a')], `touch a; echo '{"summary": "Done", "findings": ["Use tabs"]}'`);
  expect(run).toMatchObject({
    status: 'proposed',
    files: [{ path: 'a' }],
    report: expect.stringContaining('Use tabs'),
  });
});
