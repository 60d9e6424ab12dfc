import { gomiHome, resolveWorkspace } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import { closeOnSignals, startFront } from './front.ts';
import { claimSharedServer, reachSharedServer, share } from './shared-server.ts';
import { openWindow, windowUrl } from './window.ts';

export interface Served {
  /** Signs in and opens the folder. */
  url: string;
  /** The server's process. */
  pid: number;
}

/** Opens a folder in a window of the shared server. `opened` is false where no window can be shown. */
export async function openIde(install: Install, dir: string): Promise<Served & { opened: boolean }> {
  const folder = resolveWorkspace(dir);
  const home = gomiHome();
  const { origin, token, ticket, pid } = await reachSharedServer(install, home);
  const opened = await openWindow(home, windowUrl(origin, ticket, folder));
  return { url: windowUrl(origin, token, folder), pid, opened };
}

/** Serves the IDE from this process until it gets a signal. */
export async function serveIde(install: Install, dir: string, port?: number): Promise<Served> {
  const folder = resolveWorkspace(dir);
  const home = (process.env.GOMI_HOME = gomiHome());
  const front = await startFront(install, home, port);
  closeOnSignals(front);
  // On a port of the user's choosing it has another origin, and so none of the usual windows' layout or unsaved work.
  if (port === undefined && claimSharedServer(home)) await share(home, front);
  return { url: windowUrl(front.gate.origin, front.gate.token, folder), pid: process.pid };
}
