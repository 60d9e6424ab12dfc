// How the server, the script in a window's page, and the contribution inside that window talk to each other.

/** The commands that the desktop app's native menu may run. */
export const MENU_COMMANDS = ['gomi.checkForUpdates', 'gomi.showNotices'] as const;

/** What a launch asks of a window besides showing its folder. Nothing here starts a run. */
export interface Errand {
  file?: { path: string; line?: number; column?: number };
  /** Text for the office's composer. */
  request?: string;
  /** Why the launch could not be followed, where there was no terminal to say it in. */
  problem?: string;
  command?: (typeof MENU_COMMANDS)[number];
}

/** The page's WebSocket. It has the page's own query, which names the folder. */
export const WINDOW_SOCKET = '/gomi/window';
/** A new window finds its errand in the address, as JSON after this prefix. */
export const ERRAND_FRAGMENT = '#errand=';
/** The desktop app gives a page an errand as the `detail` of this event. */
export const ERRAND_EVENT = 'gomi-errand';

export type ToPage = { type: 'errand'; errand: Errand } | { type: 'hello'; opensLinks: boolean };
export type FromPage = { type: 'focus' } | { type: 'link'; url: string };

/** Commands that the page gives the contribution. */
export const NEXT_ERRAND = '_gomi.window.nextErrand';
export const WARN_ON_CLOSE = '_gomi.window.warnOnClose';

/** An event of the extension host's `process`, with whether its window is connected. The host outlives a crashed one. */
export const WINDOW_PRESENCE = 'gomi:window-presence';
