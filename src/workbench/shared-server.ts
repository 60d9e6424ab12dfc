// One server for each GOMI_HOME holds every window. A later `gomi DIR` finds it through a private local socket.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { engineAddress } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import type { Front } from './front.ts';
import { workbenchDir } from './identity.ts';

const START_TIMEOUT_MS = 60_000;
/** How long a server in the background stays without a window. */
export const IDLE_MINUTES = 10;

const accessSchema = z.object({ origin: z.url(), token: z.string(), ticket: z.string(), pid: z.number() });
type Access = z.infer<typeof accessSchema>;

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

/** Lets later launches in. Only for the process that has claimed the role. */
export async function share(home: string, { gate }: Front, onLaunch?: () => void): Promise<void> {
  const address = engineAddress(workbenchDir(home));
  if (process.platform !== 'win32') rmSync(address, { force: true });
  const server = net.createServer((socket) => {
    const lines = createInterface({ input: socket }).on('error', () => socket.destroy());
    lines.once('line', (line) => {
      // Windows inherit this process's environment, and "set the model, then start Gomi again" has to work.
      for (const name of Object.keys(process.env).filter(isModelSetting)) delete process.env[name];
      for (const [name, value] of new URLSearchParams(line)) if (isModelSetting(name)) process.env[name] = value;
      onLaunch?.();
      const access: Access = { origin: gate.origin, token: gate.token, ticket: gate.ticket(), pid: process.pid };
      socket.end(JSON.stringify(access));
    });
  });
  await once(server.listen(address), 'listening');
}

/** The way in to the shared server, which is started in the background if there is none. */
export async function reachSharedServer(install: Install, home: string): Promise<Access> {
  const logFile = path.join(workbenchDir(home), 'server.log');
  const deadline = Date.now() + START_TIMEOUT_MS;
  let server: ChildProcess | undefined;
  while (Date.now() < deadline) {
    const access = await ask(home).catch(() => undefined);
    if (access) return access;
    if (server?.exitCode || server?.signalCode) {
      throw new Error(`The IDE could not start: ${readFileSync(logFile, 'utf8').trim().split('\n').at(-1)}`);
    }
    // It exits with 0 when another holds the lock, which may be starting or on its way out.
    if (!server || server.exitCode === 0) {
      const log = openSync(logFile, 'w', 0o600);
      server = spawn(install.node, ['--disable-warning=ExperimentalWarning', install.program('workbench')], {
        cwd: home,
        env: { ...process.env, GOMI_HOME: home },
        detached: true,
        windowsHide: true,
        stdio: ['ignore', log, log],
      });
      closeSync(log);
      await once(server, 'spawn');
      server.unref();
    }
    await sleep(25);
  }
  throw new Error(`The IDE did not answer within ${START_TIMEOUT_MS / 1000} s. See ${logFile}.`);
}

async function ask(home: string): Promise<Access> {
  const settings = new URLSearchParams();
  for (const name of Object.keys(process.env).filter(isModelSetting)) settings.set(name, process.env[name] ?? '');
  const socket = net.connect(engineAddress(workbenchDir(home)));
  socket.setTimeout(START_TIMEOUT_MS, () => socket.destroy());
  socket.write(`${settings.toString()}\n`);
  return accessSchema.parse(await json(socket));
}
