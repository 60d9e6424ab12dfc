// One server for each GOMI_HOME holds every window. A later `gomi DIR` finds it through a private local socket.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../common/errors.ts';
import { engineAddress } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import type { Front } from './front.ts';
import { workbenchDir } from './workbench-dir.ts';
import type { Launch, Launched } from './windows.ts';

const START_TIMEOUT_MS = 60_000;
/** The server's processes inherit this. Left alone, each keeps the young generation that its start made it grow. */
const SMALL_HEAP = '--max-semi-space-size=2';

const isModelSetting = (name: string): boolean => name.startsWith('GOMI_CLOUD_LLM_');

/** Held for the life of the process; the system releases it however that ends. */
let lock: DatabaseSync | undefined;

/** Makes this process the shared server, unless another is. */
export function claimSharedServer(home: string): boolean {
  lock = new DatabaseSync(path.join(workbenchDir(home), 'server.lock'));
  try {
    lock.exec('BEGIN EXCLUSIVE');
    return true;
  } catch {
    lock.close();
    return false;
  }
}

/** The shared server's socket, or that of a server on a port of the user's choosing, whose name is no longer. */
export function launchSocket(home: string, port?: string): string {
  const shared = engineAddress(workbenchDir(home));
  return port ? shared.replace(/(engine\.sock)?$/, `${port}.sock`) : shared;
}

/** Both ends are the same user's Gomi, and a launch is on the way to the first window, so no schema is loaded. */
type Reply = Launched | { error: string };

/** Lets later launches in. */
export async function share(address: string, front: Front): Promise<void> {
  async function answer(line: string): Promise<Reply> {
    const launch = JSON.parse(line) as Launch;
    // Windows inherit this process's environment, and "set the model, then start Gomi again" has to work.
    if (!isFromLauncher(launch)) {
      for (const name of Object.keys(process.env).filter(isModelSetting)) delete process.env[name];
    }
    for (const name of Object.keys(launch.env).filter(isModelSetting)) process.env[name] = launch.env[name];
    // The browser is started first, and then the two load side by side.
    const [launched] = await Promise.all([front.windows.launch(launch), setImmediate().then(front.load)]);
    return launched;
  }

  if (process.platform !== 'win32') rmSync(address, { force: true });
  const server = net.createServer((socket) => {
    const lines = createInterface({ input: socket }).on('error', () => socket.destroy());
    lines.once('line', (line) => {
      void answer(line)
        .catch((error: unknown) => ({ error: messageOf(error) }))
        .then((reply) => socket.end(JSON.stringify(reply)));
    });
  });
  await once(server.listen(address), 'listening');
}

/** A launcher entry or a link has the desktop's environment, which says nothing of what the user's shell has set. */
const isFromLauncher = ({ target }: Launch): boolean =>
  target.request !== undefined || !(target.project ?? target.file);

/** Hands a launch to the server of this terminal's window, or to the shared one, which is started if there is none. */
export async function launchInServer(install: Install, home: string, launch: Launch): Promise<Launched> {
  const logFile = path.join(workbenchDir(home), 'server.log');
  const deadline = Date.now() + START_TIMEOUT_MS;
  let server: ChildProcess | undefined;
  let reply = process.env.GOMI_SERVE_PORT
    ? await ask(launchSocket(home, process.env.GOMI_SERVE_PORT), launch)
    : undefined;
  while (!(reply ??= await ask(launchSocket(home), launch))) {
    if (Date.now() > deadline) {
      throw new Error(`The IDE did not answer within ${START_TIMEOUT_MS / 1000} s. See ${logFile}.`);
    }
    if (server?.exitCode || server?.signalCode) {
      throw new Error(`The IDE could not start: ${readFileSync(logFile, 'utf8').trim().split('\n').at(-1)}`);
    }
    // It exits with 0 when another holds the lock, which may be starting or on its way out.
    if (!server || server.exitCode === 0) {
      const log = openSync(logFile, 'w', 0o600);
      server = spawn(install.node, [SMALL_HEAP, ...install.nodeArguments('workbench')], {
        cwd: home,
        env: { ...process.env, GOMI_HOME: home, GOMI_SERVE_PORT: undefined },
        detached: true,
        windowsHide: true,
        stdio: ['ignore', log, log],
      });
      closeSync(log);
      await once(server, 'spawn');
      server.unref();
    }
    await sleep(10);
  }
  if ('error' in reply) throw new Error(`The IDE could not open that: ${reply.error}`);
  return reply;
}

async function ask(address: string, launch: Launch): Promise<Reply | undefined> {
  const socket = net.connect(address);
  socket.setTimeout(START_TIMEOUT_MS, () => socket.destroy());
  socket.write(`${JSON.stringify(launch)}\n`);
  return (json(socket) as Promise<Reply>).catch(() => undefined);
}
