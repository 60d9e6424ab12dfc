import { rmSync } from 'node:fs';
import { gomiHome, resolveWorkspace } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import { closeOnSignals, startFront } from './front.ts';
import { claimSharedServer, launchSocket, share } from './shared-server.ts';
import { windowUrl } from './target.ts';

/** Serves the IDE from this process until it gets a signal. */
export async function serveIde(install: Install, dir: string, port?: number): Promise<{ url: string; pid: number }> {
  const project = resolveWorkspace(dir);
  const home = (process.env.GOMI_HOME = gomiHome());
  const front = await startFront(install, home, port);
  closeOnSignals(front);
  // On a port of the user's choosing it has another origin, so only its own terminals send it their launches.
  const isShared = port === undefined && claimSharedServer(home);
  process.env.GOMI_SERVE_PORT = isShared ? '' : new URL(front.gate.origin).port;
  const socket = launchSocket(home, process.env.GOMI_SERVE_PORT);
  await Promise.all([share(socket, front), front.load()]);
  if (process.platform !== 'win32') process.once('exit', () => rmSync(socket, { force: true }));
  return { url: windowUrl(front.gate.origin, front.gate.token, { project }), pid: process.pid };
}
