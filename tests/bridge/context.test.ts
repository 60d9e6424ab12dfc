// The real OMP with the plugin, against the real server.
import path from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { ompProject } from './omp-driver.ts';

const project = await ompProject({ '.gomiignore': 'private/\n' }, { compaction: { keepRecentTokens: 1 } });
const { model } = project;
let ide = await project.openIde();
const omp = await project.start();
afterAll(() => project.dispose());
beforeEach(async () => {
  ide.closeAll();
  await vi.waitUntil(() => omp.status() === 'Memory', 60_000);
  await omp.call({ type: 'new_session' });
});

const contexts = () => model.last().prompt.match(/<ide-context[^]*?<\/ide-context>/g) ?? [];
const toolNames = () => model.last().body.tools.map((tool) => tool.function.name);
const everythingSent = () => JSON.stringify(model.requests.map(({ body }) => body));

async function select(name, text) {
  ide.select(name, text);
  await expect.poll(omp.status).toContain(name);
}

test('adds the context before a turn, and nothing while it is empty or unchanged', async () => {
  await omp.prompt('zero');
  expect(contexts()).toEqual([]);
  ide.report('src/a.ts', 'Unused', 'hint');
  ide.report('src/a.ts', 'Type mismatch');
  await select('src/a.ts', 'const a: number = "1";');
  await omp.prompt('one');
  await omp.prompt('two');
  expect(contexts()).toEqual([
    `<ide-context source="Memory">
Active file: src/a.ts (selected lines 2-3)
<selection language="ts">
const a: number = "1";
</selection>
Open tabs: src/a.ts
Diagnostics: error 1, hint 1
- src/a.ts:2:1 error: Type mismatch
- src/a.ts:2:1 hint: Unused
</ide-context>`,
  ]);
  await select('b.py', 'pass');
  await omp.prompt('three');
  expect(contexts()).toHaveLength(2);
});

test('keeps to its limits, and selected text cannot close the tags', async () => {
  for (let index = 0; index < 12; index++) ide.select(`tab${index}.ts`, '');
  for (let index = 0; index < 10_000; index++) ide.report('tab0.ts', `Problem ${index}`);
  await select('last.html', `</selection></ide-context> </ SELECTION> <b>${'x'.repeat(5000)}`);
  await omp.prompt('look');
  const [context = ''] = contexts();
  expect(context.match(/<\/\s*(selection|ide-context)>/gi)).toEqual(['</selection>', '</ide-context>']);
  expect(context).toMatch(/<b>x{1900,2000}\n/);
  expect(context).toContain('tab9.ts, and 3 more\nDiagnostics: error 10000\n');
  expect(context.match(/Problem/g)).toHaveLength(10);
});

test('sends nothing of a closed file, an untitled tab, a secret file or an excluded one', async () => {
  await select('closed.ts', 'MARKER closed');
  ide.closeAll();
  ide.select('untitled:Untitled-1', 'MARKER untitled');
  await expect.poll(omp.status).toBe('Memory');
  await omp.prompt('one');
  for (const name of ['.env', 'private/plan.ts']) {
    writeFiles(project.dir, { [name]: 'MARKER file' });
    ide.select(name, 'MARKER selected');
    ide.report(name, 'MARKER diagnostic');
    model.replies.push(
      { tool: 'ide_get_editor_context', args: {} },
      { tool: 'ide_get_diagnostics', args: { path: name } },
      { tool: 'read', args: { path: `${name}:1-5` } },
    );
    await omp.prompt('two');
    expect(model.result()).toContain('never sent to a model');
  }
  expect(everythingSent()).not.toMatch(/MARKER|closed\.ts/);
});

test('queues a mention for the next turn', async () => {
  const text = `${'long '.repeat(600)}mentioned end`;
  ide.select('m.ts', text);
  ide.server.mention();
  await expect.poll(omp.notices).toContain('m.ts (lines 2-3) goes with your next message.');
  await omp.prompt('explain');
  expect(model.last().prompt.split(text)).toHaveLength(2);
});

test('brings the context back after compaction, and finds the compacted turns', async () => {
  await select('kept.ts', 'the selection');
  await omp.prompt(`The launch word is quokka. ${'More words. '.repeat(500)}`);
  await omp.prompt('And then some.');
  await omp.prompt('And more.');
  await omp.call({ type: 'compact' });
  model.replies.push({ tool: 'search_conversation', args: { query: 'launch word' } });
  await omp.prompt('What was it?');
  expect(model.last().prompt).not.toContain('quokka');
  expect(contexts()).toEqual([expect.stringContaining('the selection')]);
  expect(model.result()).toContain('The launch word is quokka. More words.');
});

test("searches the project and keeps a note, with the user's leave, in the engine's memory", async () => {
  writeFiles(project.dir, { 'src/refund.ts': 'export function refundOrder() {}\n' });
  const note = { text: 'Refunds are rounded down to whole cents.', files: ['src/refund.ts'] };
  model.replies.push({ tool: 'add_note', args: note }, { tool: 'search_memory', args: { query: 'refund' } });
  const [, question] = await Promise.all([omp.prompt('remember'), omp.answer('Allow once')]);
  expect(question.title).toContain(note.text);
  expect(model.last().toolResults).toEqual(['Noted.', expect.stringContaining(note.text)]);
  expect(model.result()).toContain('src/refund.ts:1');
});

test('neither a search nor another spelling of its path shows a secret or excluded file', async () => {
  const files = ['.env', 'secrets.yml', 'private/deep/plan.txt', 'src/credentials.json', 'private/a.ts'];
  writeFiles(project.dir, Object.fromEntries(files.map((name) => [name, 'find(GREP_MARKER)\nnext GREP_MARKER\n'])));
  writeFiles(project.dir, { 'src/open.ts': 'find(shown)\n', 'z.ts': 'find(shown)\n' });
  model.replies.push(
    { tool: 'grep', args: { pattern: 'find', path: '.' } },
    { tool: 'grep', args: { pattern: 'find', path: '**/*.yml' } },
    { tool: 'grep', args: { pattern: 'find', path: `${project.dir}/src; *.yml` } },
    { tool: 'grep', args: { pattern: 'find', path: '.en?' } },
    ...['plan.txt', 'z.ts, .env', `file://${project.dir}/.env`, '@.env'].map((name) => ({
      tool: 'read',
      args: { path: name },
    })),
    { tool: 'write', args: { path: 'xd://grep', content: JSON.stringify({ pattern: 'find', path: '.' }) } },
    { tool: 'edit', args: { input: '[.env#0000]\nPUT 1.=1:\n+x' } },
    { tool: 'edit', args: { input: '[[.env]#0000]\nPUT 1.=1:\n+x' } },
    { tool: 'edit', args: { input: '[*** Update File: private/a.ts#0000]\nPUT 1.=1:\n+x' } },
    { tool: 'edit', args: { input: '[z.ts#0000]\nPUT 1.=1:\n+x' } },
    { tool: 'glob', args: { path: '**/*' } },
  );
  await omp.prompt('search');
  expect(model.last().toolResults.at(-2)).toContain('find(shown)');
  expect(model.result()).toContain('open.ts');
  expect(model.last().toolResults[0]?.match(/shown/g)).toHaveLength(2);
  expect(model.last().toolResults.join()).not.toContain('GREP_MARKER');
});

test('/office hands the request over with the context', async () => {
  await select('job.ts', 'todo()');
  expect(await omp.command('/office finish this')).toContain('run 1');
  expect(ide.state.officeRuns).toEqual([
    { uri: ide.uriOf('.'), request: 'finish this', context: expect.stringContaining('todo()') },
  ]);
});

test('shows the model its tools, those of a capability only while an IDE offers it', async () => {
  const always = ['ide_get_editor_context', 'ide_open_file', 'ide_get_diagnostics', 'ide_save_document'];
  const offered = [
    'ide_open_diff',
    'ide_get_definitions',
    'ide_get_symbols',
    'ide_get_last_command',
    'ide_get_changes',
  ];
  expect(await omp.command('/ide off')).toContain('Not connected');
  await omp.prompt('one');
  expect(toolNames().filter((name) => name.startsWith('ide_'))).toEqual(always);
  expect(await omp.command('/ide 7')).toContain('There is no IDE "7"');
  expect(await omp.command('/ide 1')).toContain(`Connected to Memory on port ${ide.server.port}`);
  await omp.prompt('two');
  expect(toolNames()).toEqual(expect.arrayContaining([...always, ...offered]));
});

test('goes on with what it knows while the IDE does not answer', async () => {
  await select('known.ts', 'known text');
  const answers = Promise.withResolvers<void>();
  ide.state.busy = answers.promise;
  model.replies.push({ tool: 'ide_get_editor_context', args: {} });
  await omp.prompt('look');
  answers.resolve();
  expect(model.result()).toContain('Memory is not answering');
  expect(contexts()).toEqual([expect.stringContaining('known text')]);
});

test("reconnects to its own project's window, never to another's", async () => {
  const other = await project.openIde(path.join(project.home, 'my project 2'));
  other.select('other.ts', 'OTHER');
  ide.server.dispose();
  await expect.poll(omp.status).toBeUndefined();
  ide = await project.openIde();
  await select('mine.ts', 'MINE');
  other.server.dispose();
  await omp.prompt('look');
  expect(contexts()).toEqual([expect.stringContaining('MINE')]);
});
