import fs from 'node:fs';
import path from 'node:path';
import PQueue from 'p-queue';
import { foldersOf } from '../../files/names.ts';
import { findDependencies } from '../dependencies.ts';
import { userHome } from '../environment.ts';
import { isWithin, makeFolderIn, existingPath } from '../real-paths.ts';
import type { SandboxOptions } from '../sandbox.ts';
import { findCredentials, findCaches, findToolchains, installedParts, isEnvironment } from '../toolchains.ts';
import { cacheLayer, dependencyLayer, overlay } from './layers.ts';
import { mountPointsIn, socketsIn } from './proc-tables.ts';

/**
 * All that a sandbox sees of the system. It is a list, not `/` less some folders, because a read-only mount does not
 * stop connect(), and sockets lie all over /var, /srv, /mnt and /nix/var.
 */
const SYSTEM = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /gnu/store /var/lib/dpkg
  /var/lib/ca-certificates /var/cache/fontconfig`.split(/\s+/);
/** What would be readable there if Gomi ran as root. */
const SYSTEM_SECRETS = '/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private'.split(' ');

/**
 * bubblewrap takes 9,000 arguments. A plain mount needs three and an overlay six, and this many threes are left after the
 * system, the toolchains and the caches.
 */
const ROOM_FOR_DEPENDENCIES = 2800;
const MAX_DEPENDENCY_FOLDERS = 2500;

/** Where the sandbox's own read-only files are, inside. */
export const OWN_FILES = '/run/gomi';

export const NAMESPACES = [
  ...['user', 'pid', 'net', 'ipc', 'uts', 'cgroup-try'].map((name) => `--unshare-${name}`),
  '--die-with-parent',
  '--new-session',
  '--cap-drop',
  'ALL',
];

interface Mount {
  target: string;
  /** bubblewrap's option, up to the target. */
  how: string[];
  /** It shows files of the host. */
  exposes?: boolean;
  /** It is the sandbox's own, and can be written to. */
  isPrivate?: boolean;
  written?: string;
}

export interface FileSystem {
  /** For bubblewrap. */
  args: string[];
  /** The private writable folders, as seen inside. */
  places: string[];
  /** Folders of the copy, relative to it. */
  mountPoints: string[];
  /** The user's dependency folders. A cache that has grown meanwhile does no harm, so caches are not among them. */
  dependencies: string[];
  /** The folders that take the changes to dependencies and caches. */
  written: string[];
}

export interface PrivateFolders {
  home: string;
  temp: string;
  own: string;
  /** For overlays and copied dependencies. */
  layers: string;
}

function systemMounts(): Mount[] {
  const folders = SYSTEM.flatMap((target): Mount[] => {
    const stats = fs.lstatSync(target, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return [{ target, how: ['--symlink', fs.readlinkSync(target)] }];
    return stats ? [{ target, how: ['--ro-bind', target], exposes: true }] : [];
  });
  return [...folders, { target: '/proc', how: ['--proc'] }, { target: '/dev', how: ['--dev'], isPrivate: true }];
}

/** A later mount covers an earlier one, so outer folders go first. */
function toArguments(mounts: readonly Mount[]): string[] {
  return mounts.toSorted((a, b) => a.target.length - b.target.length).flatMap(({ how, target }) => [...how, target]);
}

export function systemArguments(): string[] {
  return toArguments(systemMounts());
}

/** The sandbox's whole file system. */
export async function prepareFileSystem(
  options: SandboxOptions,
  folders: PrivateFolders,
  { overlays, replaced }: { overlays: boolean; replaced: ReadonlyMap<string, string> },
): Promise<FileSystem> {
  const { workspace, copy, readOnly, env } = options;
  const user = userHome(env);
  const empty = { dir: path.join(folders.layers, 'empty'), file: path.join(folders.layers, 'nothing') };
  fs.mkdirSync(empty.dir, { recursive: true });
  fs.writeFileSync(empty.file, '');
  const holdingMounts = foldersOf(mountPointsIn(fs.readFileSync('/proc/self/mountinfo', 'utf8')));
  const sources = dependencyFolders(options);
  const withoutRoom = new Set(sources.slice(ROOM_FOR_DEPENDENCIES - sources.length));
  const canOverlay = (dir: string): boolean =>
    overlays && !withoutRoom.has(dir) && fs.statSync(dir).isDirectory() && !holdingMounts.has(dir);
  // No socket can be reached through an overlay, not even one that is made later.
  const show = (target: string): Mount => ({
    target,
    how: canOverlay(target)
      ? ['--overlay-src', target, '--overlay-src', empty.dir, '--ro-overlay']
      : ['--ro-bind', target],
    exposes: true,
  });

  const toolchains = findToolchains(options, SYSTEM);
  let count = 0;
  const layerDir = (): string => path.join(folders.layers, String(count++));
  // An install goes into the project's virtual environment, which Poetry and others keep outside the workspace.
  const showToolchain = async (target: string): Promise<Mount> =>
    !readOnly && (isEnvironment(target) || target.endsWith('virtualenvs')) && canOverlay(target)
      ? { ...(await overlay(target, layerDir())), target, exposes: true }
      : show(target);
  const mounts: Mount[] = [
    ...systemMounts().map((mount) => (mount.target === '/opt' && mount.exposes ? show('/opt') : mount)),
    { target: '/tmp', how: ['--bind', folders.temp], isPrivate: true },
    { target: '/var/tmp', how: ['--dir'] },
    { target: OWN_FILES, how: ['--ro-bind', folders.own] },
    ...(user === '/' ? [] : [{ target: user, how: ['--bind', folders.home], isPrivate: true }]),
    ...(await Promise.all(toolchains.map(showToolchain))),
    ...installMounts(options),
    { target: workspace, how: [readOnly ? '--ro-bind' : '--bind', copy] },
  ];
  const isExposed = (file: string): boolean => {
    const around = mounts.filter(({ target }) => isWithin(file, target));
    return around.toSorted((a, b) => a.target.length - b.target.length).at(-1)?.exposes === true;
  };
  // Scripts name the home folder as the user spells it, which may be through a link.
  if (env.HOME && path.resolve(env.HOME) !== user && !isExposed(path.resolve(env.HOME))) {
    mounts.push({ target: path.resolve(env.HOME), how: ['--symlink', user] });
  }

  const sockets = socketsIn(fs.readFileSync('/proc/net/unix', 'utf8'));
  const hidden = [options.home, ...SYSTEM_SECRETS, ...findCredentials(toolchains, options.env), ...sockets];
  for (const target of new Set([...hidden, ...replaced.keys()].flatMap((file) => existingPath(file) ?? []))) {
    const stats = isExposed(target) && fs.statSync(target, { throwIfNoEntry: false });
    if (!stats) continue;
    const how = stats.isDirectory() ? ['--tmpfs'] : ['--ro-bind', replaced.get(target) ?? empty.file];
    mounts.push({ target, how, isPrivate: stats.isDirectory() });
  }

  // Each takes a process.
  const turns = new PQueue({ concurrency: 8 });
  const dependencies = sources.map(async (source): Promise<Mount> => {
    const layer = readOnly
      ? show(source)
      : await turns.add(() => dependencyLayer(source, layerDir(), canOverlay(source)));
    return { ...layer, target: source };
  });
  const caches = [...new Set(readOnly ? [] : findCaches(env))]
    .filter((target) => !isWithin(target, workspace) && !isWithin(user, target) && !isWithin(options.home, target))
    .map(async (target): Promise<Mount> => {
      const source = fs.realpathSync(target);
      return { ...(await cacheLayer(source, layerDir(), canOverlay(source))), target };
    });
  const layers = [...dependencies, ...caches];
  await Promise.allSettled(layers);
  mounts.push(...(await Promise.all(layers)));
  return {
    args: toArguments(mounts),
    places: ['/', ...mounts.flatMap(({ target, isPrivate }) => (isPrivate ? target : []))],
    mountPoints: mounts.flatMap(
      ({ target }) => (isWithin(target, workspace) && path.relative(workspace, target)) || [],
    ),
    dependencies: [...sources, ...toolchains.filter(isEnvironment)],
    written: mounts.flatMap(({ written }) => written ?? []),
  };
}

/** The outermost first: in a monorepo they hold the packages, and those further in little but links to them. */
function dependencyFolders(options: SandboxOptions): string[] {
  const sources = findDependencies(options).map(({ source }) => source);
  if (sources.length > MAX_DEPENDENCY_FOLDERS) {
    throw new Error(
      `The workspace has ${sources.length} dependency folders, such as ${path.relative(options.workspace, sources.at(-1) ?? '')}, and a sandbox can mount ${MAX_DEPENDENCY_FOLDERS}. Open a subfolder, or install only the packages that you work on.`,
    );
  }
  return sources.toSorted((a, b) => a.split(path.sep).length - b.split(path.sep).length);
}

/** Gomi's own programs run inside, from wherever they are installed: also from within the workspace. */
function installMounts(options: SandboxOptions): Mount[] {
  const { workspace, copy } = options;
  return installedParts(options).map(({ target, source }) => {
    if (isWithin(target, workspace) && !makeFolderIn(copy, path.relative(workspace, target))) {
      throw new Error(`Gomi runs from ${target}, and the copy has a file or a link in its place. Move Gomi elsewhere.`);
    }
    return { target, how: ['--ro-bind', source], exposes: true };
  });
}
