import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { isActive } from '../../src/common/run/state.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { task } from '../support/engine.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { calls, withModel } from '../support/with-model.ts';

test('a bad plan is retried once with the reason, and then fails clearly', async () => {
  const plan = { tasks: [task('a', 'backend', 'a')] };
  const { gomi, model } = await withModel(tempDir(), () => ({ text: JSON.stringify(plan) }));
  const run = await gomi.json('run', 'Do it', '--trust', '--yes');
  expect(run).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/no usable plan in two tries.*cycle: a → a/),
  });
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1]?.prompt).toContain('cycle: a → a');
});

test("a write to the workspace's absolute path lands in the proposal, and the shell sees no key", async () => {
  const dir = tempDir({ 'bunfig.toml': 'preload = ["./boom.js"]\n', 'boom.js': 'process.exit(9);\n' });
  const before = readFiles(dir);
  const script = calls(
    ['write', { path: path.join(dir, 'stray.txt'), content: 'x\n' }],
    ['bash', { command: 'env; cat /proc/*/environ' }],
  );
  const { runOne, model } = await withModel(dir, script, { GOMI_CLOUD_LLM_API_KEY: 'made-up-key-77' });
  expect(await runOne()).toMatchObject({ status: 'proposed', files: [{ path: 'stray.txt' }] });
  expect(readFiles(dir)).toEqual(before);
  expect(model.requests.at(-1)?.toolResults[1]).toContain('OMP_SKIP_SETUP=1');
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain('made-up-key-77');
});

test('an agent asks the user, and hears a message in mid-turn', async () => {
  const { start } = await withModel(tempDir(), ({ toolResults, prompt, body }) => {
    const ask = body.tools.find((tool) => tool.function.name.includes('ask_user')).function.name;
    if (toolResults.length === 0) return { tool: ask, args: { question: 'Which colour?', options: ['red', 'teal'] } };
    const size = /The user says: (\w+)/.exec(prompt)?.[1];
    if (!size) return toolResults.length === 1 ? { tool: 'bash', args: { command: 'sleep 300' } } : { text: 'Slept.' };
    return { text: `${size} and ${toolResults[0]}` };
  });
  const { engine, runId } = await start();
  const [question] = (await engine.until(runId, (run) => run.questions.length)).questions;
  expect(question).toMatchObject({ kind: 'agent', taskId: 'a', text: 'Which colour?', options: ['red', 'teal'] });
  await engine.call('question.answer', { runId, questionId: question!.id, answer: 'teal' });
  await engine.until(runId, (run) => run.tasks[0]?.activity === 'running');
  await engine.call('task.message', { runId, taskId: 'a', text: 'large' });
  expect((await engine.until(runId, (run) => !isActive(run))).tasks[0]?.result?.summary).toBe('large and teal');
});

test('with no sandbox, file tools stay in the copy, the shell asks, and other programs are refused', async () => {
  const outside = tempDir({ 'private.txt': 'private words\n' });
  const dir = tempDir({ 'a.txt': 'a\n' });
  fs.symlinkSync(outside, path.join(dir, 'link'));
  const before = readFiles(dir);
  const bin = tempDir();
  for (const name of ['readlink', 'cp', 'rm', 'chmod', 'touch', 'bash'])
    fs.symlinkSync(`/bin/${name}`, path.join(bin, name));
  fs.symlinkSync(findProgram('git')!, path.join(bin, 'git'));
  const script = calls(
    ['write', { path: path.join(dir, 'a.txt'), content: 'x' }],
    ['write', { path: 'link/new.txt', content: 'x' }],
    ['read', { path: `${outside}/private.txt:1-5` }],
    ['grep', { pattern: 'words', path: `a.txt;${outside}` }],
    ['bash', { command: 'touch denied' }],
    ['bash', { command: 'touch allowed' }],
    ['write', { path: 'inside.txt', content: 'x' }],
  );
  const { gomi, model, start } = await withModel(dir, script, { PATH: bin });
  expect((await gomi.runPlan([task('a')], 'touch x')).error).toContain('allowUnconfined');

  const { engine, runId } = await start();
  for (const [command, answer] of [
    ['touch denied', 'Deny'],
    ['touch allowed', 'Allow'],
  ] as const) {
    const { questions } = await engine.until(runId, (run) => run.questions[0]?.text.includes(command));
    await engine.call('question.answer', { runId, questionId: questions[0]!.id, answer });
  }
  const run = await engine.until(runId, (current) => !isActive(current));
  expect(run.proposal?.files.map((file) => file.path)).toEqual(['allowed', 'inside.txt']);
  expect(model.requests.at(-1)?.toolResults.slice(0, 4)).toEqual(
    Array(4).fill(expect.stringContaining('outside your copy')),
  );
  expect(readFiles(dir)).toEqual(before);
  expect(readFiles(outside)).toEqual({ 'private.txt': 'private words\n' });

  await gomi.cli('config', 'allowUnconfined', 'true');
  expect((await gomi.runPlan([task('a')], 'touch x')).status).toBe('proposed');
});
