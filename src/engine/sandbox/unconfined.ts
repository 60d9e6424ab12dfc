import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { copyDependencies } from './dependencies.ts';
import { allowedEnvironment } from './environment.ts';
import { hostProcesses, movedToCopy } from './host-processes.ts';
import { serveOnLoopback } from './network/loopback-service.ts';
import type { OpenedSandbox, SandboxOptions } from './sandbox.ts';

/** With no filter in between, programs need the user's own way out. */
const NETWORK_VARIABLE = /^(https?|all|no)_proxy$/i;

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
    temp: { outside: temp, inside: temp },
    serviceUrl,
  };
}
