import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { byTask, task } from '../support/engine.ts';
import { git, tempDir, writeFiles } from '../support/files.ts';
import { startIde, type Ide } from '../support/ide.ts';
import { diskState, numbered, sh } from '../support/review.ts';
import { reviewIn } from './window.ts';

const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-review-')));
const [dir, second] = [`${top}/shop`, `${top}/blog`];
const LATIN = `caf\xe9\r\n${numbered(6, '\r\n')}end`;

let ide: Ide;
let it: Awaited<ReturnType<typeof reviewIn>>;
const press = (keys: string) => ide.page.keyboard.press(keys);

beforeAll(async () => {
  writeFiles(top, {
    'shop/cart.txt': numbered(12),
    'shop/latin.txt': Buffer.from(LATIN, 'latin1'),
    'shop/old.txt': 'old\n',
    'shop/talk.txt': numbered(8),
    'shop/typed.txt': numbered(8),
    'shop/clash.txt': numbered(8),
    'shop/plot.ipynb': '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}',
    'blog/post.txt': 'post\n',
    'both.code-workspace': JSON.stringify({ folders: [{ path: 'shop' }, { path: 'blog' }] }),
  });
  ide = await startIde(dir, { workspaceFile: `${top}/both.code-workspace`, viewport: { width: 1500, height: 1300 } });
  it = await reviewIn(ide, dir);
});

afterEach(async () => {
  await press('Escape');
  for (const { runId, status } of await it.engine.call('run.list', {}))
    if (status === 'proposed') await it.engine.call('proposal.reject', { runId });
  await ide.command('Notifications: Clear All Notifications');
});

afterAll(async () => {
  it?.engine.close();
  await ide?.stop();
  fs.rmSync(top, { recursive: true, force: true });
});

test('hunks name their authors, are dropped and restored by mouse and keyboard, and apply and undo keep every byte', async () => {
  const before = diskState(dir);
  await it.propose(
    [task('a'), task('b', 'frontend')],
    byTask({
      a: "sed -i 's/^line 1$/first/; s/^line 6$/middle/' cart.txt; rm old.txt; echo K=1 > .env",
      b: "sed -i 's/^line 12$/last/' cart.txt; sed -i 's/line 1/one/; s/line 6/six/' latin.txt; echo new > new.txt",
    }),
  );
  await ide.command('Gomi: Approve');
  await it.toast('Nothing was applied yet').waitFor();
  expect(diskState(dir)).toEqual(before);
  await it.diff.getByText('Left out: .env').waitFor();
  const lenses = it.entry('cart.txt').locator('.codelens-decoration');
  await lenses.filter({ hasText: 'Task b' }).waitFor();
  expect(
    (await lenses.allInnerTexts()).map((text) => /\w+: Task (\w)/.exec(text.replace(/\s/g, ' '))![1]!).sort(),
  ).toEqual(['a', 'a', 'b']);

  await lenses.filter({ hasText: 'Task b' }).getByText('Drop').click();
  await expect.poll(() => it.proposed('cart.txt')).not.toContain('last');
  await lenses.filter({ hasText: 'Task b' }).waitFor({ state: 'detached' });
  await it.line('cart.txt', 'first').click();
  await press('Alt+J');
  await press('Alt+X');
  await expect.poll(() => it.proposed('cart.txt')).toBe(numbered(12).replace('line 1', 'first'));
  await press('Alt+U');
  await ide.pick('last');
  const cart = numbered(12).replace('line 1', 'first').replace('line 12', 'last');
  await expect.poll(() => it.proposed('cart.txt')).toBe(cart);

  await it.line('latin.txt', 'café').waitFor();
  await it.line('latin.txt', 'one').hover();
  await it.entry('latin.txt').locator('.gutterItem').getByRole('button', { name: 'Drop Hunk' }).first().click();
  await expect.poll(() => it.proposed('latin.txt')).toBe(LATIN.replace('line 6', 'six'));

  await it.entry('old.txt').getByText('Task a').waitFor();
  await it.entry('old.txt').hover();
  await it.entry('old.txt').getByRole('button', { name: 'Drop File' }).click();
  await it.diff.getByText('You dropped old.txt').waitFor({ state: 'attached' });
  await it.line('new.txt', 'new').click();
  await press('Shift+Alt+X');
  await expect.poll(it.paths).toEqual(['cart.txt', 'latin.txt']);
  await expect.poll(() => it.entry('new.txt').count()).toBe(0);

  await it.titleButton('Approve').click();
  await it.toast('Applied run').waitFor();
  expect(diskState(dir)).toEqual({
    ...before,
    'cart.txt': `644 ${cart}`,
    'latin.txt': `644 ${LATIN.replace('line 6', 'six')}`,
  });
  await it.diff.waitFor({ state: 'detached' });
  await it.toast('Applied run').getByRole('button', { name: 'Undo' }).click();
  await it.becomes('undone');
  expect(diskState(dir)).toEqual(before);
});

test('a comment goes to the line’s author, the next revision shows what changed, and it leaves as a patch', async () => {
  await it.propose(
    [task('a'), task('b', 'frontend')],
    byTask({
      a: "sed -i 's/^line 1$/top/' talk.txt; echo other > other.txt",
      b: "sed -i 's/^line 8$/bottom/' talk.txt",
      '*': "grep -q 'Say it louder' && sed -i 's/bottom/BOTTOM/' talk.txt",
    }),
  );
  await it.open();
  await it.line('talk.txt', 'bottom').click();
  await press('Alt+M');
  await ide.page.locator('.review-widget .monaco-editor.focused').waitFor();
  await ide.page.keyboard.type('Say it louder');
  await press('Control+Enter');
  await it.toast('new revision').waitFor();
  expect((await it.run()).tasks.find(({ origin }) => origin === 'review')).toMatchObject({
    role: 'frontend',
    prompt: expect.stringContaining('talk.txt, line 8'),
  });
  await it.toast('new revision').getByRole('button', { name: 'Show What Changed' }).click();
  await ide.page.locator('.tab.active', { hasText: /Changes: run .*\(1 file\)/ }).waitFor();
  await it.entry('talk.txt').locator('.editor.original .view-line', { hasText: 'bottom' }).waitFor();
  await it.line('talk.txt', 'BOTTOM').waitFor();

  const elsewhere = tempDir();
  await ide.command('Gomi: Save as a Patch');
  const input = ide.page.locator('.quick-input-widget input:visible').last();
  await expect.poll(() => input.inputValue()).toMatch(/shop-run-\d+\.patch$/);
  await input.fill(`${elsewhere}/it.patch`);
  // The dialog ignores Enter while it reads the folder.
  await expect
    .poll(() => press('Enter').then(() => fs.existsSync(`${elsewhere}/it.patch`)), { interval: 500 })
    .toBe(true);
  await it.toast('Saved').waitFor();
  sh(dir, `cp talk.txt ${elsewhere}`);
  git(elsewhere, 'apply', 'it.patch');
  expect(fs.readFileSync(`${elsewhere}/talk.txt`, 'utf8')).toBe(await it.proposed('talk.txt'));
  await ide.command('Gomi: Reject');
  await it.becomes('rejected');
  expect(it.disk('talk.txt')).toBe(numbered(8));
});

test('unsaved typing reaches the agent and survives the apply, which Ctrl+Z takes back, and stays unsaved', async () => {
  await ide.openFile('typed.txt');
  const editor = ide.page.locator('.editor-instance .monaco-editor[data-uri^="vscode-remote"][data-uri$="typed.txt"]');
  const unsaved = ide.page.locator('.tab.dirty', { hasText: 'typed.txt' });
  const text = async () => (await editor.locator('.view-lines').innerText()).replace(/\s+/g, ' ');
  await ide.page.keyboard.type('early ');
  await unsaved.waitFor();
  await it.propose([task('a')], "grep -q early typed.txt && sed -i 's/^line 8$/agent/' typed.txt", 'true');
  await ide.page.keyboard.type('late ');
  await expect.poll(async () => (await it.run()).drifted).toBe(true);
  await it.open();
  await it.line('typed.txt', 'agent').click();
  await press('Control+Alt+Enter');
  await it.dialogButton('Check, Then Apply').click();
  await it.becomes('applied');

  await it.toast('Not saved yet, with your own edits: typed.txt').waitFor();
  await expect.poll(text).toMatch(/early late line 1.*agent/);
  await editor.click();
  await press('Control+Z');
  await expect.poll(text).toMatch(/early late line 1.*line 8/);
  expect([await unsaved.count(), it.disk('typed.txt')]).toEqual([1, numbered(8)]);
  await press('Control+Y');
  await it.toast('Not saved yet').getByRole('button', { name: 'Save' }).click();
  await expect.poll(() => it.disk('typed.txt')).toMatch(/^early late line 1[^]*agent/);
  await unsaved.waitFor({ state: 'detached' });
  await ide.command('View: Close All Editors');
});

test('a notebook with unsaved edits is not written under its editor', async () => {
  const before = it.disk('plot.ipynb');
  const runId = await it.propose([task('a')], "sed -i 's/: 2/: 5/' plot.ipynb");
  const { tree } = (await it.run()).proposal!;
  const dryRun = () => it.engine.call('proposal.apply', { runId, tree, dryRun: true });
  await ide.command('File: Focus on Files Explorer');
  await ide.page.locator('.explorer-folders-view').getByText('plot.ipynb').click();
  await ide.page.locator('.notebook-toolbar-container').getByText('Markdown').click();
  await expect.poll(dryRun).toMatchObject({ conflicts: [{ reason: expect.stringContaining('Save or revert it') }] });
  expect(await it.engine.call('proposal.apply', { runId, tree, force: true })).toMatchObject({ status: 'conflict' });
  expect(it.disk('plot.ipynb')).toBe(before);
  await ide.command('View: Revert and Close Editor');
  await expect.poll(dryRun).toMatchObject({ status: 'dry-run' });
});

test('a conflict writes nothing, and is settled in the merge editor or sent back to its author', async () => {
  const agent = byTask({
    a: "sed -i '2s/.*/agent/' clash.txt",
    '*': "sed -i '/^[<=]\\{7\\}/d; /^>\\{7\\}/d' clash.txt",
  });
  const clash = async (line: string) => {
    writeFiles(dir, { 'clash.txt': numbered(8) });
    await it.propose([task('a')], agent);
    sh(dir, `sed -i '2s/.*/${line}/' clash.txt`);
    await it.open();
    await it.titleButton('Approve').click();
    await it.toast('Nothing was written').waitFor();
    expect(it.disk('clash.txt')).toBe(numbered(8).replace('line 2', line));
  };

  await clash('mine');
  await it.toast('Nothing was written').getByRole('button', { name: 'Open Merge Editor' }).click();
  const merge = ide.page.locator('.merge-editor');
  await merge.getByText('Accept Proposed').waitFor();
  await merge.getByText('Accept Proposed').click();
  await merge.locator('.code-view.result .view-line', { hasText: 'agent' }).click();
  await press('End');
  await ide.page.keyboard.type(' + mine');
  await merge.getByText('Use This Merge').click();
  await it.line('clash.txt', 'agent + mine').waitFor();
  await it.titleButton('Approve').click();
  await it.becomes('applied');
  expect(it.disk('clash.txt')).toBe(numbered(8).replace('line 2', 'agent + mine'));

  await clash('again');
  await it.toast('Nothing was written').getByRole('button', { name: 'Send Back' }).click();
  await it.toast('new revision').waitFor();
  await it.line('clash.txt', 'again').waitFor();
  await it.titleButton('Approve').click();
  await it.becomes('applied');
  expect(it.disk('clash.txt')).toBe(numbered(8).replace('line 2', 'again\nagent'));
});

test('files of any name and encoding can be read and edited in the review', async () => {
  await it.propose(
    [task('a')],
    `printf 'd\\351j\\340\\r\\n' > "$(printf 'odd\\351')"; echo marks > '100% #1?.txt'; echo two > "$(printf 'new\\nline')"`,
  );
  await it.open();
  await it.line('100% #1?.txt', 'marks').waitFor();
  await it.line('line', 'two').waitFor();
  await it.line('odd', 'déjà').click();
  await press('End');
  await ide.page.keyboard.type(' vu');
  await it.line('odd', 'déjà vu').waitFor();
  await it.titleButton('Approve').click();
  await it.becomes('applied');
  expect(diskState(dir)).toMatchObject({
    'odd\xe9': '644 d\xe9j\xe0 vu\r\n',
    '100% #1?.txt': '644 marks\n',
    'new\nline': '644 two\n',
  });
});

test('a large proposal comes in parts, and a binary or a huge file as a line that can be dropped', async () => {
  await it.propose([task('a')], 'echo older > older.txt');
  await it.propose(
    [task('a')],
    "printf 'x\\0' > a.bin; yes | head -c 50000000 > a.log; mkdir many; for i in $(seq 100 249); do echo $i > many/$i.txt; done",
  );
  await ide.command('Gomi: Review the Proposal');
  await ide.pick('152 files');
  await it.line('a.bin', 'Binary, 2 bytes').waitFor();
  await it.line('a.log', 'Too large to compare').waitFor();
  await it.entry('a.log').getByText('Open New').waitFor();
  await it.entry('a.log').locator('.codelens-decoration').getByText('Drop').click();
  await expect.poll(() => it.entry('a.log').count()).toBe(0);
  await it.titleButton('Next Part').click();
  await ide.page.locator('.tab.active', { hasText: 'part 2 of 2' }).waitFor();
  await it.line('199.txt', '199').click();
  await press('Alt+O');
  await ide.pick('many/240.txt');
  await it.line('240.txt', '240').waitFor();
  await it.titleButton('Approve').click();
  await it.toast('151 files').waitFor();
  expect([it.disk('many/249.txt'), fs.existsSync(`${dir}/a.log`)]).toEqual(['249\n', false]);
});

test('in a window with two folders, the commands act on the one that the user picks', async () => {
  const blog = await reviewIn(ide, second);
  await it.propose([task('a')], 'echo shop > picked.txt');
  await blog.propose([task('a')], 'echo blog > picked.txt');
  await ide.command('Gomi: Choose the Folder to Work In');
  await ide.pick('blog');
  await blog.open();
  await blog.line('picked.txt', 'blog').waitFor();
  await Promise.all([ide.page.waitForEvent('load'), ide.command('Developer: Reload Window')]);
  await blog.line('picked.txt', 'blog').waitFor();
  await blog.titleButton('Approve').click();
  await blog.becomes('applied');
  expect([blog.disk('picked.txt'), fs.existsSync(`${dir}/picked.txt`)]).toEqual(['blog\n', false]);
  blog.engine.close();
});
