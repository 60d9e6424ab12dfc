import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { findProgram } from '../platform/programs.ts';
import { workbenchDir } from './identity.ts';

/** A browser that cannot open a window says so by exiting at once. */
const FAILURE_WINDOW_MS = 1000;

/** The address that signs in and opens a folder. */
export function windowUrl(origin: string, token: string, folder: string): string {
  const query = new URLSearchParams({ folder: decodeURIComponent(pathToFileURL(folder).pathname), token });
  return `${origin}/?${query.toString()}`;
}

/** Opens a window of its own in a Chromium-family browser, or else a tab in the default one. False if neither opens. */
export async function openWindow(home: string, url: string): Promise<boolean> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return false;
  const chromium = findProgram('chromium');
  const appMode = [
    `--app=${url}`,
    `--user-data-dir=${path.join(workbenchDir(home), 'browser')}`,
    '--class=gomi-ide',
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  if (chromium && (await launch(chromium, appMode))) return true;
  if (process.platform === 'win32') return launch('rundll32', ['url.dll,FileProtocolHandler', url]);
  return launch(process.platform === 'darwin' ? 'open' : 'xdg-open', [url]);
}

async function launch(file: string, args: string[]): Promise<boolean> {
  const child = spawn(file, args, { detached: true, stdio: 'ignore' });
  const exited = once(child, 'exit').then(
    () => child.exitCode === 0,
    () => false,
  );
  const opened = await Promise.race([exited, sleep(FAILURE_WINDOW_MS, true, { ref: false })]);
  child.unref();
  return opened;
}
