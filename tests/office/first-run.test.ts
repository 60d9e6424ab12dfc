// A newcomer's first run: the demo on the sample, in Restricted Mode and with no WebGL. The tests follow each other.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { DEMO_REQUEST } from '../../src/common/run/demo.ts';
import { readFiles } from '../support/files.ts';
import { isolatedEnv, startIde, type Ide } from '../support/ide.ts';
import { findPane, findTab, setSideBarWidth, type Office } from '../support/office.ts';
import { expectAccessible, hasFocus, pressByKeyboard, textOf } from './checks.ts';

const scratch = isolatedEnv();
const dir = path.join(scratch.env.HOME, 'sample');
let ide: Ide;
let pane: Office;
let tab: Office;
let before: Record<string, string>;

beforeAll(async () => {
  fs.cpSync(path.join(dist.resources, 'sample'), dir, { recursive: true });
  before = readFiles(dir);
  ide = await startIde(dir, { trusted: false, browserArgs: ['--disable-3d-apis'] });
  [pane, tab] = [await findPane(ide), await findTab(ide)];
});
afterAll(async () => {
  await ide?.stop();
  await scratch.dispose();
});

const inScene = (name: RegExp) => tab.frame.locator('.scene').getByRole('button', { name });

test('the sample opens on the office, which draws without WebGL', async () => {
  await ide.page.locator('.statusbar').getByText('Restricted Mode').waitFor();
  expect(await tab.frame.evaluate(`document.createElement('canvas').getContext('webgl')`)).toBeNull();
  await inScene(/^CEO\. Available/).waitFor();
  const painted = `(({ width, height }, context) => context.getImageData(width / 2, height / 2, 1, 1).data[3])(
    document.querySelector('canvas'), document.querySelector('canvas').getContext('2d'))`;
  await expect.poll(() => tab.frame.evaluate(painted)).toBe(255);
  await textOf(pane.region('Gomi Guide')).toContain('Step 1 of 4');
  await expectAccessible(pane, tab);
});

test('the keyboard alone takes a request to a proposal, and nothing is written', async () => {
  await ide.command('Gomi: New Conversation');
  await expect.poll(() => hasFocus(tab.request)).toBe(true);
  await ide.page.keyboard.type(DEMO_REQUEST);
  await ide.page.keyboard.press('Enter');
  await inScene(/^CEO\. Needs you: The plan is ready/).waitFor();
  expect(await hasFocus(tab.request)).toBe(true);
  await textOf(pane.region('Needs you')).toContain('Plan for request 1');
  await expectAccessible(pane, tab);

  await pressByKeyboard(tab.button('Accept plan'));
  await expect.poll(() => hasFocus(tab.region('Plan'))).toBe(true);
  await pane.button('Use this check').waitFor();
  await expectAccessible(pane);
  await ide.command('Gomi: Show What Needs You');
  await expect.poll(() => hasFocus(pane.region('Needs you'))).toBe(true);
  await pressByKeyboard(pane.button('Use this check'));

  await tab.button('Review diff').waitFor();
  await textOf(tab.proposal).toMatch(/scripted demo[^]*7 files[^]*Check passed/);
  await textOf(tab.region('Plan')).toContain('6 of 6 done');
  // The demo reports no usage, so none is made up.
  await textOf(tab.proposal).not.toMatch(/Tokens|Cost/);
  expect(await tab.button('Approve').isDisabled()).toBe(true);
  expect(readFiles(dir)).toEqual(before);
});

test('the card shows a file’s diff and the check’s log', async () => {
  await tab.proposal.getByRole('button', { name: /src\/store\.js/ }).click();
  await textOf(tab.frame.getByLabel('Diff of src/store.js')).toContain('+    add({ title, due = null }) {');
  await tab.button('Log').click();
  await textOf(tab.frame.getByLabel('Check log')).toContain('refuses a day that does not exist');
});

test.each([
  ['Light Modern', 'vscode-light'],
  ['Dark High Contrast', 'vscode-high-contrast'],
  ['Light High Contrast', 'vscode-high-contrast-light'],
  ['Gomi Dark', 'vscode-dark'],
])('%s has no axe violation', async (theme, kind) => {
  await ide.command('Preferences: Color Theme');
  await ide.pick(theme);
  for (const { frame } of [pane, tab]) await frame.locator(`body[data-vscode-theme-kind=${kind}]`).waitFor();
  await expectAccessible(pane, tab);
});

test('everything in the scene opens what it stands for', async () => {
  await inScene(/^Backend\./).click();
  const desk = tab.region('Backend’s desk');
  await textOf(desk).toMatch(/Write src\/due\.js[^]*takes and validates[^]*src\/api\.js/);
  await expectAccessible(tab);
  await ide.page.keyboard.press('Escape');
  await desk.waitFor({ state: 'detached' });
  await expect.poll(() => hasFocus(inScene(/^Backend\./))).toBe(true);

  await inScene(/^Status wall\. 6 done/).click();
  await expect.poll(() => hasFocus(tab.region('Plan'))).toBe(true);
  await inScene(/^CEO's desk\. A proposal/).press('Enter');
  await expect.poll(() => hasFocus(tab.proposal)).toBe(true);
  await pane.button('Memory').click();
  await inScene(/^Memory board/).click();
  await textOf(pane.region('Memory')).toContain('A due date is YYYY-MM-DD or null');
});

test('the layout and a draft come back after a reload', async () => {
  await tab.button('Full Office').click();
  await tab.proposal.waitFor({ state: 'detached' });
  await expectAccessible(tab);
  await tab.frame.getByText('Proposal ready').click();
  await tab.proposal.waitFor();
  await tab.request.fill('Half a thought');
  await tab.button('Expanded').click();
  await expectAccessible(tab);
  await ide.reload();
  [pane, tab] = [await findPane(ide), await findTab(ide)];
  expect(await tab.button('Expanded').getAttribute('aria-pressed')).toBe('true');
  expect(await tab.request.inputValue()).toBe('Half a thought');
  await tab.request.clear();
  await tab.button('Standard').click();
});

test('a past run replays, and exports as Markdown', async () => {
  await tab.button('Replay request 1').click();
  const slider = tab.region('Replay').getByRole('slider');
  await slider.press('End');
  await inScene(/^Status wall\. 6 done/).waitFor();
  // A replay is a record, so nothing in it can be decided.
  expect(await tab.button('Reject').count()).toBe(0);
  await expectAccessible(tab);
  await slider.press('Home');
  await inScene(/^Status wall\. 0 done/).waitFor();
  await tab.button('End replay').click();

  await tab.button('Export request 1 as Markdown').click();
  await textOf(ide.page.locator('.editor-instance .view-lines')).toMatch(/#\sRun\s1[^]*Give\stasks\sa\sdue\sdate/);
  await ide.command('View: Revert and Close Editor');
});

test('both pages work again after the extension host restarts', async () => {
  const old = tab.frame;
  const isHost = (pid: number) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('--type=extensionHost');
  for (const pid of ide.processes().filter(isHost)) process.kill(pid, 'SIGKILL');
  await expect.poll(() => old.isDetached()).toBe(true);
  tab = await findTab(ide);
  await textOf(tab.proposal).toContain('Awaiting approval');
  expect(await ide.page.getByRole('tab', { name: /^Gomi Office/ }).count()).toBe(1);
  pane = await findPane(ide);
  await pane.button(/^Proposal for request 1/).click();
  await expect.poll(() => hasFocus(tab.proposal)).toBe(true);
});

test('the pane alone, 240 px wide, reviews, approves and undoes', async () => {
  await setSideBarWidth(ide, 240);
  await expect.poll(() => pane.frame.evaluate('innerWidth')).toBeLessThanOrEqual(240);
  await tab.review();
  await pane.frame.locator('canvas').waitFor();
  await expect.poll(() => pane.button('Approve').isEnabled()).toBe(true);
  const overflowing = `[...document.querySelectorAll('button, textarea, .card')]
    .filter((element) => element.getBoundingClientRect().right > innerWidth).map((element) => element.outerHTML)`;
  expect(await pane.frame.evaluate(overflowing)).toEqual([]);
  await expectAccessible(pane);
  await pane.approve();
  expect(fs.readFileSync(path.join(dir, 'src/due.js'), 'utf8')).toContain('export function isOverdue');

  // With the diff closed, the office tab is back.
  await tab.button('Undo').click();
  await textOf(tab.proposal).toContain('Undone');
  expect(readFiles(dir)).toEqual(before);
});
