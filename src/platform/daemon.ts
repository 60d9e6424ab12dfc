// The engine and the workbench's server each run in the background, started by whoever first finds none.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openLogFile } from './log-file.ts';

export const START_TIMEOUT_MS = 60_000;

interface Daemon {
  /** What a message calls it. */
  name: string;
  argv: readonly [string, ...string[]];
  home: string;
  env: NodeJS.ProcessEnv;
  /** Takes its output, whose last line is the reason if it fails. With `fresh`, each start empties it. */
  log: { file: string; fresh?: boolean };
}

/** Tries `reach` until it gives something, and meanwhile starts the daemon. */
export async function reachOrStart<T>(daemon: Daemon, reach: () => Promise<T | undefined>): Promise<T> {
  const { name, log } = daemon;
  const deadline = Date.now() + START_TIMEOUT_MS;
  let started: ChildProcess | undefined;
  while (Date.now() < deadline) {
    const reached = await reach();
    if (reached) return reached;
    if (started?.exitCode || started?.signalCode) {
      const reason = readFileSync(log.file, 'utf8').trim().split('\n').at(-1);
      throw new Error(
        `${name} could not start: ${reason || `it could write no reason to ${log.file}. Is the disk full?`}`,
      );
    }
    // It exits with 0 when another holds its lock. That one may be on its way out, so start one again.
    if (!started || started.exitCode === 0) started = await start(daemon);
    await sleep(10);
  }
  throw new Error(`${name} did not answer within ${START_TIMEOUT_MS / 1000} s. See ${log.file}.`);
}

async function start({ argv: [file, ...args], home, env, log }: Daemon): Promise<ChildProcess> {
  mkdirSync(path.dirname(log.file), { recursive: true, mode: 0o700 });
  const output = openLogFile(log.file, log);
  const child = spawn(file, args, {
    cwd: home,
    env: { ...env, GOMI_HOME: home },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  await once(child, 'spawn');
  child.unref();
  return child;
}
