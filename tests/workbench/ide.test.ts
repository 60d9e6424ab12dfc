import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startDeadEndProxy } from '../support/dead-end-proxy.ts';
import { git, writeFiles } from '../support/files.ts';
import { startIde, type Ide } from '../support/ide.ts';

const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-test-')));
let ide: Ide;

/** The server's processes are told to use it. */
const proxy = await startDeadEndProxy();

beforeAll(async () => {
  writeFiles(dir, {
    'package.json': '{ "dependencies": { "left-pad": "1.0.0" } }\n',
    'typed.ts': 'export const count: number = "three";\n',
    'main.js': 'const answer = 6 * 7;\ndebugger;\nrequire("fs").writeFileSync(__dirname + "/out", `${answer}`);\n',
    '.vscode/launch.json': JSON.stringify({
      configurations: [{ name: 'Main', type: 'node', request: 'launch', program: '${workspaceFolder}/main.js' }],
    }),
  });
  git(dir, 'init', '--initial-branch=trunk');
  const names = ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'];
  ide = await startIde(dir, { env: Object.fromEntries(names.map((name) => [name, proxy.url])) });
});
afterAll(async () => {
  await ide.stop();
  proxy.close();
  fs.rmSync(dir, { recursive: true });
});

const textOf = (selector) => () => ide.page.locator(selector).first().innerText();

test('is Gomi IDE in Gomi Dark, with menus', async () => {
  await expect.poll(() => ide.page.title()).toBe(`${path.basename(dir)} - Gomi IDE`);
  await ide.page.locator('.monaco-workbench[class*="gomi-dark"]').waitFor();
  await ide.page.getByRole('menuitem', { name: 'File' }).waitFor();
});

test('loads its script again for the browser’s cache, which starts no second workbench', async () => {
  await ide.page.waitForFunction(() => localStorage.getItem('gomi.compiledCode'));
  expect(ide.requests.filter((url) => url.endsWith('/workbench/workbench.js'))).toHaveLength(2);
  expect(await ide.page.locator('head iframe').count()).toBe(0);
  const commands = ide.processes().map((pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
  expect(commands.filter((command) => command.includes('extensionHost') && !command.includes('tsserver'))).toHaveLength(
    1,
  );
});

test('has TypeScript’s language features, git and search', async () => {
  await ide.openFile('package.json');
  await ide.openFile('typed.ts');
  await ide.page.locator('.squiggly-error').waitFor();
  await expect.poll(textOf('.statusbar')).toContain('trunk');
  await ide.command('Search: Find in Files');
  await ide.page.locator('.search-view textarea').first().fill('answer');
  await expect.poll(textOf('.search-view')).toContain('2 results in 1 file');
});

test('has gomi in its terminals, which survive a reload', async () => {
  await ide.command('Terminal: Create New Terminal');
  await expect.poll(textOf('.xterm-rows')).toMatch(/[$#%]/);
  await ide.page.keyboard.type('kept=$((6 * 7)); gomi --version\n');
  await expect.poll(textOf('.xterm-rows')).toMatch(/\d+\.\d+\.\d+/);
  await ide.command('Developer: Reload Window');
  await ide.page.waitForEvent('load');
  await expect.poll(textOf('.xterm-rows')).toMatch(/\d+\.\d+\.\d+/);
  await ide.page.locator('.xterm-screen').click();
  await ide.page.keyboard.type('echo "still $kept"\n');
  await expect.poll(textOf('.xterm-rows')).toMatch(/still\s42/);
});

test('debugs a Node program', async () => {
  await ide.command('Debug: Start Debugging');
  await ide.page.locator('.debug-top-stack-frame-line').waitFor();
  const out = path.join(dir, 'out');
  expect(fs.existsSync(out)).toBe(false);
  await ide.command('Debug: Continue');
  await expect.poll(() => fs.readFileSync(out, 'utf8')).toBe('42');
});

test('shows no chat, and nothing of Copilot or code-server', async () => {
  const { page } = ide;
  const foreign = /copilot|code-server|\bchat\b/i;
  for (const word of ['copilot', 'chat', 'code-server']) {
    // The debug session's end may take the focus, which closes the palette.
    const listed = await vi.waitFor(async () => {
      await page.keyboard.press('F1');
      await page.locator('.quick-input-box input').fill(`>${word}`, { timeout: 5000 });
      const answered = page
        .locator('.quick-input-list .highlight')
        .or(page.getByText(/No matching commands|similar commands/));
      await answered.first().waitFor({ timeout: 5000 });
      return textOf('.quick-input-list')();
    }, 60_000);
    expect(listed).not.toMatch(foreign);
    await page.keyboard.press('Escape');
  }
  for (const [command, shows] of [
    ['Help: Welcome', '.gettingStartedContainer h2:visible'],
    ['Preferences: Open User Settings', '.settings-toc-entry'],
    ['Help: About', '.monaco-dialog-box'],
  ]) {
    await ide.command(command);
    await page.locator(shows).first().waitFor();
    expect(await page.locator('body').innerText()).not.toMatch(foreign);
    expect(await page.locator('[class*="codicon-copilot"]:visible').count()).toBe(0);
    await page.keyboard.press('Escape');
  }
});

test('has started no agent host, and has made no outside request', () => {
  const commands = ide.processes().map((pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
  expect(commands.join('\n')).toContain('extensionHost');
  expect(commands.join('\n')).not.toMatch(/agentHost|typingsInstaller/);
  // A webview's files have addresses under vscode-cdn.net, which its service worker answers from the disk.
  const isLocal = (url) => url.replace(/^blob:/, '').startsWith(ide.url.origin) || url.includes('.vscode-resource.');
  expect(ide.requests.length).toBeGreaterThan(10);
  expect(ide.requests.filter((url) => !isLocal(url))).toEqual([]);
  expect(proxy.asked).toEqual([]);
  expect(fs.globSync('.cache/Microsoft/**/deviceid', { cwd: ide.env.HOME })).toEqual([]);
});

test('leaves no extension host, watcher or terminal behind when the server stops', async () => {
  await ide.stopServer();
  const commandOf = (pid) => fs.promises.readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
  // The engine is meant to outlive a window.
  const others = async () =>
    (await Promise.all(ide.processes().map(commandOf))).filter((line) => !line.includes('engine.mjs'));
  await expect.poll(others).toEqual([]);
});
