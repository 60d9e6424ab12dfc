import { expect, test } from 'vitest';
import { byTask, task, withGomi } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';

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
