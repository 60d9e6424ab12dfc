import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { copyDependencies } from '../dependencies.ts';
import { allowedEnvironment, userHome } from '../environment.ts';
import { hostProcesses, movedToCopy } from '../host-processes.ts';
import { lendLogin } from '../login.ts';
import { openFilter, proxyVariables } from '../network/filter.ts';
import { localAnswers } from '../network/local-services.ts';
import { listenOnLoopback, serveOnLoopback } from '../network/loopback-service.ts';
import { findRegistries, lendSettings } from '../network/registries.ts';
import { isWithin, makeFolderIn, existingPath } from '../real-paths.ts';
import type { OpenedSandbox, SandboxOptions } from '../sandbox.ts';
import { runTool } from '../system-tools.ts';
import { findCredentials, findToolchains, installedParts, innerPath } from '../toolchains.ts';
import { seatbeltProfile } from './profile.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
/** They name folders that cannot be written to. Without them, tools use the sandbox's home folder. */
const CACHE_VARIABLES = new Set(['GOPATH', 'GOMODCACHE', 'GOCACHE', 'CARGO_HOME']);

/** Why sandbox-exec cannot confine a program here; undefined if Node runs under it and is kept from a file. */
export async function seatbeltFault(): Promise<string | undefined> {
  using probe = fs.mkdtempDisposableSync(path.join(fs.realpathSync(os.tmpdir()), 'gomi-probe-'));
  const marker = path.join(probe.path, 'marker');
  fs.writeFileSync(marker, '');
  const node = fs.realpathSync(process.execPath);
  const readable = [path.resolve(node, '../..')];
  const profile = seatbeltProfile({ readable, writable: [], hidden: [], secrets: [], closedPorts: [] });
  const script = 'try { fs.readFileSync(process.argv[1]) } catch ({ code }) { console.log(code) }';
  const { stdout, stderr } = await runTool(SANDBOX_EXEC, ['-p', profile, node, '-e', script, marker], '/');
  if (stdout === 'EPERM') return undefined;
  return `sandbox-exec cannot confine a program here (${stderr || 'a test file was not kept from it'}). It does not work inside another sandbox, so start Gomi from an ordinary terminal or from the Finder.`;
}

/** The ports in the output of macOS's `netstat -an`. */
export function listeningIn(netstat: string): number[] {
  return [
    ...new Set(
      Array.from(netstat.matchAll(/^tcp\S* +\d+ +\d+ +\S+\.(\d+) +\S+ +LISTEN\b/gm), ([, port]) => Number(port)),
    ),
  ];
}

export async function openSeatbelt(options: SandboxOptions, cleanup: AsyncDisposableStack): Promise<OpenedSandbox> {
  // Rules match real paths only.
  const [copy, scratch] = [fs.realpathSync(options.copy), fs.realpathSync(options.scratch)];
  const user = userHome(options.env);
  const [home, temp] = [path.join(scratch, 'home'), path.join(scratch, 'tmp')];
  for (const dir of [home, temp]) fs.mkdirSync(dir, { mode: 0o700 });
  const registries = findRegistries(options.env, options.workspace);
  const replaced = lendSettings(registries, { user, home, others: scratch });
  if (options.login) await lendLogin(options.login, { user, sandbox: home }, cleanup);
  const toolchains = findToolchains(options, []);
  // Version managers look for their files under HOME.
  for (const toolchain of toolchains.filter((file) => isWithin(file, user))) {
    const relative = path.relative(user, toolchain);
    const link = path.join(home, relative);
    if (makeFolderIn(home, path.dirname(relative)) && !fs.existsSync(link)) fs.symlinkSync(toolchain, link);
  }
  await copyDependencies(options, cleanup);

  // Before this sandbox's own two ports are opened.
  const listening = listeningIn((await runTool('netstat', ['-an', '-p', 'tcp'])).stdout);
  const filter = openFilter(options, registries.places, cleanup);
  const filterPort = await listenOnLoopback(filter.accept, cleanup);
  const serviceUrl = await serveOnLoopback(options.service, cleanup);
  const answers = localAnswers(options, filter.allowed);
  const profile = path.join(scratch, 'profile.sb');
  fs.writeFileSync(
    profile,
    seatbeltProfile({
      readable: [copy, ...toolchains, ...installedParts(options).map(({ source }) => source)],
      writable: [home, temp, ...(options.readOnly ? [] : [copy])],
      hidden: [user, options.workspace, existingPath(options.home) ?? options.home],
      secrets: [...findCredentials(toolchains, options.env), ...replaced.keys()],
      closedPorts: [...new Set([...listening, ...answers.keys()])].filter((port) => !answers.get(port)),
    }),
  );

  const allowed = Object.entries(allowedEnvironment(options.env)).filter(([name]) => !CACHE_VARIABLES.has(name));
  const env = {
    ...movedToCopy({ ...Object.fromEntries(allowed), PATH: innerPath(options) }, options),
    ...proxyVariables(filterPort),
    HOME: home,
    TMPDIR: temp,
  };
  return {
    ...(await hostProcesses(options, { env, wrapper: [SANDBOX_EXEC, '-f', profile] }, cleanup)),
    temp: { outside: temp, inside: temp },
    serviceUrl,
  };
}
