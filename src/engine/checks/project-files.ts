import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { ENVIRONMENT_NAMES } from '../sandbox/toolchains.ts';

/** A file of one tree, by its path with forward slashes; undefined if there is none. */
export type ReadFile = (path: string) => Promise<Buffer | undefined>;

/** Virtual environments are ignored, so no tree holds them, but a sandbox has those of the workspace. */
export function withEnvironments(workspace: string, read: ReadFile): ReadFile {
  return async (file) =>
    file.endsWith('/pyvenv.cfg') && existsSync(path.join(workspace, file)) ? Buffer.alloc(0) : read(file);
}

const WINDOWS = process.platform === 'win32';

export async function readText(read: ReadFile, file: string): Promise<string | undefined> {
  const bytes = await read(file);
  return bytes && new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
}

/** The first of these files that `dir` holds. */
export async function firstPresent(read: ReadFile, dir: string, names: readonly string[]): Promise<string | undefined> {
  for (const name of names) if (await read(path.posix.join(dir, name))) return name;
  return undefined;
}

const packageSchema = z.looseObject({
  scripts: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(''),
});
export type PackageJson = z.infer<typeof packageSchema>;

/** Undefined if the file is missing or is not a JSON object. */
export async function readPackage(read: ReadFile, dir: string): Promise<PackageJson | undefined> {
  const text = await readText(read, path.posix.join(dir, 'package.json'));
  try {
    return packageSchema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

export const NODE_LOCKS: Record<string, string> = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
};

export async function packageManager(read: ReadFile, dir: string): Promise<string> {
  const declared = /^(npm|pnpm|yarn|bun)@/.exec((await readPackage(read, dir))?.packageManager ?? '')?.[1];
  const lock = await firstPresent(read, dir, [...Object.keys(NODE_LOCKS), 'pnpm-workspace.yaml']);
  return declared ?? (lock ? (NODE_LOCKS[lock] ?? 'pnpm') : 'npm');
}

export const PYTHON_LOCKS: Record<string, { run: string; install: string }> = {
  'uv.lock': { run: 'uv run', install: 'uv sync' },
  'poetry.lock': { run: 'poetry run', install: 'poetry install' },
  'pdm.lock': { run: 'pdm run', install: 'pdm install' },
  'Pipfile.lock': { run: 'pipenv run', install: 'pipenv install --dev' },
};

export async function pythonManager(
  read: ReadFile,
  dir: string,
): Promise<{ run: string; install: string } | undefined> {
  return PYTHON_LOCKS[(await firstPresent(read, dir, Object.keys(PYTHON_LOCKS))) ?? ''];
}

/** Python, from `dir`: that of a virtual environment there or at the top, or else the system's. */
export async function pythonFor(read: ReadFile, dir: string): Promise<string> {
  for (const place of new Set([dir, '.'])) {
    const marker = await firstPresent(
      read,
      place,
      ENVIRONMENT_NAMES.map((name) => `${name}/pyvenv.cfg`),
    );
    if (!marker) continue;
    const environment = path.posix.relative(`/${dir}`, path.posix.join('/', place, marker, '..'));
    return path.join(environment, WINDOWS ? 'Scripts' : 'bin', 'python');
  }
  return WINDOWS ? 'python' : 'python3';
}

export function shellWord(word: string): string {
  if (/^[\w./@+-]+$/.test(word)) return word;
  return WINDOWS ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A shell command that runs in a subfolder. */
export function inFolder(dir: string, command: string): string {
  if (dir === '.') return command;
  const folder = shellWord(dir.startsWith('-') ? `./${dir}` : dir);
  return WINDOWS ? `pushd ${folder} && ${command} && popd` : `(cd ${folder} && ${command})`;
}

/** A shell command that fails if one of these does. It goes on after a failure, or an old one would hide new ones. */
export function allOf(commands: readonly string[]): string {
  if (commands.length < 2 || WINDOWS) return commands.join(' && ');
  return `failed=0; ${commands.map((command) => `${command} || failed=1; `).join('')}exit $failed`;
}

/** A build tool's wrapper script in the current folder. */
export function wrapper(name: 'mvnw' | 'gradlew'): string {
  return WINDOWS ? `.\\${name}` : `./${name}`;
}

/** Other people's code and test data hold manifests that are not the project's. */
export function isForeignPath(file: string): boolean {
  return /(^|\/)(node_modules|vendor|third_party|testdata|_*fixtures?_*)\//.test(file);
}
