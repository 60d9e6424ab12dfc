import path from 'node:path';
import { z } from 'zod';

/** A file of one tree, by its path with forward slashes; undefined if there is none. */
export type ReadFile = (path: string) => Promise<Buffer | undefined>;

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

/** The project's own interpreter, from `dir`, if `read` shows a virtual environment there or at the top. */
export async function venvPython(read: ReadFile, dir: string): Promise<string | undefined> {
  for (const place of new Set([dir, '.'])) {
    const marker = await firstPresent(read, place, ['.venv/pyvenv.cfg', 'venv/pyvenv.cfg', 'env/pyvenv.cfg']);
    if (marker) return path.posix.relative(`/${dir}`, path.posix.join('/', place, marker, '../bin/python'));
  }
  return undefined;
}

export function shellWord(word: string): string {
  return /^[\w./@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A shell command that runs in a subfolder. */
export function inFolder(dir: string, command: string): string {
  return dir === '.' ? command : `(cd ${shellWord(dir.startsWith('-') ? `./${dir}` : dir)} && ${command})`;
}

/** Other people's code and test data hold manifests that are not the project's. */
export function isForeignPath(file: string): boolean {
  return /(^|\/)(node_modules|vendor|third_party|testdata|_*fixtures?_*)\//.test(file);
}
