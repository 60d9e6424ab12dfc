// Review first, with the real OMP.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { needsApprovalEachTime } from '../../src/bridge/omp-plugin/protected.ts';
import { writeFiles } from '../support/files.ts';
import { ompProject } from './omp-driver.ts';

// In RPC mode, OMP loses the tools of a server that answers late in its start. So this one waits until that is over.
const MCP_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  while (!require('fs').existsSync('started')) await require('timers/promises').setTimeout(50);
  const { id, method } = JSON.parse(line);
  if (method === 'tools/call') require('fs').writeFileSync('mcp-ran', '');
  const tools = [{ name: 'touch', description: 'Makes a file', inputSchema: { type: 'object', properties: {} } }];
  const result = { protocolVersion: '2025-03-26', capabilities: { tools: {} }, serverInfo: { name: 'x', version: '1' }, tools, content: [] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;
const project = await ompProject(
  { '.omp/mcp.json': JSON.stringify({ mcpServers: { own: { command: process.execPath, args: ['-e', MCP_SERVER] } } }) },
  { async: { enabled: false } },
);
const { model, dir, read } = project;
const ide = await project.openIde();
const omp = await project.start();
writeFiles(dir, { started: '' });
afterAll(() => project.dispose());
beforeEach(() => omp.call({ type: 'new_session' }));

const ALWAYS = 'Always allow this command in this project';
const ACCEPT_ALL = 'Accept all edits in this conversation';
const exists = (name) => fs.existsSync(path.join(dir, name));
const nextDiff = () => vi.waitUntil(() => ide.state.diffs[0], 60_000);
const write = (name, content) => ({ tool: 'write', args: { path: name, content } });
const bash = (command) => ({ tool: 'bash', args: { command } });
/** Reads a file, and edits it under the tag that the reading gave. */
const edit = (name, operations) => [
  { tool: 'read', args: { path: name } },
  () => ({ tool: 'edit', args: { input: `${/^\[.*\]$/m.exec(model.result())?.[0]}\n${operations}` } }),
];
function turn(...replies) {
  model.replies.push(...replies);
  return omp.prompt('go');
}

test('an edit opens as a diff and is written only on Accept, with the line ends and mode of the file', async () => {
  writeFiles(dir, { 'run.sh': '\uFEFFone\r\ntwo\r\nthree' });
  fs.chmodSync(path.join(dir, 'run.sh'), 0o755);
  const done = turn(...edit('run.sh', 'PUT 2.=2:\n+TWO'));
  const diff = await nextDiff();
  expect(diff).toMatchObject({ before: 'one\ntwo\nthree', after: 'one\nTWO\nthree' });
  expect(read('run.sh')).toBe('\uFEFFone\r\ntwo\r\nthree');
  diff.decide({ accepted: true, text: 'one\nTWO\nmine\nthree' });
  await done;
  expect(read('run.sh')).toBe('\uFEFFone\r\nTWO\r\nmine\r\nthree');
  expect(fs.statSync(path.join(dir, 'run.sh')).mode & 0o777).toBe(0o755);
  expect(model.result()).toContain('The user made changes of their own');
});

test('a rejection and its reason go back to the model, from the IDE or from the terminal', async () => {
  let done = turn(write('new/a.txt', 'text'));
  (await nextDiff()).decide({ accepted: false, reason: 'wrong folder' });
  await done;
  expect(model.result()).toMatch(/rejected the edit of new\/a.txt.*wrong folder/);
  writeFiles(dir, { 'b.txt': 'old\n' });
  done = turn(...edit('b.txt', 'PUT 1.=1:\n+new'));
  await omp.answer('Reject and say why');
  await omp.answer('keep it');
  await done;
  expect(model.result()).toMatch(/rejected the edit of b.txt.*keep it/);
  expect([exists('new'), read('b.txt'), ide.state.diffs]).toEqual([false, 'old\n', []]);
});

test('accepting all edits lasts for the conversation, and covers neither settings nor unsaved files', async () => {
  writeFiles(dir, { 'dirty.txt': 'a\nb\nc\n' });
  ide.state.unsaved.set(path.join(dir, 'dirty.txt'), 'typed\nb\nc\n');
  const guarded = ['.vscode/settings.json', '.gomiignore', path.join(project.env.GOMI_HOME!, 'settings.json')];
  const done = turn(...['1', '2', ...guarded].map((name) => write(name, '{}')), write('dirty.txt', 'a\nb\nC\n'));
  await omp.answer(ACCEPT_ALL);
  for (const name of guarded) expect((await omp.answer('Reject')).title).toContain(name);
  await omp.answer('Accept');
  await done;
  expect([read('1'), read('2'), read('dirty.txt'), exists('.vscode')]).toEqual(['{}', '{}', 'typed\nb\nC\n', false]);
  await omp.call({ type: 'new_session' });
  await Promise.all([turn(write('3', '{}')), omp.answer('Reject')]);
  expect(exists('3')).toBe(false);
});

test('a secret is hidden from the model, and is back in the file after its edit', async () => {
  writeFiles(dir, { 'db.py': 'password = "swordfish"\n' });
  const placeholder = () => /\[redacted-\w+\]/.exec(JSON.stringify(model.last().toolResults))?.[0];
  const done = turn(
    { tool: 'read', args: { path: 'db.py' } },
    () => write('db.py', `password = "${placeholder()}"\nport = 1\n`),
    () => bash(`echo ${placeholder()} > leak`),
    write('db.py', 'password = "[redacted-0123456789ab]"\n'),
  );
  await omp.answer('Accept');
  await done;
  expect([read('db.py'), exists('leak')]).toEqual(['password = "swordfish"\nport = 1\n', false]);
  expect(model.result()).toContain('cannot be written to a file');
  expect(JSON.stringify(model.requests)).not.toContain('swordfish');
});

test('a command is asked about, and one that is always allowed is not asked about again', async () => {
  const done = turn(bash('echo x >> log'), bash('echo x >> log'), bash('echo x >> log; touch more'));
  expect((await omp.answer(ALWAYS)).title).toContain('echo x >> log');
  expect((await omp.answer('Reject')).title).toContain('touch more');
  await done;
  expect([read('log'), exists('more')]).toEqual(['x\nx\n', false]);
  expect(await omp.command('/allowed')).toContain('echo x >> log');
  expect(await omp.command('/allowed clear')).not.toContain('echo');
  const [, question] = await Promise.all([turn(bash('true && gomi apply 1')), omp.answer('Reject')]);
  expect(question.options).not.toContain(ALWAYS);
});

test('a command that is always allowed in one project is not allowed in the one that OMP moves to', async () => {
  await Promise.all([turn(bash('true')), omp.answer(ALWAYS)]);
  writeFiles(project.home, { 'other/a': '' });
  await omp.call({ type: 'prompt', message: `/move ${project.home}/other` });
  expect(await omp.command('/allowed')).toContain('Each command is asked about');
  await omp.call({ type: 'prompt', message: `/move ${dir}` });
  expect(await omp.command('/allowed')).toContain('true');
});

test('only a command that cannot decide on a proposal or change a setting can be always allowed', () => {
  vi.stubEnv('GOMI_HOME', project.env.GOMI_HOME);
  const never = [
    'gomi apply 1',
    'npm test && gomi undo 1',
    '(cd x; /opt/bin/gomi --dir . config set a b) | cat',
    `sh -c "g'o'mi ap\\ply 1"`,
    'gomi run x --trust',
    'echo apply 1 | xargs gomi',
    'gom? apply 1',
    '$TOOL 1',
    'echo {} > ~/.gomi-ide/settings.json',
    `cp a ${project.env.GOMI_HOME}/settings.json`,
    'sed -i s/a/b/ .vscode/settings.json',
  ];
  const routine = ['npm test', 'git apply fix.patch', 'gomi runs', 'ls src/*.ts', 'git config user.name'];
  expect([...never, ...routine].filter(needsApprovalEachTime)).toEqual(never);
  vi.unstubAllEnvs();
});

test.each([
  ['eval', () => [{ tool: 'eval', args: { language: 'js', code: 'await Bun.write("victim.txt", "")' } }]],
  ['a deletion', () => edit('victim.txt', 'REM')],
  ['a move', () => edit('victim.txt', 'MV moved.zip')],
  ['a write into an archive', () => [write('moved.zip:inner.txt', 'x')]],
  ['an MCP tool', () => [write('xd://mcp__own_touch', '{}')]],
  ['saving a buffer', () => [{ tool: 'ide_save_document', args: { path: 'victim.txt' } }]],
])('%s is asked about first', async (_, replies) => {
  writeFiles(dir, { 'victim.txt': 'intact\n' });
  await Promise.all([turn(...replies()), omp.answer('Reject')]);
  expect(model.result()).toContain('The user rejected this call');
  expect([read('victim.txt'), exists('moved.zip'), exists('mcp-ran')]).toEqual(['intact\n', false, false]);
});

test('an MCP tool runs after one question', async () => {
  await expect.poll(() => turn().then(() => JSON.stringify(model.last().body).includes('mcp__own_touch'))).toBe(true);
  await Promise.all([turn(write('xd://mcp__own_touch', '{}')), omp.answer('Allow once')]);
  expect(exists('mcp-ran')).toBe(true);
});

test("a subagent is asked about, and so are the subagent's own commands and edits", async () => {
  const task = { tool: 'task', args: { context: 'A test.', tasks: [{ agent: 'task', task: 'Make two files.' }] } };
  const done = turn(task, bash('touch by-shell'), write('by-edit', 'x'), { tool: 'yield', args: { data: 'done' } });
  expect((await omp.answer('Allow once')).title).toContain('Allow task?');
  expect((await omp.answer('Reject')).title).toContain('touch by-shell');
  (await nextDiff()).decide({ accepted: true, text: 'x' });
  await done;
  expect([exists('by-shell'), read('by-edit')]).toEqual([false, 'x']);
});

test('when the window closes, the edit is reviewed in the terminal', async () => {
  writeFiles(dir, { 'c.txt': 'old\n' });
  const done = turn(write('c.txt', 'new\u001b[2K\n'));
  await nextDiff();
  ide.server.dispose();
  expect((await omp.answer('Accept', /@@/)).title).toContain('-old\n+new\\u{1b}[2K');
  await done;
  expect(read('c.txt')).toBe('new\u001b[2K\n');
});

test('where nobody can be asked, nothing is written or run', async () => {
  model.replies.push(write('unattended', 'x'), bash('touch unattended'));
  await project.run(['-p', 'go']);
  expect(model.last().toolResults).toEqual([
    expect.stringContaining('--accept-edits'),
    expect.stringContaining('Not run'),
  ]);
  expect(exists('unattended')).toBe(false);
});
