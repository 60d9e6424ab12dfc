// The shell as it is bundled, against the real server, with Chromium showing what it would load.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { shellDir } from '../../scripts/release/desktop.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { tempDir } from '../support/files.ts';
import { isolatedEnv } from '../support/ide.ts';

const DRIVER = `
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { fakeElectron } from '${pathToFileURL(path.join(import.meta.dirname, 'fake-electron.ts')).href}';
const { api, seen, becomeReady } = fakeElectron({ appPath: ${JSON.stringify(shellDir)} });
globalThis.electron = api;
process.argv.splice(1, 1);
createRequire(import.meta.url)('./main.cjs');
becomeReady();
while (!seen.windows[0]?.url && seen.errors.length === 0) await sleep(20);
const [window] = seen.windows;
if (window) seen.menu[0].submenu.find(({ label }) => label === 'Third-Party Notices').click();
while (window?.scripts.length === 0) await sleep(20);
console.log(JSON.stringify({ errors: seen.errors, url: window?.url, script: window?.scripts[0] }));`;

test('a link fills in a request, a menu item runs its command, and a bad link is explained', async () => {
  const { env, dispose } = isolatedEnv({ TERM: 'xterm' });
  onTestFinished(dispose);
  const cwd = tempDir({
    'driver.mjs': DRIVER,
    'main.cjs': fs.readFileSync(path.join(shellDir, 'main.cjs')),
    'node_modules/electron/index.js': 'module.exports = globalThis.electron;',
  });
  const launch = async (link: string) =>
    JSON.parse((await execa(process.execPath, ['driver.mjs', link], { cwd, env, extendEnv: false })).stdout);

  expect((await launch('gomi://run?text=x')).errors).toEqual([
    expect.stringMatching(/^Gomi IDE cannot open this link/),
  ]);

  const { url, script } = await launch(`gomi://request?text=Add+a+footer&folder=${tempDir({ 'a.txt': '' })}`);
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await page.goto(url);
  await page.locator('.notification-toast', { hasText: 'A link has filled in the request' }).waitFor();
  await page.evaluate(script);
  await page.locator('.view-line', { hasText: 'includes the software below' }).waitFor();
});
