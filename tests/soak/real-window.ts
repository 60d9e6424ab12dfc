// The IDE in Chromium, open on the soak's workspace with the office on show and unsaved text in a file of its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { chromium, type Page } from 'playwright-core';
import { findProgram } from '../../src/platform/programs.ts';
import { writeFiles } from '../support/files.ts';
import { serve } from '../support/ide.ts';
import { otherProcesses, scratchFolder } from '../support/isolated.ts';
import { TYPED_FILE } from './project.ts';

const TYPED = 'unsaved';

/** The browser, the IDE's server and what that starts, but for the engine. */
export const isOfIde = (command: string) => /chrom|cli\.mjs serve|code-oss|\/proc\/\[|ps -F|grep /.test(command);

export async function startRealWindow(dir: string, env: Record<string, string | undefined>) {
  // Upstream's git extension would refresh the index, which the soak holds to its bytes.
  const settings = { 'security.workspace.trust.enabled': false, 'git.enabled': false };
  writeFiles(env.GOMI_HOME!, { 'workbench/data/User/settings.json': JSON.stringify(settings) });
  const { url } = await serve(dir, env);
  let page: Page | undefined;
  let kills = 0;

  async function open() {
    const context = await chromium.launchPersistentContext(scratchFolder('browser'), {
      executablePath: findProgram('chromium'),
    });
    context.setDefaultTimeout(60_000);
    const opened = context.pages()[0]!;
    await opened.goto(url.href);
    return opened;
  }
  const line = (text: string) => page!.locator('.view-line', { hasText: text }).first().waitFor();
  const showOffice = () => page!.locator('.statusbar-item', { hasText: 'Office' }).click();

  page = await open();
  await page.locator('.explorer-item', { hasText: TYPED_FILE }).dblclick();
  await page.locator('.monaco-editor.focused .view-line', { hasText: 'saved' }).waitFor();
  await page.keyboard.type(`${TYPED} `);
  // Upstream backs text up a second after it is typed, and a reload then keeps the layout too.
  const isBackedUp = () =>
    fs
      .globSync('workbench/data/User/Backups/*/*/*', { cwd: env.GOMI_HOME })
      .some((file) => fs.readFileSync(`${env.GOMI_HOME}/${file}`, 'utf8').includes(`${TYPED} saved`));
  for (let tries = 0; !isBackedUp(); await page.waitForTimeout(100)) assert.ok(tries++ < 600, 'No backup was made.');
  await page.reload();
  await line(TYPED);
  await showOffice();

  return {
    kills: () => kills,
    kill() {
      if (!page) return;
      page = undefined;
      kills++;
      for (const { pid } of otherProcesses().filter(({ command }) => command.includes('chrom'))) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It has ended with the browser.
        }
      }
    },
    /** Opens it again if it was killed. Either way it must still have the text, unsaved. */
    async expectTyping() {
      const wasKilled = !page;
      page ??= await open();
      const tab = page.locator('.tab.dirty', { hasText: TYPED_FILE });
      await tab.waitFor();
      if (!wasKilled) return;
      await tab.click();
      await line(TYPED);
      assert.match(await page.locator('.view-line').first().innerText(), /^unsaved\ssaved$/);
      await showOffice();
    },
  };
}
