import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { copyDependencies } from './dependencies.ts';
import { allowedEnvironment } from './environment.ts';
import { hostProcesses } from './host-processes.ts';
import { serveOnLoopback } from './network/loopback-service.ts';
import { isWithin } from './real-paths.ts';
import type { OpenedSandbox, SandboxOptions } from './sandbox.ts';

/** With no filter in between, programs need the user's own way out. */
const NETWORK_VARIABLE =
  /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_?(BUNDLE|INFO)|PIP_CERT)$/i;

export async function openUnconfined(options: SandboxOptions, cleanup: AsyncDisposableStack): Promise<OpenedSandbox> {
  const temp = path.join(options.scratch, 'tmp');
  await mkdir(temp);
  await copyDependencies(options, cleanup);
  const serviceUrl = await serveOnLoopback(options.service, cleanup);
  const network = Object.fromEntries(Object.entries(options.env).filter(([name]) => NETWORK_VARIABLE.test(name)));
  const direct = [network.no_proxy ?? network.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  const env = {
    ...movedToCopy(allowedEnvironment(options.env), options),
    ...network,
    no_proxy: direct,
    NO_PROXY: direct,
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
  };
  const processes = await hostProcesses(options, { env, wrapper: [] }, cleanup);
  return {
    ...processes,
    cwd: options.copy,
    temp: { outside: temp, inside: temp },
    serviceUrl,
    mountPoints: [],
    // Nothing here can tell what a process has left behind.
    reset: () => Promise.resolve(false),
  };
}

/** An active virtual environment puts the workspace's own folders in PATH and VIRTUAL_ENV. */
export function movedToCopy(env: Record<string, string>, { workspace, copy }: SandboxOptions): Record<string, string> {
  const move = (entry: string): string =>
    isWithin(entry, workspace) ? path.join(copy, path.relative(workspace, entry)) : entry;
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value.split(path.delimiter).map(move).join(path.delimiter)]),
  );
}
