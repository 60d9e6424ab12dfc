import path from 'node:path';
import { expect, test } from 'vitest';
import { targetsIn } from '../../electron/arguments.ts';
import { menuTemplate } from '../../electron/menu.ts';
import { destinationOf } from '../../electron/navigation.ts';
import { runShell } from '../../electron/shell.ts';
import { loadWindowState, saveWindowState } from '../../electron/window-state.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { fakeElectron } from './fake-electron.ts';

const ORIGIN = 'http://gomi-1.localhost:2000';

function start({
  targets = [] as string[],
  platform = 'linux' as NodeJS.Platform,
  isFirst = true,
  dataDir = tempDir(),
} = {}) {
  const fake = fakeElectron({ isFirst });
  const asked: (string | undefined)[] = [];
  async function askServer(target = '/last') {
    asked.push(target);
    if (target === '/missing') throw new Error('/missing does not exist.');
    const url = `${ORIGIN}/?folder=${target.startsWith('/') ? target : '/last'}`;
    return { url, reused: fake.seen.windows.some((window) => window.url === url && !window.closed), opened: false };
  }
  const started = runShell(fake.api, { platform, targets, dataDir, icon: '', askServer });
  const settled = () => started.then(() => new Promise((resolve) => setImmediate(resolve)));
  const click = (label: string) =>
    fake.seen.menu
      .flatMap(({ submenu = [] }) => submenu)
      .find((item) => item.label === label)
      .click();
  return { ...fake, asked, click, settled, ready: () => (fake.becomeReady(), settled()) };
}

function prevents(emitter: { emit(name: string, event: object): unknown }, name: string, details = {}) {
  let prevented = false;
  emitter.emit(name, { ...details, preventDefault: () => (prevented = true) });
  return prevented;
}

test('a window is isolated and sandboxed, and so is any that it opens', async () => {
  const { ready, seen, app } = start({ targets: ['/a'] });
  await ready();
  const [window] = seen.windows;
  const webPreferences = { contextIsolation: true, sandbox: true, nodeIntegration: false, webviewTag: false };
  expect(window.options).toMatchObject({ webPreferences });
  expect(window.onOpen({ url: `${ORIGIN}/?ew=true` })).toMatchObject({
    action: 'allow',
    overrideBrowserWindowOptions: { webPreferences },
  });
  expect(app.userAgentFallback).toBe('Chrome/150 Safari/537');
  expect(seen.mayUse(null, 'clipboard-read', ORIGIN)).toBe(true);
  expect(seen.mayUse(null, 'clipboard-read', 'http://localhost:3000')).toBe(false);
  expect(seen.mayUse(null, 'media', ORIGIN)).toBe(false);
});

test('outside links go to the browser, and other schemes nowhere', async () => {
  const { ready, seen } = start();
  await ready();
  const [{ onOpen, webContents }] = seen.windows;
  expect(onOpen({ url: 'https://example.com/a' })).toEqual({ action: 'deny' });
  expect(onOpen({ url: 'file:///etc/passwd' })).toEqual({ action: 'deny' });
  expect(prevents(webContents, 'will-navigate', { url: 'http://localhost:3000/' })).toBe(true);
  expect(prevents(webContents, 'will-navigate', { url: `${ORIGIN}/?folder=/b` })).toBe(false);
  expect(prevents(webContents, 'will-redirect', { url: 'ms-msdt:x', isMainFrame: true })).toBe(true);
  expect(seen.external).toEqual(['https://example.com/a', 'http://localhost:3000/']);
});

test.each([
  ['http://gomi-1.localhost:2001/', 'browser'],
  ['http://gomi-1.localhost:2000@example.com/', 'browser'],
  [`blob:${ORIGIN}/1`, 'nowhere'],
  ['javascript:alert(1)', 'nowhere'],
  ['smb://host/share', 'nowhere'],
  ['gomi://open?folder=/a', 'gomi'],
])('%s goes to: %s', (address, destination) => expect(destinationOf(address, ORIGIN)).toBe(destination));

test('a second instance hands over its targets and quits, and a folder gets one window', async () => {
  const second = start({ targets: ['/b', '/a', '/b'], isFirst: false });
  await second.ready();
  expect(second.seen).toMatchObject({ quit: true, windows: [] });

  const { ready, settled, app, seen } = start({ targets: ['/a'] });
  await ready();
  app.emit('second-instance', {}, [], '/', second.seen.lockData);
  await settled();
  expect(seen.windows.map(({ url, focused }) => [url, focused])).toEqual([
    [`${ORIGIN}/?folder=/a`, true],
    [`${ORIGIN}/?folder=/b`, true],
  ]);
});

test('on macOS, the link that started the app is all that opens, and the app outlives its windows', async () => {
  const { ready, settled, app, seen, asked } = start({ platform: 'darwin' });
  app.emit('open-url', { preventDefault() {} }, 'gomi://request?text=Hello');
  await ready();
  expect(asked).toEqual(['gomi://request?text=Hello']);
  seen.windows[0].close();
  app.emit('activate');
  await settled();
  expect([seen.quit, seen.windows.length]).toEqual([false, 2]);
});

test('a target that cannot be opened is reported, and leaves no app without a window', async () => {
  const { ready, seen } = start({ targets: ['/missing'] });
  await ready();
  expect(seen).toMatchObject({ errors: ['/missing does not exist.'], quit: true });
});

test('the menu opens the chosen folder, and sends commands to the window in use', async () => {
  const { ready, settled, click, answers, seen } = start({ targets: ['/a'] });
  await ready();
  answers.paths = ['/chosen'];
  click('Open Folder…');
  await settled();
  expect(seen.windows[1].url).toBe(`${ORIGIN}/?folder=/chosen`);
  seen.windows[1].focus();
  click('Check for Updates…');
  await settled();
  expect(seen.windows.map(({ scripts }) => scripts)).toEqual([[], [expect.stringContaining('gomi.checkForUpdates')]]);
});

test('macOS gets the edit menu that its clipboard keys need, and no system a role on one of the editor’s keys', () => {
  const menus = (platform: NodeJS.Platform) => JSON.stringify(menuTemplate(platform, { choose() {}, run() {} }));
  expect(menus('darwin')).toContain('editMenu');
  expect(menus('darwin') + menus('win32')).not.toMatch(/"(close|reload|forceReload|fileMenu|viewMenu)"/);
});

test('a page that objects to closing stays unless the user agrees', async () => {
  const { ready, seen, answers } = start();
  await ready();
  expect(prevents(seen.windows[0].webContents, 'will-prevent-unload')).toBe(false);
  answers.button = 1;
  expect(prevents(seen.windows[0].webContents, 'will-prevent-unload')).toBe(true);
});

test('the last window ends the app, and the next one opens in its place', async () => {
  const dataDir = tempDir();
  const first = start({ dataDir });
  await first.ready();
  const bounds = { x: 100, y: 50, width: 1000, height: 700 };
  Object.assign(first.seen.windows[0], { bounds, maximized: true }).close();
  await first.settled();
  expect(first.seen.quit).toBe(true);
  const next = start({ dataDir });
  await next.ready();
  expect(next.seen.windows[0]).toMatchObject({ options: bounds, maximized: true });
});

test('a window comes back on a screen that is still there, and a damaged file is done without', () => {
  const dir = tempDir();
  const file = path.join(dir, 'state.json');
  const laptop = { x: 0, y: 25, width: 1280, height: 775 };
  const bounds = { x: -2400, y: 0, width: 2000, height: 1200 };
  saveWindowState(file, { bounds, maximized: false });
  expect(loadWindowState(file, [laptop, { x: -2560, y: 0, width: 2560, height: 1440 }]).bounds).toEqual(bounds);
  expect(loadWindowState(file, [laptop]).bounds).toEqual(laptop);
  writeFiles(dir, { 'state.json': '{"version":' });
  expect(loadWindowState(file, [laptop]).bounds).toEqual({ width: 1280, height: 775 });
});

test('a command line gives paths from its own folder, and a link comes alone', () => {
  const cwd = path.resolve('/here');
  const paths = ['a.ts:3', '-odd'].map((name) => path.join(cwd, name));
  expect(targetsIn(['--no-sandbox', 'a.ts:3', '--', '-odd'], cwd)).toEqual(paths);
  expect(targetsIn(['--', 'gomi://open?folder=/a', '\\\\host\\share'], cwd)).toEqual(['gomi://open?folder=/a']);
});
