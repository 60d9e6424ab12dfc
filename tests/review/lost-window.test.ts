import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { task } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';
import { startIde } from '../support/ide.ts';

test('a window that loses its connection or crashes, with unsaved text, holds up no run and no OMP', async () => {
  const dir = tempDir({ 'a.txt': 'saved\n' });
  const plan = `${tempDir({ 'plan.json': JSON.stringify({ tasks: [task('a')] }) })}/plan.json`;
  const ide = await startIde(dir);
  onTestFinished(() => ide.stop());
  /** What an agent finds in the file. */
  async function seen() {
    const args = ['--trust', '--yes', '--no-check', '--json', '--plan', plan, '--agent-command', 'cp a.txt seen.txt'];
    const { runId, error } = JSON.parse((await ide.gomi('run', 'Look', ...args)).stdout);
    return error ?? /^\+(.*saved)$/m.exec((await ide.gomi('diff', runId)).stdout)?.[1];
  }
  const bridges = () => fs.readdirSync(`${ide.env.HOME}/.omp/ide`).length;
  const { page } = ide;
  await page.addInitScript(`{
    const Real = WebSocket;
    window.WebSocket = class extends Real {
      constructor(url) { super(window.offline ? url.replace(/:\\d+/, ':1') : url); }
    };
  }`);
  await ide.reload();
  await ide.openFile('a.txt');
  await page.keyboard.type('typed ');
  await expect.poll(seen).toBe('typed saved');

  await page.evaluate('offline = true');
  // They are kept by the process that is about to be killed.
  const cookies = await page.context().cookies();
  const browser = await page.context().browser()!.newBrowserCDPSession();
  const { processInfo } = await browser.send('SystemInfo.getProcessInfo');
  process.kill(processInfo.find(({ type }) => type.includes('NetworkService'))!.id, 'SIGKILL');
  expect(await seen()).toBe('saved');
  await page.context().addCookies(cookies);
  await page.evaluate('offline = false');
  await expect.poll(bridges).toBe(1);
  await expect.poll(seen).toBe('typed saved');

  const crashed = page.waitForEvent('crash');
  void (await page.context().newCDPSession(page)).send('Page.crash').catch(() => {});
  await crashed;
  await expect.poll(bridges).toBe(0);
  expect(await seen()).toBe('saved');
  await (await page.context().newPage()).goto(ide.url.href);
  await expect.poll(seen).toBe('typed saved');
});
