import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isActive, workTasks } from '../../src/common/run/state.ts';
import { readVerdicts } from '../../src/engine/orchestrator/criteria.ts';
import { cursorRule } from '../../src/engine/tasks/instructions.ts';
import { task } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';
import { isPlanning, taskIdOf } from '../support/shop.ts';
import { withModel } from '../support/with-model.ts';

const json = (value: unknown) => ({ text: JSON.stringify(value) });
/** Writes a file named after the task, and ends. */
const writeOwnFile = (request) =>
  request.toolResults.length === 0
    ? { tool: 'write', args: { path: `${taskIdOf(request)}.txt`, content: 'x\n' } }
    : { text: 'Done.' };
const paths = ({ files }) => files.map((file) => file.path);

test('a question gets an answer; a small fix gets one task, no acceptance and no further turn', async () => {
  const { gomi, model } = await withModel(tempDir(), (request) => {
    if (!isPlanning(request)) return writeOwnFile(request);
    return json(
      request.prompt.includes('Why?') ? { answer: 'Because.' } : { criteria: ['It works'], tasks: [task('a')] },
    );
  });
  expect(await gomi.json('run', 'Why?', '--trust')).toMatchObject({ status: 'answered', files: [], exitCode: 0 });
  expect(model.requests).toHaveLength(1);
  expect(await gomi.json('run', 'Fix it', '--trust')).toMatchObject({ status: 'proposed', files: [{ path: 'a.txt' }] });
  expect(model.requests.slice(1).map(taskIdOf)).toEqual([undefined, 'a', 'a']);

  fs.writeFileSync(path.join(gomi.env.GOMI_HOME, 'settings.json'), '{"planApproval": "always"}');
  expect((await gomi.json('run', 'Fix it', '--trust')).error).toContain('--yes');
});

test('an unmet criterion becomes a repair task, and the report gives what QA found', async () => {
  const criteria = ['There is an a.txt', 'There is a repair-1.txt', 'Pigs fly'];
  const { gomi } = await withModel(tempDir(), (request) => {
    const { prompt, toolResults } = request;
    if (isPlanning(request)) return json({ criteria, tasks: [task('a'), task('b', 'frontend')] });
    if (taskIdOf(request)) return writeOwnFile(request);
    if (!prompt.includes('Review it against')) return { text: 'All is perfect.' };
    if (toolResults.length === 0) return { tool: 'write', args: { path: 'scratch.txt', content: 'x' } };
    const verdicts = criteria.map((text, index) => {
      const met = prompt.includes(`+++ b/${text.split(' ').at(-1)}`);
      return { criterion: index + 1, met, reason: met ? 'seen' : 'not in a.txt' };
    });
    return json({ verdicts });
  });
  const result = await gomi.json('run', 'Do it', '--trust', '--yes');
  expect(paths(result)).toEqual(['a.txt', 'b.txt', 'repair-1.txt']);
  const run = await (await gomi.connect()).run(result.runId);
  expect(workTasks(run).at(-1)).toMatchObject({
    origin: 'criteria',
    role: 'backend',
    prompt: expect.stringContaining('repair-1.txt'),
  });
  expect(run.report).toMatch(/Not checked[^]*2 of 3 criteria met[^]*\*\*Not met:\*\* Pigs fly/);
});

test('a review that passes over a criterion is no review', () => {
  const reply = '{"verdicts": [{"criterion": "1", "met": true}]}';
  expect(readVerdicts(reply, ['a'])).toEqual([{ criterion: 'a', met: true, reason: '' }]);
  expect(() => readVerdicts(reply, ['a', 'b'])).toThrow('no verdict on criterion 2');
  expect(() => readVerdicts('Looks good!', ['a'])).toThrow('no JSON object');
});

test('after a failure the CEO plans the rest again, once, and the user accepts that plan too', async () => {
  const { gomi, model } = await withModel(tempDir(), (request) => {
    if (isPlanning(request)) {
      const first = [task('good'), task('bad'), task('after', 'qa', 'bad')];
      return json({ tasks: request.prompt.includes('These tasks failed') ? [task('other'), task('bad')] : first });
    }
    if (taskIdOf(request)?.startsWith('bad')) return { status: 400, error: 'cannot do that' };
    return taskIdOf(request) ? writeOwnFile(request) : { text: 'Partly done.' };
  });
  const engine = await gomi.connect();
  const { runId } = await engine.call('run.start', { request: 'Do it', origin: 'ide', trust: true });
  await engine.until(runId, ({ status }) => status === 'awaiting-plan');
  await engine.call('plan.accept', { runId });
  const waiting = await engine.until(runId, ({ replaces }) => replaces);
  expect(waiting).toMatchObject({ status: 'awaiting-plan', replaces: ['bad', 'after'] });
  expect(model.requests.at(-1)?.prompt).toMatch(
    /in your copy of the project:\n- Task good[^]*Task bad.*cannot do that/,
  );

  await engine.call('plan.accept', { runId });
  const run = await engine.until(runId, (now) => !isActive(now));
  expect(run.status).toBe('partial');
  expect(paths(run.proposal!)).toEqual(['good.txt', 'other.txt']);
  expect(model.requests.filter(isPlanning)).toHaveLength(2);
  expect(run.report?.match(/Not done/g)).toHaveLength(1);
});

test("agents get the project's rules and its own role files, as editors save them", async () => {
  const dir = tempDir({
    'AGENTS.md': '\uFEFFUse tabs.\r\n',
    'CLAUDE.md': 'Use tabs.\n',
    '.gomi-ide/roles/Backend.md': 'You write Cobol for $& money.\n',
    '.cursor/rules/always.mdc': '\uFEFF---\r\ndescription: x\r\nalwaysApply: true\r\n---\r\nNo globals.\r\n',
    '.cursor/rules/sql.mdc': '---\nglobs: *.sql\nalwaysApply: false\n---\nUpper case.\n',
    'web/AGENTS.md': 'No jQuery.\n',
  });
  const { runOne, model } = await withModel(dir, () => ({ text: 'Done.' }));
  await runOne();
  const system = JSON.stringify(model.requests[0]?.body.messages[0]);
  expect(system.match(/Use tabs/g)).toHaveLength(1);
  for (const part of [
    'Cobol for $& money',
    'No globals.',
    'sql.mdc: for files that match *.sql',
    'web/AGENTS.md: for files in web/',
  ])
    expect(system).toContain(part);
  for (const part of ['Upper case', 'No jQuery', 'alwaysApply', 'You are the Backend'])
    expect(system).not.toContain(part);
});

test.each([
  ['Plain.', { body: 'Plain.' }],
  ['Text\n---\nalwaysApply: false\n---\n', { body: 'Text\n---\nalwaysApply: false\n---\n' }],
  ['---\n---\nOn mention.', { body: 'On mention.', when: '' }],
  ['---\ndescription:\nglobs:\nalwaysApply: false\n---\nA\n---\nB', { body: 'A\n---\nB', when: '' }],
  ['---\ndescription: SQL\nglobs:\n  - a/*\n---\nA', { body: 'A', when: 'SQL; for files that match - a/*' }],
])('the Cursor rule %j', (text, rule) => expect(cursorRule(text)).toEqual(rule));

test("a Cursor rule's body comes through whole, whatever it holds", async () => {
  const body = fc
    .array(fc.oneof(fc.string(), fc.constantFrom('---', 'alwaysApply: true', 'globs: *')))
    .map((lines) => lines.join('\n').trim());
  await fc.assert(
    fc.property(body, fc.boolean(), (text, always) => {
      const rule = cursorRule(`---\nglobs: *.ts\nalwaysApply: ${always}\n---\n${text}`);
      expect(rule).toEqual(always ? { body: text } : { body: text, when: 'for files that match *.ts' });
    }),
    { seed: 7 },
  );
});
