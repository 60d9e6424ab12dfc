import { expect, test } from 'vitest';
import { EMPTY_STATE, needsYou, isActive, workTasks } from '../../src/common/run/state.ts';
import { byTask, task, withGomi } from '../support/engine.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { processesRunning } from '../support/running.ts';

const statuses = (run) => Object.fromEntries(workTasks(run).map(({ id, status }) => [id, status]));
const isWorking =
  (...ids: string[]) =>
  (run) =>
    ids.every((id) => statuses(run)[id] === 'working');
const ended = (run) => !isActive(run);
/** Works until it is stopped, unless the user has told it to finish. */
const UNTIL_TOLD = 'if grep -q "says: finish"; then touch $GOMI_TASK_ID; else touch half-$GOMI_TASK_ID; sleep 600; fi';

test('a task starts from its own dependencies alone', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const tasks = [task('a'), task('b', 'qa', 'a'), task('c', 'qa', 'b'), task('other')];
  const run = await gomi.runPlan(tasks, 'seen=$(echo *); echo "$seen" > $GOMI_TASK_ID');
  await gomi.cli('apply', run.runId);
  expect(readFiles(dir)).toEqual({ a: '*\n', b: 'a\n', c: 'a b\n', other: '*\n' });
});

test('the Analyst cannot write, and hands its findings on', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const run = await gomi.runPlan(
    [task('look', 'analyst'), task('do', 'qa', 'look')],
    byTask({ look: 'touch x 2>/dev/null || echo use-$((6*7))', do: 'grep -o "use-[0-9]*" > heard' }),
  );
  await gomi.cli('apply', run.runId);
  expect(readFiles(dir)).toEqual({ heard: 'use-42\n' });
});

test('a failed task blocks only its dependents, and the rest is a partial proposal', async () => {
  const gomi = withGomi(tempDir());
  const run = await gomi.runPlan(
    [task('bad'), task('after', 'qa', 'bad'), task('good')],
    byTask({ bad: 'touch bad; echo no luck >&2; exit 3', '*': 'touch $GOMI_TASK_ID' }),
  );
  expect(run).toMatchObject({
    status: 'partial',
    files: [{ path: 'good' }],
    exitCode: 1,
    error: 'The command exited with status 3: no luck',
  });
  expect(run.report).toContain('**Not done:** Task after');
  expect(await gomi.runPlan([task('a')], 'exit 1')).toMatchObject({ status: 'failed', exitCode: 1 });
  expect(await gomi.runPlan([task('a')], 'echo Nothing to do')).toMatchObject({ status: 'answered', exitCode: 0 });
});

test('conflicting tasks go to a repair task that gets both sides, before their dependent starts', async () => {
  const dir = tempDir({ 'list.txt': 'base\n' });
  const gomi = withGomi(dir);
  const agent = byTask({
    'a|b': 'echo $GOMI_TASK_ID > list.txt',
    'repair-*': "sed -i '/^[<=>|]/d; /base/d' list.txt; echo >> repairs",
    c: 'cp list.txt seen.txt',
  });
  const run = await gomi.runPlan([task('a'), task('b'), task('c', 'qa', 'a', 'b')], agent);
  expect(run.status).toBe('proposed');
  await gomi.cli('apply', run.runId);
  expect(readFiles(dir)).toEqual({ 'list.txt': 'a\nb\n', 'seen.txt': 'a\nb\n', repairs: '\n' });
});

test('a repair that leaves markers fails, and both sides stay reviewable', async () => {
  const gomi = withGomi(tempDir({ 'list.txt': 'base\n' }));
  const run = await gomi.runPlan([task('a'), task('b')], byTask({ 'a|b': 'echo $GOMI_TASK_ID > list.txt' }));
  expect(run).toMatchObject({ status: 'partial', error: expect.stringContaining('conflict markers in list.txt') });
  const { patch, warnings } = await gomi.json('diff', run.runId);
  expect(patch).toMatch(/-base\n\+a\n$/);
  expect(warnings[0].message).toContain('"Task b" conflicts');
  const engine = await gomi.connect();
  expect(await engine.call('task.changes', { runId: run.runId, taskId: 'b' })).toMatchObject([{ path: 'list.txt' }]);
});

test('new check failures go back for a bounded number of repairs', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const check = ['--check', '! ls broken'];
  const mended = await gomi.runPlan(
    [task('a')],
    // The first agent is told the check's command, and the second its output.
    byTask({ a: 'grep -q "! ls broken" && touch broken good', 'repair-1': 'grep -qx broken && rm broken' }),
    ...check,
  );
  expect(mended).toMatchObject({ status: 'proposed', check: 'passed', files: [{ path: 'good' }] });

  const hopeless = await gomi.runPlan([task('a')], 'touch broken $GOMI_TASK_ID', ...check);
  expect(hopeless).toMatchObject({ status: 'proposed', check: 'failed', exitCode: 1 });
  expect(hopeless.files.map(({ path }) => path)).toEqual(['a', 'broken', 'repair-1', 'repair-2']);
  expect(await gomi.cli('apply', hopeless.runId)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--force'),
  });
  expect(readFiles(dir)).toEqual({});
  expect((await gomi.cli('apply', hopeless.runId, '--force')).exitCode).toBe(0);
});

test('the user can stop, message, retry and skip tasks, and pause the run', async () => {
  const engine = await withGomi(tempDir()).connect();
  const runId = await engine.startPlan([task('a'), task('b'), task('c', 'qa', 'b')], UNTIL_TOLD);
  await engine.until(runId, isWorking('a', 'b'));
  await expect.poll(() => engine.call('task.changes', { runId, taskId: 'a' })).toMatchObject([{ path: 'half-a' }]);
  await engine.call('run.pause', { runId });
  for (const taskId of ['a', 'b']) await engine.call('task.stop', { runId, taskId });
  // With nothing left to start, the run ends. The pause outlasts that.
  expect((await engine.until(runId, ended)).status).toBe('failed');
  for (const taskId of ['a', 'c']) await engine.call('task.message', { runId, taskId, text: 'finish' });
  await engine.call('task.retry', { runId, taskId: 'a' });
  await engine.call('task.skip', { runId, taskId: 'b' });
  expect(await engine.run(runId)).toMatchObject({ status: 'working', paused: true });
  expect(statuses(await engine.run(runId))).toEqual({ a: 'queued', b: 'skipped', c: 'queued' });
  await engine.call('run.resume', { runId });
  const run = await engine.until(runId, ended);
  expect(run.status).toBe('proposed');
  expect(run.proposal?.files.map(({ path }) => path)).toEqual(['a', 'c']);
});

test('a hire adds a seat, and a sleeping department waits', async () => {
  const engine = await withGomi(tempDir()).connect();
  await engine.call('settings.change', { concurrency: 1 });
  const runId = await engine.startPlan([task('a'), task('b'), task('c', 'qa')], UNTIL_TOLD);
  await engine.until(runId, isWorking('a'));
  await engine.call('staff.change', { memberId: 'qa', asleep: true });
  expect(statuses(await engine.run(runId))).toEqual({ a: 'working', b: 'queued', c: 'queued' });
  const { memberId } = await engine.call('staff.hire', { role: 'backend' });
  expect((await engine.until(runId, isWorking('b'))).tasks[1]?.memberId).toBe(memberId);
  await expect(engine.call('staff.offboard', { memberId })).rejects.toThrow('is working on "Task b"');
  await engine.call('settings.change', { concurrency: 4 });
  expect(statuses(await engine.run(runId)).c).toBe('queued');
  await engine.call('staff.change', { memberId: 'qa', asleep: false });
  await engine.until(runId, isWorking('c'));
});

test('cancelling keeps finished work and leaves no process', async () => {
  const seconds = `600.${process.pid}`;
  const sleepers = () => processesRunning(['sleep', seconds]).length;
  const gomi = withGomi(tempDir());
  const engine = await gomi.connect();
  const runId = await engine.startPlan(
    [task('a'), task('b', 'qa', 'a')],
    byTask({ a: 'touch a', b: `setsid sleep ${seconds} & sleep ${seconds}` }),
  );
  await expect.poll(sleepers).toBe(2);
  await engine.call('run.cancel', { runId });
  expect(sleepers()).toBe(0);
  expect(await engine.run(runId)).toMatchObject({ status: 'cancelled', proposal: { files: [{ path: 'a' }] } });
  expect((await gomi.cli('apply', runId)).exitCode).toBe(0);
});

test('after the engine is killed, the run resumes without repeating finished tasks', async () => {
  const gomi = withGomi(tempDir());
  const engine = await gomi.connect();
  const runId = await engine.startPlan([task('a'), task('b', 'qa', 'a')], byTask({ a: 'touch a', b: UNTIL_TOLD }));
  await engine.until(runId, isWorking('b'));
  await engine.call('task.message', { runId, taskId: 'b', text: 'finish' });
  process.kill(engine.info.pid, 'SIGKILL');
  await engine.closed;

  const [next, rival] = await Promise.all([gomi.connect(), gomi.connect()]);
  expect(rival.info.pid).toBe(next.info.pid);
  const run = await next.until(runId, ended);
  expect(run.proposal?.files.map(({ path }) => path)).toEqual(['a', 'b']);
  const started = (await next.call('run.events', { runId })).flatMap((event) =>
    event.type === 'task.started' ? [event.taskId] : [],
  );
  expect(started).toEqual(['a', 'b', 'b']);
});

test('a request on an open proposal builds on it', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const agent = 'echo $GOMI_TASK_ID >> log';
  const first = await gomi.runPlan([task('a')], agent);
  expect(await gomi.runPlan([task('a')], agent, '--follows', first.runId)).toMatchObject({
    runId: first.runId,
    status: 'proposed',
  });
  await gomi.cli('apply', first.runId);
  expect(readFiles(dir)).toEqual({ log: 'a\na-1\n' });
});

test('the detected check is confirmed once, also for two runs at once, and can be edited', async () => {
  const engine = await withGomi(tempDir({ 'package.json': '{"scripts": {"test": "exit 1"}}' })).connect();
  await engine.call('settings.change', { trusted: true });
  const start = async () => {
    const options = { route: { name: 'command', command: 'touch a' } } as const;
    return (
      await engine.call('run.start', {
        request: 'x',
        origin: 'ide',
        acceptPlan: true,
        plan: JSON.stringify({ tasks: [task('a')] }),
        options,
      })
    ).runId;
  };
  const [runId, beside] = [await start(), await start()];
  const asking = await Promise.all([runId, beside].map((id) => engine.until(id, (run) => run.questions.length)));
  expect(needsYou({ ...EMPTY_STATE, runs: Object.fromEntries(asking.entries()) })).toHaveLength(1);
  const [question] = asking[0]!.questions;
  expect(question).toMatchObject({ kind: 'check', suggestion: 'npm test' });
  await engine.call('question.answer', { runId, questionId: question!.id, answer: 'ls a' });
  expect((await engine.until(runId, ended)).check).toMatchObject({ command: 'ls a', status: 'passed' });
  expect((await engine.until(beside, ended)).check).toMatchObject({ command: 'ls a', status: 'passed' });
  expect((await engine.until(await start(), ended)).check).toMatchObject({ command: 'ls a', status: 'passed' });
});
