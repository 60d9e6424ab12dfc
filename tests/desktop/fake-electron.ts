// Stands in for the part of Electron that the shell uses, and records what is asked of it. It shows how the shell
// answers each event, and nothing about how Electron itself behaves.
import { EventEmitter } from 'node:events';

export function fakeElectron({ isFirst = true, appPath = '' } = {}) {
  const seen = {
    windows: [] as FakeWindow[],
    external: [] as string[],
    errors: [] as string[],
    menu: [] as any[],
    quit: false,
    lockData: undefined as unknown,
    mayUse: undefined as any,
  };
  const answers = { paths: [] as string[], button: 0 };
  const ready = Promise.withResolvers<void>();
  const app = Object.assign(new EventEmitter(), {
    isPackaged: true,
    userAgentFallback: 'Chrome/150 Electron/45.0.0 Safari/537',
    getAppPath: () => appPath,
    setPath() {},
    setAppUserModelId() {},
    setAsDefaultProtocolClient() {},
    requestSingleInstanceLock: (data: unknown) => ((seen.lockData = data), isFirst),
    whenReady: () => ready.promise,
    quit: () => void (seen.quit = true),
  });

  class FakeWindow extends EventEmitter {
    static getAllWindows = () => seen.windows.filter((window) => !window.closed);
    options: any;
    url = '';
    closed = false;
    focused = false;
    maximized = false;
    bounds = { x: 0, y: 0, width: 800, height: 600 };
    scripts: string[] = [];
    onOpen: any;
    webContents = Object.assign(new EventEmitter(), {
      getURL: () => this.url,
      setWindowOpenHandler: (handler: unknown) => (this.onOpen = handler),
      executeJavaScript: async (script: string) => this.scripts.push(script),
    });
    constructor(options: unknown) {
      super();
      this.options = options;
      seen.windows.push(this);
      app.emit('web-contents-created', {}, this.webContents);
    }
    loadURL = async (url: string) => void (this.url = url);
    maximize = () => (this.maximized = true);
    focus = () => (this.focused = true);
    isMaximized = () => this.maximized;
    isMinimized = () => false;
    isFocused = () => this.focused;
    getNormalBounds = () => this.bounds;
    close() {
      this.emit('close');
      this.closed = true;
      if (FakeWindow.getAllWindows().length === 0) app.emit('window-all-closed');
    }
  }

  const api: any = {
    app,
    BrowserWindow: FakeWindow,
    dialog: {
      showErrorBox: (_: string, message: string) => seen.errors.push(message),
      showMessageBoxSync: () => answers.button,
      showOpenDialog: async () => ({ filePaths: answers.paths }),
    },
    Menu: { buildFromTemplate: (template: unknown) => template, setApplicationMenu: (menu) => (seen.menu = menu) },
    screen: { getAllDisplays: () => [{ workArea: { x: 0, y: 0, width: 1920, height: 1080 } }] },
    session: {
      defaultSession: {
        setPermissionRequestHandler() {},
        setPermissionCheckHandler: (handler: unknown) => (seen.mayUse = handler),
      },
    },
    shell: { openExternal: async (url: string) => seen.external.push(url) },
  };
  return { api, app, seen, answers, becomeReady: ready.resolve };
}
