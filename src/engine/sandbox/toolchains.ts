import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { isSecretFile } from '../../privacy/secret-files.ts';
import { CERTIFICATE_VARIABLES, userHome, type Environment } from './environment.ts';
import { entriesOf, isWithin, existingPath } from './real-paths.ts';
import type { SandboxOptions } from './sandbox.ts';

/** Version managers, and what they and test tools download: programs, and nothing personal. */
const TOOLCHAINS_IN_HOME = `.nvm .fnm .volta .nodenv .cargo/bin .rustup .pyenv .virtualenvs .rbenv .rvm .goenv .jenv
  .sdkman/candidates .asdf .ghcup .conda/envs .nix-profile .local/share/fnm .local/share/mise .local/share/uv/python
  .local/share/uv/tools .local/share/pipx/venvs .local/pipx/venvs .local/share/virtualenvs .cache/pypoetry/virtualenvs
  .cache/ms-playwright .cache/puppeteer .cache/Cypress Library/Caches/ms-playwright`.split(/\s+/);
const TOOLCHAIN_VARIABLES = `NVM_DIR FNM_DIR VOLTA_HOME PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX GOROOT RUSTUP_HOME JAVA_HOME
  MAVEN_HOME GRADLE_HOME ANDROID_HOME DOTNET_ROOT RBENV_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
  PLAYWRIGHT_BROWSERS_PATH`.split(/\s+/);
/** What shows that the folder above a `bin` is one toolchain: conda, a venv, Go, a JDK, Homebrew, Maven. */
const TOOLCHAIN_MARKERS = ['conda-meta', 'pyvenv.cfg', 'pkg/tool', 'lib/jvm.cfg', 'Cellar', 'bin/m2.conf'];
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include'];

/** The real paths that the user's tools need, to be shown read-only. `system` is shown anyway. */
export function findToolchains({ env, workspace, home }: SandboxOptions, system: readonly string[]): string[] {
  const user = userHome(env);
  const found = new Set<string>();
  const isShown = (file: string): boolean =>
    !isWithin(file, user) && !isWithin(file, home) && system.some((dir) => isWithin(file, dir));
  const add = (file: string | undefined): void => {
    const real = existingPath(file);
    if (!real || isShown(real) || isWithin(real, workspace) || isWithin(real, home)) return;
    if (![user, workspace, '/tmp', '/run', '/var/tmp'].some((hidden) => isWithin(hidden, real))) found.add(real);
  };
  const addBin = (bin: string): void => {
    add(bin);
    const prefix = path.dirname(bin);
    if (path.basename(bin) === '.bin' && path.basename(prefix) === 'node_modules') add(prefix);
    if (!/^(s|conda)?bin$/.test(path.basename(bin)) || prefix === user) return;
    if (TOOLCHAIN_MARKERS.some((marker) => existsSync(path.join(prefix, marker)))) add(prefix);
    else for (const name of BESIDE_BIN) add(path.join(prefix, name));
  };

  for (const name of TOOLCHAINS_IN_HOME) add(path.join(user, name));
  for (const name of [...TOOLCHAIN_VARIABLES, ...CERTIFICATE_VARIABLES]) add(env[name]);
  for (const bin of new Set(pathEntries(env).flatMap((entry) => existingPath(entry) ?? []))) {
    // The distribution's own folders hold thousands of links, and none that leaves the system.
    if (isWithin(bin, workspace) || isWithin(user, bin) || /^(\/usr)?\/s?bin$/.test(bin)) continue;
    addBin(bin);
    for (const entry of entriesOf(bin)) {
      const target = entry.isSymbolicLink() ? existingPath(path.join(bin, entry.name)) : undefined;
      if (!target || isShown(target) || path.dirname(target) === bin) continue;
      const modules = /^.*?\/node_modules(?=\/)/.exec(target)?.[0];
      if (modules) add(modules);
      else if (path.basename(path.dirname(target)) === 'bin') addBin(path.dirname(target));
      else if (isProgram(target)) add(target);
    }
  }
  // A package of a monorepo finds its dependencies in the folders above it.
  for (let dir = workspace; dir !== path.dirname(dir); dir = path.dirname(dir)) {
    const modules = path.join(path.dirname(dir), 'node_modules');
    if (existingPath(modules) === modules) add(modules);
  }
  return [...found].filter((file, _, all) => !all.some((other) => other !== file && isWithin(file, other)));
}

/** The parts of Gomi itself that run inside a sandbox: each one's path, and its real path. */
export function installedParts({ install }: SandboxOptions): { target: string; source: string }[] {
  return ['bin', 'lib', 'runtime', 'resources'].flatMap((name) => {
    const target = path.join(install.root, name);
    const source = existingPath(target);
    return source ? { target, source } : [];
  });
}

/** Whether a folder is a Python virtual environment. */
export function isEnvironment(dir: string): boolean {
  return existsSync(path.join(dir, 'pyvenv.cfg'));
}

function isProgram(file: string): boolean {
  const stats = statSync(file);
  return stats.isFile() && (stats.mode & 0o111) !== 0;
}

function pathEntries(env: Environment): string[] {
  return (env.PATH ?? '').split(path.delimiter);
}

/** Where a Python project usually keeps its virtual environment. */
export const ENVIRONMENT_NAMES = ['.venv', 'venv', 'env'];

/**
 * The PATH inside a sandbox. The user's has its links resolved, as a link may lie in a hidden folder: fnm keeps one under
 * /run. The project's virtual environment leads it unless they have activated another. Its npm tools come last, so that
 * no package takes the place of an agent's own program.
 */
export function innerPath({ env, workspace }: SandboxOptions): string {
  const own = env.VIRTUAL_ENV
    ? undefined
    : ENVIRONMENT_NAMES.map((name) => path.join(workspace, name)).find(isEnvironment);
  const entries = [
    ...(own ? [path.join(own, 'bin')] : []),
    ...pathEntries(env).map((entry) => existingPath(entry) ?? entry),
    path.join(workspace, 'node_modules/.bin'),
  ];
  return [...new Set(entries)].join(path.delimiter);
}

const SETTINGS_WITH_LOGINS = /^(\.?npmrc|\.?condarc|pip\.conf|credentials\.toml|auth\.(json|toml))$/;

/** The files that may hold a credential, in these toolchains and in those that lie in the system's own folders. */
export function findCredentials(toolchains: readonly string[], env: Environment): string[] {
  const named = [...TOOLCHAIN_VARIABLES, 'CARGO_HOME'].flatMap((name) => existingPath(env[name]) ?? []);
  return [...new Set([...toolchains, ...named])].flatMap(credentialsIn);
}

function credentialsIn(toolchain: string): string[] {
  const nodeVersions = path.join(toolchain, 'versions/node');
  const prefixes = [toolchain, ...entriesOf(nodeVersions).map(({ name }) => path.join(nodeVersions, name))];
  return prefixes
    .flatMap((prefix) => [prefix, path.join(prefix, 'etc')])
    .filter((dir) => existingPath(dir) === dir)
    .flatMap(entriesOf)
    .filter((entry) => entry.isFile() && (isSecretFile(entry.name) || SETTINGS_WITH_LOGINS.test(entry.name)))
    .map((entry) => path.join(entry.parentPath, entry.name));
}

const CACHES_IN_HOME = `.npm/_cacache .cache/node-gyp .cache/node/corepack .cache/yarn .yarn/berry/cache .cache/pnpm
  .local/share/pnpm/store .bun/install/cache .cache/deno .cache/pip .cache/uv .cache/pypoetry/cache
  .cache/pypoetry/artifacts .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks .nuget/packages
  .pub-cache/hosted`.split(/\s+/);

/** The package caches that exist, where the tools inside will look for them. */
export function findCaches(env: Environment): string[] {
  const user = userHome(env);
  const cargo = env.CARGO_HOME || path.join(user, '.cargo');
  const goPath = env.GOPATH?.split(path.delimiter)[0] || path.join(user, 'go');
  return [
    ...CACHES_IN_HOME.map((name) => path.join(user, name)),
    path.join(cargo, 'registry'),
    path.join(cargo, 'git'),
    env.GOMODCACHE || path.join(goPath, 'pkg/mod'),
    env.GOCACHE || path.join(user, '.cache/go-build'),
  ].filter((dir) => existingPath(dir));
}
