// Starts an installed desktop app on the sample, runs the demo with that install's own `gomi`, and applies the result.
// Usage: node scripts/run.mjs smoke APP PRODUCT_FOLDER [ARGUMENTS FOR THE APP]
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cp, mkdtemp, realpath } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { chromium, type Browser, type Page } from 'playwright-core';
import { z } from 'zod';
import { DEMO_REQUEST } from '../src/common/run/demo.ts';
import { installAt } from '../src/platform/install.ts';
import { usersEnvironment } from './repository.ts';

const TIMEOUT_MS = 300_000;

const [app, folder, ...extra] = process.argv.slice(2);
assert(app && folder, "Name the app's executable, and the folder that has its bin/gomi.");
const install = installAt(path.resolve(folder));
const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'gomi-smoke-')));
const sample = path.join(scratch, 'sample');
await cp(path.join(install.resources, 'sample'), sample, { recursive: true });
const env = { ...usersEnvironment(), GOMI_HOME: path.join(scratch, 'home') };
const gomi = async (...args: string[]): Promise<string> =>
  (await execa(install.launcher, args, { cwd: sample, env, extendEnv: false, stderr: 'inherit' })).stdout;

const child = spawn(app, ['--remote-debugging-port=0', ...extra, sample], {
  env,
  stdio: ['ignore', 'inherit', 'pipe'],
});
process.on('exit', () => child.kill());
setTimeout(() => assert.fail(`The demo did not finish within ${TIMEOUT_MS / 1000} s.`), TIMEOUT_MS).unref();

const debuggerAddress = new Promise<string>((resolve, reject) => {
  child.on('error', reject).on('exit', (code) => reject(new Error(`The app ended with status ${code}.`)));
  createInterface({ input: child.stderr }).on('line', (line) => {
    const [address] = /(?<=^DevTools listening on )\S+/.exec(line) ?? [];
    if (address) resolve(address);
    else console.error(line);
  });
});

async function workbenchIn(browser: Browser): Promise<Page> {
  for (;;) {
    for (const page of browser.contexts().flatMap((context) => context.pages())) {
      const hasContribution = page.locator('.statusbar [id="gomi.gomi.work"]').isVisible();
      if (await hasContribution.catch(() => false)) return page;
    }
    await sleep(250);
  }
}

const page = await workbenchIn(await chromium.connectOverCDP(await debuggerAddress));
assert.match(await page.title(), /Gomi/);
// Windows and macOS have no sandbox. The agent is Gomi's own script, and the check is the sample's own tests.
await gomi('config', 'allowUnconfined', 'true');
const passed = z.object({ runId: z.string(), status: z.literal('proposed'), check: z.literal('passed') });
const { runId } = passed.parse(
  JSON.parse(await gomi('run', DEMO_REQUEST, '--route', 'demo-runtime', '--trust', '--yes', '--json')),
);
const needsYou = page.locator('.statusbar [id="gomi.gomi.needs"]');
await needsYou.waitFor({ timeout: TIMEOUT_MS });
await gomi('apply', runId);
await needsYou.waitFor({ state: 'hidden', timeout: TIMEOUT_MS });
assert.match((await execa(install.bun, ['--no-install', install.omp, '--version'], { cwd: scratch })).stdout, /\d\.\d/);
console.log('The app started, the demo was proposed, checked and applied, and the window showed it.');
process.exit(0);
