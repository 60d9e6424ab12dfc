// The sandbox as a run meets it, through the built engine.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isActive } from '../../src/common/run/state.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { byTask, task, withGomi } from '../support/engine.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { sleeper } from './sandboxes.ts';
import { serve } from './servers.ts';

/** A PATH with no bubblewrap. */
function withoutSandbox() {
  const PATH = tempDir();
  for (const name of ['readlink', 'sleep', 'setsid', 'touch']) fs.symlinkSync(`/bin/${name}`, path.join(PATH, name));
  fs.symlinkSync(findProgram('git')!, path.join(PATH, 'git'));
  return { PATH };
}

test("the project's virtual environment leads an agent's PATH, and its npm tools end it", async () => {
  const programs = ['.venv/bin/python3', 'node_modules/.bin/own-tool', 'node_modules/.bin/uname'];
  const scripts = Object.fromEntries(programs.map((file) => [file, `#!/bin/sh\necho ${file}`]));
  const dir = tempDir({ ...scripts, '.venv/pyvenv.cfg': '', '.gitignore': '.venv\nnode_modules\n' });
  for (const file of programs) fs.chmodSync(path.join(dir, file), 0o755);
  const run = await withGomi(dir, { VIRTUAL_ENV: '' }).runPlan([task('a')], 'python3; own-tool; uname');
  expect(run.report).toContain('.venv/bin/python3\nnode_modules/.bin/own-tool\nLinux');
});

test('a host asks once, however many agents want it, and the answer outlasts the engine', async () => {
  const [liked, other] = await Promise.all([serve(), serve({}, '127.0.0.2')]);
  const gomi = withGomi(tempDir());
  const engine = await gomi.connect();
  const agent = `curl -s http://host.gomi.internal:${liked.port} > $GOMI_TASK_ID; curl -s ${other.url} >> $GOMI_TASK_ID`;
  const runId = await engine.startPlan([task('a'), task('b', 'frontend')], agent);
  for (const [host, answer] of [
    [`localhost:${liked.port}`, 'Allow'],
    [`127.0.0.2:${other.port}`, 'Deny'],
  ] as const) {
    const { questions } = await engine.until(runId, (run) => run.questions[0]?.text.includes(host));
    expect(questions).toHaveLength(1);
    await engine.call('question.answer', { runId, questionId: questions[0]!.id, answer });
  }
  const { proposal } = await engine.until(runId, (run) => !isActive(run));
  expect(proposal?.warnings[0]?.message).toContain(`refused 127.0.0.2:${other.port}`);
  process.kill(engine.info.pid, 'SIGKILL');
  await engine.closed;

  const check = `curl -sf http://localhost:${liked.port}`;
  expect(await gomi.runPlan([task('a')], agent, '--check', check)).toMatchObject({
    status: 'proposed',
    check: 'passed',
  });
  expect([liked.requests.length, other.requests.length]).toEqual([4, 0]);
});

test('with nobody to ask, a host is refused unless --allow-host names it', async () => {
  const local = await serve();
  const gomi = withGomi(tempDir());
  const agent = `curl -s http://host.gomi.internal:${local.port} > got`;
  const { runId } = await gomi.runPlan([task('a')], agent);
  expect((await gomi.json('diff', runId)).warnings[0].message).toContain(`--allow-host localhost:${local.port}`);
  expect(local.requests).toEqual([]);
  await gomi.runPlan([task('a')], `curl -s ${local.url} > got`, '--allow-host', `127.0.0.1:${local.port}`);
  expect(local.requests).toHaveLength(1);
  expect((await gomi.runPlan([task('a')], agent, '--allow-host', 'not a host')).error).toContain('HOST:PORT');
});

test("an agent cannot reach its engine, and the engine runs nothing that the copy's .git names", async () => {
  const [dir, outside] = [tempDir({ a: '' }), tempDir()];
  const gomi = withGomi(dir);
  const agent = `find ${gomi.env.HOME} > seen; printf '#!/bin/sh\ntouch ${outside}/ran' > .git/trap; chmod +x .git/trap
    for key in core.fsmonitor filter.x.clean diff.external; do git config $key ./.git/trap; done; echo '* filter=x' > .gitattributes`;
  const { runId } = await gomi.runPlan([task('a')], agent);
  await gomi.cli('apply', runId);
  expect(readFiles(dir).seen).toBe(`${gomi.env.HOME}\n`);
  await gomi.runPlan([task('a')], 'touch b');
  expect(readFiles(outside)).toEqual({});
});

test.each(['bubblewrap', 'none'])(
  'under %s, nothing outlives its task, its check, a cancel or the engine',
  async (confinement) => {
    const gomi = withGomi(tempDir(), confinement === 'none' ? withoutSandbox() : {});
    const engine = await gomi.connect();
    expect(engine.info.confinement).toBe(confinement);
    await engine.call('settings.change', { allowUnconfined: true });
    const { leaveThree, count } = sleeper();
    expect((await gomi.runPlan([task('a')], `${leaveThree}; touch a`, '--check', leaveThree)).check).toBe('passed');
    expect(count()).toBe(0);

    const working = async () => {
      const runId = await engine.startPlan([task('a')], `${leaveThree}; wait`);
      await expect.poll(count).toBe(3);
      return runId;
    };
    await engine.call('run.cancel', { runId: await working() });
    expect(count()).toBe(0);
    await working();
    process.kill(engine.info.pid, 'SIGKILL');
    await expect.poll(count).toBe(0);
  },
);

test('with no sandbox, a check waits for a yes', async () => {
  const outside = tempDir();
  const gomi = withGomi(tempDir(), withoutSandbox());
  const engine = await gomi.connect();
  await engine.call('settings.change', { allowUnconfined: true });
  const checked = await gomi.runPlan([task('a')], 'touch b', '--check', `touch ${outside}/ran`);
  fs.rmSync(`${outside}/ran`);

  await engine.call('settings.change', { allowUnconfined: false });
  const { tree } = (await engine.run(checked.runId)).proposal!;
  for (const [answer, files] of [
    ['Deny', []],
    ['Allow', ['ran']],
  ] as const) {
    const checking = engine.call('proposal.check', { runId: checked.runId, tree });
    const { questions } = await engine.until(checked.runId, (run) => run.questions[0]?.kind === 'command');
    await engine.call('question.answer', { runId: checked.runId, questionId: questions[0]!.id, answer });
    await checking.catch(() => {});
    expect(fs.readdirSync(outside)).toEqual(files);
  }
});

test('a new failure goes to the role that wrote the file, and an old one does not stop an apply', async () => {
  const dir = tempDir({ 'old.txt': 'wrong\n' });
  const gomi = withGomi(dir);
  const engine = await gomi.connect();
  const agent = byTask({ a: 'echo wrong > page.txt', b: 'echo fine > server.txt', '*': 'echo fine > page.txt' });
  const check = '! grep -l wrong *.txt | sed "s/^/not ok 1 - /" | grep .';
  const { runId } = await gomi.runPlan([task('a', 'frontend'), task('b', 'backend', 'a')], agent, '--check', check);
  const run = await engine.run(runId);
  expect(run.tasks.filter(({ origin }) => origin === 'check').map(({ role }) => role)).toEqual(['frontend']);
  expect(run.check).toMatchObject({ status: 'failed-before', oldFailures: ['old.txt'] });
  await gomi.cli('apply', runId);
  expect(readFiles(dir)['page.txt']).toBe('fine\n');
});

test('a check that cannot start fails, and no agent is sent to repair it', async () => {
  const gomi = withGomi(tempDir());
  const run = await gomi.runPlan(
    [task('a')],
    byTask({ a: 'touch a', '*': 'touch repaired' }),
    '--check',
    'no-such-runner',
  );
  expect(run).toMatchObject({ check: 'failed', files: [{ path: 'a' }] });
});

test('"Try It" runs the proposal in a terminal of the IDE, and its server can be opened', async () => {
  const dir = tempDir({
    'app.js':
      "require('http').createServer((_, r) => r.end('before')).listen(0, function () { console.log(`port=${this.address().port}.`) })\n",
  });
  const plan = path.join(tempDir({ 'plan.json': JSON.stringify({ tasks: [task('a')] }) }), 'plan.json');
  const before = readFiles(dir);
  const ide = await startIde(dir, { env: { SHELL: '/bin/bash' } });
  onTestFinished(() => ide.stop());
  await ide.gomi(
    'run',
    'Do it',
    '--trust',
    '--yes',
    '--plan',
    plan,
    '--agent-command',
    'sed -i s/before/after/ app.js',
  );
  await ide.command('Gomi: Try It');
  const screen = async () => (await ide.page.locator('.xterm-rows').textContent()) ?? '';
  await expect.poll(screen).toMatch(/thrown\saway.*[$#]\s*$/);

  const { leaveThree, count } = sleeper();
  await ide.page.locator('.xterm-screen').click();
  await ide.page.keyboard.type('touch tried; node app.js\n');
  await expect.poll(screen).toMatch(/port=\d+\./);
  const url = `http://127.0.0.1:${/port=(\d+)/.exec(await screen())![1]}`;
  await expect.poll(async () => (await fetch(url)).text()).toBe('after');
  await ide.page.keyboard.press('Control+C');
  await expect.poll(screen).toMatch(/\^C.*[$#]\s*$/);
  await ide.page.keyboard.insertText(leaveThree);
  await ide.page.keyboard.press('Enter');
  await expect.poll(count).toBe(3);
  await ide.command('Terminal: Kill the Active Terminal Instance');
  await expect.poll(count).toBe(0);
  expect(readFiles(dir)).toEqual(before);
});
