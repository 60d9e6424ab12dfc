import { mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { execa } from 'execa';
import { findProgram, installCommand } from '../../../platform/programs.ts';
import { allowedEnvironment, userHome, type Environment } from '../environment.ts';
import { CLOSED } from '../host-processes.ts';
import { lendLogin, loginVersion } from '../login.ts';
import { openFilter, proxyVariables } from '../network/filter.ts';
import { localAnswers, mirroredPorts } from '../network/local-services.ts';
import { serviceHandler } from '../network/loopback-service.ts';
import { findRegistries, lendSettings } from '../network/registries.ts';
import { filesIn } from '../real-paths.ts';
import type { OpenedSandbox, Sandbox, SandboxOptions } from '../sandbox.ts';
import { innerPath } from '../toolchains.ts';
import { makeDoors } from './doors.ts';
import { listeningPorts } from './listening-ports.ts';
import { NAMESPACES, OWN_FILES, prepareFileSystem, systemArguments, type FileSystem } from './mounts.ts';
import { publishPorts } from './publish-ports.ts';
import { startSupervisor, type Supervisor } from './supervisor.ts';
import { serveTerminals } from './terminals.ts';
import { markTime } from './watched-folders.ts';

/** Above the range from which Linux picks free ports, and used by no common server. */
const SERVICE_PORT = 61_081;
const FILTER_PORT = 61_082;

const MISSING = `bubblewrap is not installed. Install it with: ${installCommand('bubblewrap')}`;

/** Why bubblewrap cannot confine a program here, and what to do about it; undefined if it can. */
export async function bubblewrapFault(env: Environment): Promise<string | undefined> {
  const bwrap = findProgram('bubblewrap', env);
  if (!bwrap) return MISSING;
  const args = [...NAMESPACES, ...systemArguments(), '/bin/sh', '-c', ':'];
  const tried = await execa(bwrap, args, { reject: false, timeout: 30_000, extendEnv: false, stdin: 'ignore' });
  if (!tried.failed) return undefined;
  return (
    `bubblewrap is installed but cannot start a sandbox (${tried.stderr || tried.shortMessage}). ` +
    'It needs unprivileged user namespaces. On Ubuntu, give bwrap an AppArmor profile that allows userns; ' +
    'elsewhere, check the sysctl settings user.max_user_namespaces and kernel.unprivileged_userns_clone; ' +
    'in a container, allow nested namespaces.'
  );
}

interface Started {
  supervisor: Supervisor;
  files: FileSystem;
  /** Whether anything has been written to a dependency or a cache inside. */
  isWritten: () => Promise<boolean>;
}

/** Each bubblewrap that lacks overlays (they came in 0.11), or that could not mount them for a workspace. */
const withoutOverlays = new Set<string>();

export async function openBubblewrap(options: SandboxOptions, cleanup: AsyncDisposableStack): Promise<OpenedSandbox> {
  const { install, scratch, workspace } = options;
  const bwrap = findProgram('bubblewrap', options.env) ?? findProgram('bubblewrap');
  if (!bwrap) throw new Error(MISSING);
  const folders = { home: path.join(scratch, 'home'), temp: path.join(scratch, 'tmp'), own: path.join(scratch, 'own') };
  for (const dir of Object.values(folders)) mkdirSync(dir, { mode: 0o700 });
  const user = userHome(options.env);
  const changedSinceOpening = markTime(path.join(scratch, 'opened'));
  const lentLogin = loginVersion(options.login, user);
  const registries = findRegistries(options.env, workspace);
  const replaced = lendSettings(registries, { user, home: folders.home, others: scratch });
  if (options.login) await lendLogin(options.login, { user, sandbox: folders.home }, cleanup);

  const doors = makeDoors(path.join(folders.own, 'doors'), cleanup);
  const filter = openFilter(options, registries.places, cleanup);
  const ways = new Map<number, (socket: Socket) => void>();
  for (const port of mirroredPorts(localAnswers(options, filter.allowed), listeningPorts())) {
    ways.set(port, (socket) => filter.passToLocal(socket, port));
  }
  ways.set(SERVICE_PORT, serviceHandler(options.service)).set(FILTER_PORT, filter.accept);
  const forwards = [...ways].map(([port, onConnection]) => {
    const door = `out-${port}`;
    doors.open(door, onConnection);
    return { port, door };
  });
  const env = {
    ...allowedEnvironment(options.env),
    ...proxyVariables(FILTER_PORT),
    PATH: innerPath(options),
    HOME: user,
    PWD: workspace,
  };

  const start = async (overlays: boolean): Promise<Started> => {
    const layers = path.join(scratch, overlays ? 'overlays' : 'copies');
    const files = await prepareFileSystem(options, { ...folders, layers }, { overlays, replaced });
    const changedSinceMounting = markTime(path.join(scratch, 'mounted'));
    const init = [install.node, '--disable-sigusr1', ...install.nodeArguments('sandbox-init')];
    const supervisor = await startSupervisor(bwrap, [...NAMESPACES, ...files.args, '--chdir', '/', ...init], doors, {
      type: 'start',
      doors: path.join(OWN_FILES, 'doors'),
      forwards,
      watchPorts: options.publishPorts ?? false,
      places: files.places,
    });
    // Mounting touches each of these folders, so only their entries tell. Most have none.
    const entries = (): string[] => files.written.flatMap(filesIn);
    const first = entries().join();
    const isWritten = async (): Promise<boolean> => entries().join() !== first || changedSinceMounting(entries());
    return { supervisor: cleanup.use(supervisor), files, isWritten };
  };
  // Whether overlays work depends on bubblewrap, the kernel and each disk involved, so the one sure test is to try.
  const setting = [bwrap, workspace].join('\0');
  const startWithCopies = async (error: unknown): Promise<Started> => {
    const started = await start(false);
    if (/overlay/i.test(String(error))) withoutOverlays.add(setting);
    return started;
  };
  const { supervisor, files, isWritten } = await (withoutOverlays.has(setting)
    ? start(false)
    : start(true).catch(startWithCopies));

  const spawn: Sandbox['spawn'] = (argv, extra) => {
    if (cleanup.disposed) throw new Error(CLOSED);
    return supervisor.spawn(argv, workspace, { ...env, ...extra });
  };
  const terminals = serveTerminals(options, spawn, cleanup);
  if (options.publishPorts) publishPorts(supervisor, doors, (text) => terminals.announce(text), cleanup);
  return {
    cwd: workspace,
    temp: { outside: folders.temp, inside: '/tmp' },
    serviceUrl: `http://127.0.0.1:${SERVICE_PORT}`,
    spawn,
    launch: terminals.launch,
    mountPoints: files.mountPoints,
    isSoiled: isWritten,
    async reset(keep) {
      if (!(await supervisor.reset(keep)) || (await isWritten())) return false;
      return loginVersion(options.login, user) === lentLogin && !(await changedSinceOpening(files.dependencies));
    },
  };
}
