import { expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { connectEngine } from '../../src/client/connect.ts';
import type { LiveWorkspace } from '../../src/common/protocol/memory.ts';
import { isActive } from '../../src/common/run/state.ts';
import { task, withGomi } from '../support/engine.ts';
import { readFiles, tempDir, writeFiles } from '../support/files.ts';
import { withModel } from '../support/with-model.ts';

const PROJECT = {
  'src/invoice.ts': '\nexport function roundInvoice() {}\n',
  'src/login.ts': 'export const login = 1;\n',
};
const about = (id: string, prompt: string, role = 'backend') => ({ ...task(id, role), prompt });

test("a command gets files and notes in its prompt and returns notes, which follow their run's fate", async () => {
  const dir = tempDir(PROJECT);
  const gomi = withGomi(dir);
  const { call } = await gomi.connect();
  const rounding = [about('a', 'Fix the rounding of invoices')];
  const noting = (text: string) => {
    const result = { summary: 'Done', findings: [{ text, importance: 'low', files: ['src/invoice.ts'] }] };
    // The command itself is the user's word, and stays in the log.
    const encoded = Buffer.from(JSON.stringify(result)).toString('base64');
    return gomi.runPlan(rounding, `echo more >> src/invoice.ts; echo ${encoded} | base64 -d`, '--no-check');
  };
  const prompt = async () => {
    const { runId } = await gomi.runPlan(rounding, 'cat');
    return (await call('run.get', { runId })).run.report;
  };

  const rejected = await noting('Amounts are floating point');
  expect(await prompt()).toMatch(/- src\/invoice\.ts:2 {2}export function roundInvoice[^]*floating point.*unconfirmed/);
  await call('proposal.reject', { runId: rejected.runId });
  const applied = await noting('Amounts are integer cents');
  const { tree } = (await call('run.get', { runId: applied.runId })).run.proposal!;
  await call('proposal.apply', { runId: applied.runId, tree });
  const told = await prompt();
  expect(told).not.toMatch(/floating point|login\.ts/);
  expect(told).toMatch(/Amounts are integer cents \(finding by \w+; about src\/invoice\.ts\)/);

  const { notes } = await call('notes.list', {});
  expect(notes).toMatchObject([
    { runId: applied.runId, standing: 'confirmed', stale: [] },
    { runId: rejected.runId, standing: 'rejected' },
  ]);
  const onDisk = () => Object.values(readFiles(gomi.env.GOMI_HOME!)).join();
  expect(onDisk()).toContain('integer cents');
  await call('notes.delete', { ids: notes.map(({ id }) => id) });
  expect(onDisk().match(/.{60}(integer cents|floating point)/s)?.[0]).toBeUndefined();
  expect((await call('run.get', { runId: applied.runId })).run.notes).toEqual([]);
  expect(JSON.stringify(await call('run.get', { runId: '4' }))).not.toContain('integer cents');
});

test("the CEO is told what the window shows, which also orders the search, and the user's corrections are kept", async () => {
  const dir = tempDir({ 'a.ts': 'walrus', 'b.ts': 'walrus', 'hr.ts': 'walrus', '.gomiignore': 'hr.ts' });
  const gomi = withGomi(dir);
  const live: LiveWorkspace = {
    folders: [dir, '/elsewhere/api'],
    openFiles: [`${dir}/b.ts`, `${dir}/hr.ts`, `${dir}/.env`],
    selection: { file: `${dir}/b.ts`, startLine: 1, endLine: 1, text: 'the selected walrus' },
    diagnostics: ['b.ts', 'hr.ts'].map((name) => ({
      file: `${dir}/${name}`,
      line: 1,
      severity: 'error',
      message: `wrong in ${name}`,
    })),
    terminal: { commandLine: 'make test', exitCode: 2, output: 'PASSWORD=zyxwvut1' },
    changes: [{ file: `${dir}/b.ts`, status: 'modified' }],
  };
  const best = async () => (await gomi.cli('search', 'walrus', '-n', '1')).stdout;
  expect(await best()).toMatch(/^a\.ts/);
  const editor = { buffers: async () => [], editBuffers: async () => false, liveWorkspace: async () => live };
  const window = await connectEngine({ install: dist, dir, env: gomi.env, editor });
  onTestFinished(() => window.close());
  expect(await best()).toMatch(/^b\.ts/);

  const engine = await gomi.connect();
  const command = `tr -d '{'; echo '${JSON.stringify({ tasks: [task('a'), task('b')] })}'`;
  const { runId } = await engine.call('run.start', {
    request: 'Feed the walrus',
    origin: 'cli',
    trust: true,
    options: { route: { name: 'command', command } },
  });
  await engine.until(runId, ({ status }) => status === 'awaiting-plan');
  const brief = (await engine.call('run.events', { runId }))
    .map((event) => (event.type === 'agent.said' ? event.text : ''))
    .join('');
  for (const part of [
    '- api',
    'the selected walrus',
    'b.ts:1 error: wrong in b.ts',
    '$ make test',
    'b.ts (modified)',
    '- b.ts:1  walrus\n- a.ts:1',
  ])
    expect(brief).toContain(part);
  expect(brief).not.toMatch(/hr\.ts|- \.env|zyxwvut/);

  await engine.call('plan.decline', { runId, feedback: 'Never feed it after midnight' });
  await engine.call('run.cancel', { runId });
  expect(await engine.call('memory.recall', { query: 'midnight' })).toContain(
    "Never feed it after midnight (the user's correction)",
  );
});

test('the bundled agent searches and writes notes, and an important one reaches only the colleague whom it concerns', async () => {
  const dir = tempDir(PROJECT);
  const [allAtWork, noted] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const begun = new Set<string>();
  const { gomi, model } = await withModel(dir, async ({ prompt, toolResults, body }) => {
    const id = /Your task \((\w+)\)/.exec(prompt)?.[1];
    if (!id) return { text: 'Report.' };
    if (begun.add(id).size === 3) allAtWork.resolve();
    await allAtWork.promise;
    const tool = (name: string) => body.tools.find((one: any) => one.function.name.includes(name)).function.name;
    if (id !== 'finder') return noted.promise.then(() => ({ text: 'Done.' }));
    const steps = [
      { tool: tool('search_memory'), args: { query: 'deploy invoice' } },
      { tool: tool('add_note'), args: { text: 'Totals round half up', importance: 'high', files: ['src/invoice.ts'] } },
      { tool: tool('add_note'), args: { text: 'It has no tests', files: ['src/invoice.ts'] } },
    ];
    if (toolResults.length === steps.length) noted.resolve();
    return steps[toolResults.length] ?? { text: 'Done.' };
  });
  const engine = await gomi.connect();
  await engine.call('notes.add', { text: 'We deploy on Tuesdays' });
  const tasks = [
    about('finder', 'Look around'),
    about('biller', 'Fix the invoice', 'frontend'),
    about('porter', 'Fix the login', 'database'),
  ];
  const runId = await engine.startPlan(tasks);
  const run = await engine.until(runId, (now) => !isActive(now));

  const last = (id: string) => model.requests.findLast(({ prompt }) => prompt.includes(`Your task (${id})`))!;
  expect(last('finder').toolResults[0]).toMatch(/src\/invoice\.ts:2[^]*We deploy on Tuesdays/);
  expect(last('biller').prompt).toContain('Totals round half up');
  expect(last('biller').prompt).not.toContain('It has no tests');
  expect(last('porter').prompt).not.toContain('Totals round half up');
  expect(run.notes).toMatchObject([{ importance: 'high', taskId: 'finder' }, { importance: 'low' }]);
});

test('strict mode stores no code', async () => {
  const gomi = withGomi(tempDir());
  writeFiles(gomi.env.GOMI_HOME!, { 'settings.json': '{ "memory": { "strict": true } }' });
  const { call } = await gomi.connect();
  await call('notes.add', { text: 'Round with `roundInvoice`:\n```\nreturn zyxwvut(1)\n```' });
  expect((await call('notes.list', {})).notes).toMatchObject([{ text: 'Round with `roundInvoice`:\n(code left out)' }]);
});
