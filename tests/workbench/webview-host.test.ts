// Upstream's page around each webview shows nothing until their service worker controls it.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { serve } from '../routes/support.ts';

test('a webview that loads while another installs the service worker is controlled too', async () => {
  const files = path.join(dist.codeOss, 'out/vs/workbench/contrib/webview/browser/pre');
  const [asked, installed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const origin = await serve(async ({ url }, response) => {
    const { pathname, search } = new URL(url!, origin);
    if (search === '?late') await (asked.resolve(), installed.promise);
    const file = path.join(files, pathname);
    response.setHeader('content-type', file.endsWith('.js') ? 'text/javascript' : 'text/html');
    response.end(fs.existsSync(file) ? fs.readFileSync(file) : '');
  });
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  onTestFinished(() => browser.close());
  const context = await browser.newContext();
  const [early, late] = [await context.newPage(), await context.newPage()];
  const isControlled = (page: typeof early) =>
    page.evaluate('navigator.serviceWorker.controller?.state === "activated"');

  const loaded = late.goto(`${origin}/index.html?late`);
  await asked.promise;
  await early.goto(`${origin}/index.html`);
  await expect.poll(() => isControlled(early)).toBe(true);
  installed.resolve();
  await loaded;
  await expect.poll(() => isControlled(late)).toBe(true);
});
