// Joins Electron's events to the modules beside this one. Electron is an argument, so that tests can stand in for it.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type * as Electron from 'electron';
import { z } from 'zod';
import product from '../product.json' with { type: 'json' };
import { messageOf } from '../src/common/text/errors.ts';
import { ERRAND_EVENT } from '../src/common/protocol/window-protocol.ts';
import { projectOf } from '../src/workbench/target.ts';
import { menuTemplate, type MenuActions } from './menu.ts';
import { asBrowser, destinationOf, isPermitted, WEB_PREFERENCES } from './navigation.ts';
import type { Launched } from './server.ts';
import { loadWindowState, saveWindowState, SMALLEST } from './window-state.ts';

type Api = Pick<typeof Electron, 'app' | 'BrowserWindow' | 'dialog' | 'Menu' | 'screen' | 'session' | 'shell'>;

export interface ShellOptions {
  platform: NodeJS.Platform;
  /** From the command line. */
  targets: string[];
  /** For the profile, the window's place and the lock that keeps the app single. */
  dataDir: string;
  icon: string;
  askServer(target?: string): Promise<Launched>;
}

export async function runShell(electron: Api, options: ShellOptions): Promise<void> {
  const { app, BrowserWindow, dialog, Menu, screen, session, shell } = electron;
  const { platform, targets, dataDir } = options;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  app.setPath('userData', dataDir);
  // Chromium reorders a second instance's arguments, so the targets travel beside them.
  if (!app.requestSingleInstanceLock({ targets })) return app.quit();
  app.userAgentFallback = asBrowser(app.userAgentFallback);

  const stateFile = path.join(dataDir, 'window-state.json');
  const look = { backgroundColor: '#1A1922', icon: options.icon, minWidth: SMALLEST.width, minHeight: SMALLEST.height };
  let origin: string | undefined;
  let hasOpened = false;
  let queue: Promise<unknown> = app.whenReady();

  const workbenches = (): Electron.BrowserWindow[] =>
    BrowserWindow.getAllWindows().filter(({ webContents }) => webContents.getURL().startsWith(`${origin}/`));

  async function createWindow(url: string): Promise<void> {
    const areas = screen.getAllDisplays().map(({ workArea }) => workArea);
    const { bounds, maximized } = loadWindowState(stateFile, areas);
    // A second window in the first one's place would hide it.
    const place = workbenches().length > 0 ? { width: bounds.width, height: bounds.height } : bounds;
    const window = new BrowserWindow({ ...look, ...place, title: product.nameLong, webPreferences: WEB_PREFERENCES });
    if (maximized) window.maximize();
    window.on('close', () =>
      saveWindowState(stateFile, { bounds: window.getNormalBounds(), maximized: window.isMaximized() }),
    );
    await window.loadURL(url).catch((cause: unknown) => {
      // The user has closed it, or the page has moved on.
      if (window.isDestroyed() || messageOf(cause).includes('ERR_ABORTED')) return;
      window.destroy();
      // Electron's own message holds the address, and so the token.
      throw new Error('The window could not load the IDE. Start Gomi IDE again.', { cause });
    });
  }

  async function show(target?: string): Promise<void> {
    const { url, reused, opened } = await options.askServer(target);
    origin = new URL(url).origin;
    if (!reused) return createWindow(url);
    const window = workbenches().find(({ webContents }) => projectOf(webContents.getURL()) === projectOf(url));
    if (window?.isMinimized()) window.restore();
    window?.focus();
    if (!window && !opened) throw new Error('That folder is open in a browser tab. Use that tab, or close it first.');
  }

  /** One at a time, so that two launches of one folder get one window. */
  function open(target?: string): Promise<unknown> {
    hasOpened = true;
    return (queue = queue
      .then(() => show(target))
      .catch((error: unknown) => dialog.showErrorBox(product.nameLong, messageOf(error))));
  }

  function quitIfIdle(): void {
    void queue.then(() => platform !== 'darwin' && BrowserWindow.getAllWindows().length === 0 && app.quit());
  }

  function openAll(all: readonly string[]): void {
    for (const target of all.length > 0 ? all : [undefined]) void open(target);
    quitIfIdle();
  }

  /** True if the address is one for a window of the app. Any other is sent where it belongs. */
  function follow(address: string): boolean {
    const destination = destinationOf(address, origin);
    if (destination === 'browser') void shell.openExternal(address);
    if (destination === 'gomi') void open(address);
    return destination === 'window';
  }

  function mayLeave(): boolean {
    const detail = 'Agents are at work, or some text is not saved yet. A run goes on without its window.';
    const buttons = ['Stay', 'Close'];
    return (
      dialog.showMessageBoxSync({ type: 'warning', message: 'Close this window?', detail, buttons, cancelId: 0 }) === 1
    );
  }

  const actions: MenuActions = {
    choose(kind) {
      void dialog
        .showOpenDialog({ properties: [kind, 'createDirectory'] })
        .then(({ filePaths }) => filePaths.map(open));
    },
    run(command) {
      void (workbenches().length > 0 ? queue : open()).then(() => {
        const window = workbenches().find((each) => each.isFocused()) ?? workbenches()[0];
        const event = `new CustomEvent(${JSON.stringify(ERRAND_EVENT)}, ${JSON.stringify({ detail: { command } })})`;
        return window?.webContents.executeJavaScript(`dispatchEvent(${event})`);
      });
    },
  };

  app.on('web-contents-created', (_, contents) => {
    contents.setWindowOpenHandler(({ url }) => {
      if (!follow(url)) return { action: 'deny' };
      const overrideBrowserWindowOptions = { ...look, webPreferences: WEB_PREFERENCES };
      return { action: 'allow', outlivesOpener: url !== 'about:blank', overrideBrowserWindowOptions };
    });
    contents.on('will-navigate', (event) => follow(event.url) || event.preventDefault());
    contents.on('will-redirect', (event) => !event.isMainFrame || follow(event.url) || event.preventDefault());
    // Here, preventing the default lets the page go.
    contents.on('will-prevent-unload', (event) => mayLeave() && event.preventDefault());
  });
  app.on('second-instance', (_event, _argv, _cwd, data) =>
    openAll(z.object({ targets: z.array(z.string()) }).safeParse(data).data?.targets ?? []),
  );
  const openFromSystem = (event: Electron.Event, target: string): void => {
    event.preventDefault();
    void open(target);
  };
  app.on('open-url', openFromSystem).on('open-file', openFromSystem);
  app.on('window-all-closed', quitIfIdle);

  await app.whenReady();
  session.defaultSession.setPermissionRequestHandler((_, permission, answer, { requestingUrl }) =>
    answer(isPermitted(permission, requestingUrl, origin)),
  );
  session.defaultSession.setPermissionCheckHandler((_, permission, asker) => isPermitted(permission, asker, origin));
  Menu.setApplicationMenu(Menu.buildFromTemplate(menuTemplate(platform, actions)));
  // The installers of the other systems register the scheme. After `--`, Chromium takes nothing for a switch.
  if (platform === 'win32' && app.isPackaged) {
    app.setAppUserModelId(product.win32AppUserModelId);
    app.setAsDefaultProtocolClient(product.urlProtocol, process.execPath, ['--']);
  }
  // macOS has by now sent the file or link that the app was started for.
  if (targets.length > 0 || !hasOpened) openAll(targets);
  app.on('activate', () => void queue.then(() => BrowserWindow.getAllWindows().length === 0 && open()));
}
