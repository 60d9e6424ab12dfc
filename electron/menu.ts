import type { MenuItemConstructorOptions as Item } from 'electron';
import type { Errand } from '../src/common/protocol/window-protocol.ts';

export interface MenuActions {
  choose(kind: 'openDirectory' | 'openFile'): void;
  run(command: NonNullable<Errand['command']>): void;
}

/**
 * The workbench has its own menus, so these hold only what a page cannot do. Roles that come with one of the editor's
 * keys, such as close (Ctrl+W) and reload (Ctrl+R), are left out.
 */
export function menuTemplate(platform: NodeJS.Platform, actions: MenuActions): Item[] {
  const separator: Item = { type: 'separator' };
  const open: Item[] = [
    { label: 'Open Folder…', click: () => actions.choose('openDirectory') },
    { label: 'Open File…', click: () => actions.choose('openFile') },
  ];
  const about: Item[] = [
    { role: 'about' },
    { label: 'Check for Updates…', click: () => actions.run('gomi.checkForUpdates') },
    { label: 'Third-Party Notices', click: () => actions.run('gomi.showNotices') },
  ];
  const view: Item[] = [
    { role: 'zoomIn', accelerator: 'CommandOrControl+=' },
    { role: 'zoomOut' },
    { role: 'resetZoom', accelerator: 'CommandOrControl+num0' },
    separator,
    { role: 'togglefullscreen' },
    { role: 'toggleDevTools', accelerator: 'CommandOrControl+Alt+Shift+F12' },
  ];
  if (platform !== 'darwin') {
    return [
      { label: 'Gomi', submenu: [...open, separator, ...about, separator, { role: 'quit' }] },
      { label: 'Window', submenu: view },
    ];
  }
  const hiding: Item[] = [{ role: 'services' }, { role: 'hide' }, { role: 'hideOthers' }, { role: 'unhide' }];
  return [
    { label: 'Gomi IDE', submenu: [...about, separator, ...hiding, separator, { role: 'quit' }] },
    { label: 'File', submenu: open },
    // Without it, copy and paste do nothing on macOS.
    { role: 'editMenu' },
    { label: 'View', submenu: view },
    { role: 'windowMenu' },
  ];
}
