import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { startProgram } from '../../platform/start-program.ts';
import { isWithin } from './real-paths.ts';
import type { OpenedSandbox, Sandbox, SandboxOptions } from './sandbox.ts';

export const CLOSED = 'The sandbox has closed, so nothing more can start in it.';

/** Starts programs as ordinary processes, each behind `wrapper`, and sees to it that they end with the sandbox. */
export async function hostProcesses(
  { install, copy }: SandboxOptions,
  { env, wrapper }: { env: Record<string, string>; wrapper: readonly string[] },
  cleanup: AsyncDisposableStack,
): Promise<Omit<OpenedSandbox, 'temp' | 'serviceUrl'>> {
  const mark = randomUUID();
  const reaper = spawn(install.node, [install.program('sandbox-reaper')], {
    env: { GOMI_REAP: mark },
    stdio: ['pipe', 'ignore', 'inherit'],
    detached: true,
    windowsHide: true,
  });
  await once(reaper, 'spawn');
  const reaped = once(reaper, 'exit');
  reaper.stdin.on('error', () => reaper.stdin.destroy());
  cleanup.defer(async () => {
    reaper.stdin.end();
    await reaped;
  });

  const launch: Sandbox['launch'] = (argv) => {
    if (cleanup.disposed) throw new Error(CLOSED);
    const [file = '', ...args] = [...wrapper, ...argv];
    return { file, args, cwd: copy, env: { ...env, PWD: copy, GOMI_SANDBOX: mark } };
  };
  return {
    cwd: copy,
    mountPoints: [],
    // Nothing here can tell what a process has left behind.
    reset: () => Promise.resolve(false),
    isSoiled: () => Promise.resolve(true),
    launch,
    spawn(argv, extra) {
      const { file, args, cwd, env } = launch(argv);
      const child = startProgram([file, ...args], { cwd, env: { ...env, ...extra } });
      const { pid } = child;
      if (pid === undefined) return child;
      reaper.stdin.write(`${pid}\n`);
      // Once a group is empty its number is free, and may go to a stranger.
      child.on('exit', () => {
        const timer = setInterval(() => {
          if (!cleanup.disposed && groupExists(pid)) return;
          clearInterval(timer);
          if (reaper.stdin.writable) reaper.stdin.write(`-${pid}\n`);
        }, 250).unref();
      });
      return child;
    },
  };
}

function groupExists(leader: number): boolean {
  try {
    return process.kill(-leader, 0);
  } catch {
    return false;
  }
}

/** An active virtual environment puts the workspace's own folders in PATH and VIRTUAL_ENV. */
export function movedToCopy(env: Record<string, string>, { workspace, copy }: SandboxOptions): Record<string, string> {
  const move = (entry: string): string =>
    isWithin(entry, workspace) ? path.join(copy, path.relative(workspace, entry)) : entry;
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value.split(path.delimiter).map(move).join(path.delimiter)]),
  );
}
