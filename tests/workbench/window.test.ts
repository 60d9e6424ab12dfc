// The trimmed product in real windows, driven by real key presses, as a user who is not root. The tests are one story.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium, type Browser, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { copyTrimmed } from '../../scripts/package/trim.ts';
import { startScreen, type Screen } from '../support/screen.ts';
import { vsix } from '../support/vsix.ts';

/** Logs the secret that it finds at each start, after storing one. */
const KEEPER = `
  const found = await context.secrets.get('token');
  await context.secrets.store('token', 'made-up-secret');
  require('fs').appendFileSync(process.env.HOME + '/secrets-found', found + '\\n');`;

/** Runs in the page. The workbench saves its layout every few seconds, in one database for each folder. */
async function storedLayout(key: string) {
  const done = (request) => new Promise<any>((resolve) => (request.onsuccess = () => resolve(request.result)));
  const values = [];
  for (const { name } of await indexedDB.databases()) {
    if (!name!.startsWith('vscode-web-state-db')) continue;
    const database = await done(indexedDB.open(name!));
    values.push(await done(database.transaction('ItemTable').objectStore('ItemTable').get(key)));
    database.close();
  }
  return values;
}

describe.runIf(process.platform === 'linux')('a window', () => {
  const product = path.join(os.tmpdir(), `gomi-product-${process.pid}`);
  let screen: Screen;
  let browser: Browser | undefined;
  let server: number;

  beforeAll(async () => {
    await copyTrimmed(product);
    screen = await startScreen({
      'alpha/notes.txt': 'one\ntwo\nthree\nfour\n',
      'alpha/links.txt': 'http://127.0.0.1:9/docs\n',
      'beta b#é/readme.txt': '',
      'keeper.vsix': (await vsix('keeper', KEEPER)).bytes,
      'plan.json': JSON.stringify({ tasks: [{ id: 'wait', role: 'backend', title: 'Take your time' }] }),
    });
  });
  afterAll(async () => {
    await screen?.stop();
    fs.rmSync(product, { recursive: true, force: true });
  });

  const gomi = (...args: string[]) => screen.run(path.join(product, 'bin/gomi'), args);
  const open = async (...args: string[]) => JSON.parse((await gomi('--json', ...args)).stdout);
  const press = (...keys: string[]) => screen.xdotool('key', '--delay', '100', ...keys);
  const titleIs = (title: string | RegExp) => expect.poll(screen.activeTitle).toMatch(title);

  async function pageOf(folder: string) {
    if (!browser?.isConnected()) {
      const [port] = fs
        .readFileSync(path.join(screen.env.GOMI_HOME, 'workbench/browser/DevToolsActivePort'), 'utf8')
        .split('\n');
      browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`, { noDefaults: true });
      browser.contexts()[0]!.setDefaultTimeout(60_000);
      // A listener keeps Playwright from answering dialogs itself.
      browser.contexts()[0]!.on('dialog', () => {});
    }
    const find = () =>
      browser!
        .contexts()[0]!
        .pages()
        .find((page) => page.url().includes(folder));
    await expect.poll(find).toBeDefined();
    return find()!;
  }

  async function pickCommand(page: Page, title: string) {
    await press('F1');
    await page.locator('.quick-input-box input').fill(`>${title}`);
    await page.locator('.quick-input-list .monaco-list-row', { hasText: title }).first().click();
  }

  test('has Gomi’s class, and opens FILE:LINE:COLUMN in the folder’s window, on the same server', async () => {
    const first = await open('alpha');
    expect(first).toMatchObject({ opened: true, reused: false });
    server = first.pid;
    expect(fs.statSync(`/proc/${server}`).uid).not.toBe(0);
    await expect.poll(screen.titles).toEqual(['alpha - Gomi IDE']);
    const page = await pageOf('alpha');
    await page.locator('.explorer-item').first().waitFor();
    // The browser has put no toolbar or warning above the page.
    expect(await page.evaluate(() => outerHeight - innerHeight)).toBeLessThan(40);
    await page.locator('[id="status.workspaceTrust"]').click();
    await page.getByRole('button', { name: 'Trust', exact: true }).click();
    await page.locator('[id="status.workspaceTrust"]').waitFor({ state: 'hidden' });

    expect(await open('alpha/notes.txt:3:2')).toMatchObject({ pid: server, opened: true, reused: true });
    await page.getByText('Ln 3, Col 2').waitFor();
    await expect.poll(screen.titles).toEqual(['notes.txt - alpha - Gomi IDE']);
  });

  test('does not offer to save a key as a password', () => {
    const file = path.join(screen.env.GOMI_HOME, 'workbench/browser/Default/Preferences');
    expect(JSON.parse(fs.readFileSync(file, 'utf8')).credentials_enable_service).toBe(false);
  });

  test('gives Ctrl+N and Ctrl+W to the editor', async () => {
    await press('ctrl+n');
    await titleIs('Untitled-1 - alpha');
    await press('ctrl+w');
    await titleIs('notes.txt - alpha');
    expect(await screen.titles()).toHaveLength(1);
  });

  test('opens another folder beside it, and brings an open one to the front', async () => {
    expect(await open('beta b#é')).toMatchObject({ pid: server, opened: true, reused: false });
    await titleIs('beta b#é - Gomi IDE');
    expect(await open('alpha')).toMatchObject({ reused: true });
    await titleIs('alpha');
    expect(await open('beta b#é')).toMatchObject({ reused: true });
    await titleIs('beta');
    await press('alt+F4');
    await expect.poll(screen.titles).toEqual([expect.stringContaining('alpha')]);
  });

  test('opens New Window as an app window too, and outside links in the user’s own browser', async () => {
    await titleIs('alpha');
    await press('ctrl+shift+n');
    await titleIs(/^Gomi IDE$/);
    await expect.poll(screen.titles).toHaveLength(2);
    await press('alt+F4');
    await expect.poll(screen.titles).toHaveLength(1);

    const page = await pageOf('alpha');
    await open('alpha/links.txt:1:9');
    await page.locator('.detected-link').first().waitFor();
    await pickCommand(page, 'Open Link');
    const opened = path.join(screen.home, 'opened-links');
    await expect.poll(() => fs.readFileSync(opened, 'utf8')).toBe('http://127.0.0.1:9/docs\n');
    expect(await screen.titles()).toHaveLength(1);
  });

  const secretsFound = () => fs.readFileSync(path.join(screen.home, 'secrets-found'), 'utf8');

  test('installs a .vsix', async () => {
    const page = await pageOf('alpha');
    const input = page.locator('.quick-input-box input');
    await pickCommand(page, 'Install from VSIX');
    await page.locator('.quick-input-list .monaco-list-row', { hasText: '..' }).first().waitFor();
    await input.fill(`${screen.home}/`);
    await page.locator('.quick-input-list .monaco-list-row', { hasText: 'keeper.vsix' }).click();
    await expect.poll(secretsFound).toBe('undefined\n');
  });

  test('leaves no process when it closes, and comes back with its layout, trust, unsaved text and secrets', async () => {
    await open('alpha/notes.txt:1');
    await titleIs('notes.txt');
    await screen.xdotool('type', 'unsaved ');
    await press('ctrl+shift+m');
    const before = await pageOf('alpha');
    await expect.poll(() => before.evaluate(storedLayout, 'workbench.panel.hidden')).toContain('false');
    const backups = path.join(screen.env.GOMI_HOME, 'workbench/data/User/Backups');
    await expect
      .poll(async () => (await screen.run('grep', ['-rh', 'unsaved', backups])).stdout)
      .toContain('unsaved one');
    await press('alt+F4');
    await expect.poll(screen.processes).toEqual([]);

    const again = await open('--last');
    expect(again.pid).not.toBe(server);
    await titleIs('notes.txt - alpha');
    const page = await pageOf('alpha');
    await page.locator('.view-line', { hasText: /unsaved.one/ }).waitFor();
    await page.locator('.markers-panel').waitFor();
    await expect.poll(secretsFound).toBe('undefined\nmade-up-secret\n');
    expect(await page.locator('[id="status.workspaceTrust"]').count()).toBe(0);
    expect(fs.readFileSync(path.join(screen.home, 'alpha/notes.txt'), 'utf8')).toBe('one\ntwo\nthree\nfour\n');
  });

  test('lets a gomi:// link fill in the request, and starts no run', async () => {
    const link = `gomi://request?text=${encodeURIComponent('Add <b>dates</b> & more')}`;
    expect(await open(link)).toMatchObject({ reused: true });
    const page = await pageOf('alpha');
    const drafts = () =>
      Promise.all(
        page
          .frames()
          .map((frame) =>
            frame.locator('textarea[aria-label="Request"]').evaluateAll((all) => all.map((box) => box.value)),
          ),
      );
    await expect.poll(async () => (await drafts()).flat()).toEqual(['Add <b>dates</b> & more']);
    expect((await gomi('runs', '--dir', 'alpha', '--json')).stdout).toBe('[]');
  });

  test('warns before it closes while a run is active', async () => {
    const run = gomi(
      'run',
      'Wait',
      '--dir',
      'alpha',
      '--plan',
      'plan.json',
      '--agent-command',
      'sleep 600',
      '--no-check',
      '--trust',
      '--yes',
    );
    const ended = run.catch((error) => error);
    const page = await pageOf('alpha');
    const office = async () =>
      (await Promise.all(page.frames().map((frame) => frame.locator('.pane').allInnerTexts()))).join();
    await expect.poll(office).toContain('Take your time');
    // A browser asks only for a page that the user has touched.
    await page.locator('.tab.active').click();
    const [dialog] = await Promise.all([page.waitForEvent('dialog'), press('alt+F4')]);
    expect(dialog.type()).toBe('beforeunload');
    await dialog.dismiss();
    expect(await screen.titles()).toHaveLength(1);

    run.kill('SIGINT');
    await ended;
    await expect.poll(office).toMatch(/cancelled/i);
    await press('alt+F4');
    await expect.poll(screen.processes).toEqual([]);
  });

  test('has asked for nothing outside, and nor has its browser, but for the gallery when an extension was installed', () => {
    expect(screen.outsideRequests.filter((address) => address !== 'open-vsx.org:443')).toEqual([]);
  });
});
