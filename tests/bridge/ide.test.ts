// The real IDE in Chromium, with the real OMP in its terminal. The steps share one window, and build on each other.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { connectIde } from '../../src/bridge/protocol/client.ts';
import { findIdes } from '../../src/bridge/protocol/lock-files.ts';
import { git, writeFiles } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { findTab } from '../support/office.ts';
import { ompProject } from './omp-driver.ts';

const SOURCE = "import { price } from './price';\nexport const total: number = price.toFixed(2);\n";
const FIXED = "import { price } from './price';\nexport const total: number = price;\n";
const project = await ompProject({
  'tsconfig.json': '{}',
  'total.ts': SOURCE,
  'price.ts': 'export const price = 3;\n',
  '.env': 'KEY=ENV_MARKER\n',
});
const { dir, home, model, read } = project;
git(dir, 'init');
git(dir, 'add', '--all');
git(dir, 'commit', '--message=Start');
const open = () => startIde(dir, { env: { ...project.env, SHELL: '/bin/bash' } });
let ide = await open();
let { page } = ide;
afterAll(async () => {
  await ide.stop();
  await project.dispose();
});

const uriOf = (name) => pathToFileURL(path.join(dir, name)).href;
const windows = () => findIdes(path.join(home, '.omp', 'ide'));
const screen = async () =>
  (await page.locator('.terminal-wrapper.active .xterm-rows').first().innerText()).replaceAll('\u00a0', ' ');
const connections = () => page.locator('.statusbar [id="gomi.gomi.omp"]').innerText();
const diff = () => page.locator('.editor-instance .monaco-diff-editor');
const button = (name) => diff().locator('.editor.modified').getByText(name);
const focusTerminal = () => page.locator('.terminal-wrapper.active .xterm-screen').first().click();
const write = (name, content) => ({ tool: 'write', args: { path: name, content } });

async function type(text) {
  await focusTerminal();
  await page.keyboard.type(text);
  await expect.poll(screen).toContain(text);
  await page.keyboard.press('Enter');
}

/** Types a prompt into OMP, and returns a wait for the end of that turn. */
async function prompt(text, ...replies) {
  const end = `End ${model.requests.length}.`;
  model.replies.push(...replies, { text: end });
  await type(text);
  return () => expect.poll(screen).toContain(end);
}

test('a selection and its type error reach the model once, and its edit is written only on Accept', async () => {
  await ide.openFile('total.ts');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Shift+End');
  await page.locator('.editor-instance .squiggly-error').first().waitFor();
  await ide.command('Gomi: Open OMP');
  await expect.poll(screen).toContain('total.ts (selected line 2)');
  expect(await connections()).toContain('OMP: 1 connected');

  const ended = await prompt('fix this', write('total.ts', FIXED));
  await diff().waitFor();
  await expect.poll(screen).toContain('Edit total.ts?');
  const sent = JSON.stringify(model.last().body);
  expect(sent.split('export const total: number = price.toFixed(2);')).toHaveLength(2);
  expect(sent.split("Type 'string' is not assignable to type 'number'")).toHaveLength(2);
  expect(read('total.ts')).toBe(SOURCE);
  await button('Accept Edit').click();
  await ended();
  expect([read('total.ts'), await diff().count()]).toEqual([FIXED, 0]);
});

test('Reject gives the model the reason, and closing the diff rejects too', async () => {
  const ended = await prompt('again', write('total.ts', 'one'), write('new.ts', 'two'));
  await button('Reject Edit').click();
  await page.locator('.quick-input-box input').fill('not like that');
  await page.keyboard.press('Enter');
  await page.locator('.tab', { hasText: 'new.ts' }).getByRole('button', { name: /Close/ }).click();
  await ended();
  expect(model.last().toolResults.slice(-2)).toEqual([
    expect.stringContaining('Their reason: not like that'),
    expect.stringContaining('rejected the edit of new.ts'),
  ]);
  expect([read('total.ts'), fs.existsSync(path.join(dir, 'new.ts'))]).toEqual([FIXED, false]);
});

test('what the user typed, unsaved and into the diff, is in the file when they accept from the terminal', async () => {
  await ide.openFile('total.ts');
  await page.keyboard.press('Control+Home');
  await page.keyboard.insertText('debugger;\n');
  const ended = await prompt('more', write('total.ts', `${FIXED}// OMP\n`));
  await diff().locator('.editor.modified .view-lines').click();
  await page.keyboard.press('Control+End');
  await page.keyboard.insertText('// in the diff');
  await page.locator('.tab.dirty', { hasText: "OMP's edit" }).waitFor();
  await expect.poll(screen).toContain('Edit total.ts?');
  await focusTerminal();
  await page.keyboard.press('Enter');
  await ended();
  expect(read('total.ts')).toBe(`debugger;\n${FIXED}// OMP\n// in the diff`);
  await expect.poll(() => page.locator('.tab.dirty').count()).toBe(0);
});

test('a mention goes with the next prompt; a secret file and a closed untitled tab never do', async () => {
  await ide.openFile('price.ts');
  await page.keyboard.press('Control+A');
  await page.keyboard.press('Control+Alt+K');
  await expect.poll(screen).toContain('price.ts (line 1) goes with your next message');
  await ide.command('File: New Untitled Text File');
  await page.locator('.monaco-editor.focused[data-uri^="untitled"]').waitFor();
  await page.keyboard.insertText('UNTITLED_MARKER');
  await page.keyboard.press('Control+A');
  await ide.command('View: Revert and Close Editor');
  await ide.openFile('.env');
  await page.keyboard.press('Control+A');
  await (
    await prompt('explain')
  )();
  expect(model.last().prompt).toContain('price.ts (line 1)\n<selection language="ts">\nexport const price = 3;');
  expect(JSON.stringify(model.requests)).not.toContain('_MARKER');
});

test('a command that is taller than the terminal can be read whole before it is allowed', async () => {
  const command = ['touch first', ...Array.from({ length: 20 }, (_, line) => `# ${line}`), 'touch last'].join('\n');
  const ended = await prompt('run it', { tool: 'bash', args: { command } });
  await expect.poll(screen).toMatch(/touch first[^]*Read all 23 lines/);
  await page.keyboard.press('Enter');
  await expect.poll(screen).toContain('of 23');
  await page.keyboard.press('Space');
  await expect.poll(screen).toContain('touch last');
  await page.keyboard.press('Escape');
  await expect.poll(screen).toContain('Allow once');
  expect(fs.existsSync(path.join(dir, 'first'))).toBe(false);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await ended();
  for (const name of ['first', 'last']) fs.rmSync(path.join(dir, name));
});

test('/office gives the CEO the request with the selection, and the work comes back as a proposal', async () => {
  await ide.openFile('price.ts');
  await page.keyboard.press('Control+A');
  await expect.poll(screen).toContain('price.ts (selected line 1)');
  const from = model.turns().length;
  const plan = { tasks: [{ id: 'tax', role: 'backend', title: 'Add the tax' }] };
  model.replies.push({ text: JSON.stringify(plan) }, write('tax.ts', 'export const tax = 1;\n'));
  await type('/office add a tax');
  await expect.poll(screen).toContain('The CEO has it');
  await (await findTab(ide)).proposal.getByText('tax.ts').first().waitFor();
  expect(model.turns()[from]?.prompt).toMatch(/add a tax[^]*<selection language="ts">\nexport const price = 3;/);
  expect(model.turns()[from]?.prompt).toMatch(/Selected in price\.ts[^]*total\.ts \(modified\)/);
  expect(fs.existsSync(path.join(dir, 'tax.ts'))).toBe(false);
  await ide.command('View: Close All Editors');
});

test('the window answers the rest of the protocol', async () => {
  const client = await connectIde(windows()[0]!, () => {});
  const [total, price] = [{ uri: uriOf('total.ts') }, { uri: uriOf('price.ts') }];
  const names = ({ locations }) => [...new Set(locations.map(({ uri }) => path.basename(uri)))];
  expect(await client.call('openFile', { ...total, line: 2, character: 30 })).toEqual({ opened: true });
  const selection = { start: { line: 2, character: 30 }, text: '' };
  await expect.poll(() => client.call('getCurrentSelection', {})).toMatchObject({ selection });
  await expect
    .poll(() => client.call('getDefinitions', { ...total, ...selection.start }).then(names))
    .toEqual(['price.ts']);
  expect(names(await client.call('getReferences', { ...price, line: 0, character: 14 }))).toContain('total.ts');
  for (const params of [total, { query: 'total' }]) {
    expect((await client.call('getSymbols', params)).symbols).toMatchObject([{ name: 'total' }]);
  }

  fs.appendFileSync(path.join(dir, '.env'), 'MORE=1\n');
  await expect.poll(() => client.call('getChanges', {})).toMatchObject({ changes: [{ status: 'modified' }] });
  expect((await client.call('getChanges', total)).changes[0]?.diff).toContain('+// OMP');
  expect(await client.call('getChanges', { uri: uriOf('.env') })).toEqual({ changes: [] });

  await ide.openFile('price.ts');
  await page.keyboard.insertText('// saved');
  const respelled = { uri: price.uri.replace('price', '%70rice') };
  await expect.poll(() => client.call('checkDocumentDirty', respelled)).toEqual({ isDirty: true });
  expect(await client.call('saveDocument', respelled)).toEqual({ saved: true });
  expect(read('price.ts')).toContain('// saved');
  expect(await client.call('closeTab', respelled)).toEqual({ closed: true });

  await ide.command('Terminal: Create New Terminal (In Active Workspace)');
  await expect.poll(screen).toContain('my project');
  await type('echo port $OMP_IDE_PORT; (exit 3)');
  const command = { output: expect.stringMatching(`^port ${client.ide.port}\n`), exitCode: 3 };
  await expect.poll(() => client.call('getLastCommand', {})).toMatchObject({ command });
  await type('cat .env');
  await expect
    .poll(() => client.call('getLastCommand', {}))
    .toMatchObject({ command: { output: expect.stringContaining('Left out') } });
  client.close();
});

test('terminals and their scrollback survive a reload, and so does an edit that was waiting', async () => {
  const before = windows()[0]!;
  await type('seq 900');
  await expect.poll(screen).toContain('899');
  await ide.command('Gomi: Open OMP');
  await expect.poll(screen).toContain('The CEO has it');
  const ended = await prompt('across', write('kept.ts', 'kept\n'));
  await diff().waitFor();
  await ide.reload();
  await expect.poll(connections).toContain('OMP: 1 connected');
  expect(windows()).toEqual([expect.not.objectContaining({ pid: before.pid })]);
  // The workbench notes which terminal is in front only after half a second, which may not have passed.
  await page.locator('.terminal-tabs-entry', { hasText: 'OMP' }).click();
  await expect.poll(screen).toContain('+kept');
  await focusTerminal();
  await page.keyboard.press('Enter');
  await ended();
  expect([read('kept.ts'), await diff().count()]).toEqual(['kept\n', 0]);
  await ide.command('Terminal: Scroll to Top');
  await expect.poll(screen).toContain('fix this');
  await ide.command('Terminal: Focus Next Terminal Group');
  await expect.poll(screen).toContain('899');
  await ide.command('Terminal: Scroll to Top');
  await expect.poll(screen).toContain('echo port');
});

test('after a restart, the last conversation can be resumed', async () => {
  await ide.stop();
  ide = await open();
  ({ page } = ide);
  await ide.command('Gomi: Resume the Last OMP Conversation');
  await expect.poll(screen).toContain('across');
  await (
    await prompt('resumed')
  )();
  expect(model.last().prompt).toMatch(/fix this[^]*resumed/);
});

test('a terminal that cannot start says why', async () => {
  writeFiles(project.env.GOMI_HOME!, { 'settings.json': '{"contextProxy": 5}' });
  await ide.command('Gomi: New OMP Terminal');
  await expect.poll(screen).toMatch(/contextProxy[^]*Press Enter to close/);
});
