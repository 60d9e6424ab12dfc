// One server for each GOMI_HOME holds every window. A later `gomi DIR` finds it through a private local socket.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../common/text/errors.ts';
import { ROUTES } from '../common/routes/routes.ts';
import { reachOrStart, START_TIMEOUT_MS } from '../platform/daemon.ts';
import { engineAddress } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import { keepLogShort } from '../platform/log-file.ts';
import type { Front } from './front.ts';
import { workbenchDir } from './workbench-dir.ts';
import type { Launch, Launched } from './windows.ts';

const isModelSetting = (name: string): boolean =>
  Object.values(ROUTES).some(({ variables }) => variables && name.startsWith(`${variables}_`));

const serverLog = (home: string): string => path.join(workbenchDir(home), 'server.log');

/** Held for the life of the process; the system releases it however that ends. */
let lock: DatabaseSync | undefined;

/** Makes this process the shared server, unless another is. */
export function claimSharedServer(home: string): boolean {
  lock = new DatabaseSync(path.join(workbenchDir(home), 'server.lock'));
  try {
    lock.exec('BEGIN EXCLUSIVE');
    keepLogShort(serverLog(home));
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
  const { GOMI_SERVE_PORT: port, ...env } = process.env;
  const argv = [install.node, ...install.nodeArguments('workbench')] as const;
  const log = { file: serverLog(home), fresh: true };
  const reply =
    (port && (await ask(launchSocket(home, port), launch))) ||
    (await reachOrStart({ name: 'The IDE', argv, home, env, log }, () => ask(launchSocket(home), launch)));
  if ('error' in reply) throw new Error(`The IDE could not open that: ${reply.error}`);
  return reply;
}

async function ask(address: string, launch: Launch): Promise<Reply | undefined> {
  const socket = net.connect(address);
  socket.setTimeout(START_TIMEOUT_MS, () => socket.destroy());
  socket.write(`${JSON.stringify(launch)}\n`);
  return (json(socket) as Promise<Reply>).catch(() => undefined);
}
