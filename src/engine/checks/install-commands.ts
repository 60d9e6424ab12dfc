import path from 'node:path';
import {
  firstPresent,
  inFolder,
  isForeignPath,
  NODE_LOCKS,
  packageManager,
  PYTHON_LOCKS,
  pythonFor,
  pythonManager,
  readPackage,
  readText,
  shellWord,
  type ReadFile,
} from './project-files.ts';

const NODE_MANIFESTS = ['package.json', 'pnpm-workspace.yaml', ...Object.keys(NODE_LOCKS)];
const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'Pipfile', ...Object.keys(PYTHON_LOCKS)];
const REQUIREMENTS = /(?:^|\/)(requirements\/[^/]+\.txt|(?:[^/]*[-_.])?requirements(?:[-_.][^/]*)?\.txt)$/;

/** Maven and Gradle are missing, as they fetch what they need while they build. */
const OTHERS = [
  { manifest: 'go.mod', lock: 'go.sum', command: 'go mod download' },
  { manifest: 'Cargo.toml', lock: 'Cargo.lock', command: 'cargo fetch' },
  { manifest: 'Gemfile', lock: 'Gemfile.lock', command: 'bundle install' },
  { manifest: 'composer.json', lock: 'composer.lock', command: 'composer install' },
  { manifest: 'mix.exs', lock: 'mix.lock', command: 'mix deps.get' },
];

/**
 * The shell commands, each to be run from the top of the workspace, that bring the dependencies in line with the changed
 * manifests. `read` gives the files as they are after the change.
 */
export async function installCommands(changedPaths: string[], read: ReadFile): Promise<string[]> {
  const commands = new Set<string>();
  for (const file of changedPaths.filter((changed) => !isForeignPath(changed)).sort()) {
    const command = await installCommand(file, read);
    if (command) commands.add(command);
  }
  return [...commands];
}

async function installCommand(file: string, read: ReadFile): Promise<string | undefined> {
  const { base: name } = path.posix.parse(file);
  const dir = path.posix.dirname(file);
  if (NODE_MANIFESTS.includes(name)) {
    if (!(await firstPresent(read, dir, ['package.json']))) return undefined;
    const root = await nodeRoot(read, dir);
    return inFolder(root, `${await packageManager(read, root)} install`);
  }
  if (PYTHON_MANIFESTS.includes(name)) {
    const manager = await pythonManager(read, dir);
    if (manager) return inFolder(dir, manager.install);
    // These files often hold nothing but a linter's settings.
    const declares = /^\s*(\[project[\].]|\[tool\.poetry[\].]|install_requires\b)|\bsetup\(/m;
    return declares.test((await readText(read, file)) ?? '') ? pipInstall(read, dir, '-e .') : undefined;
  }
  const requirements = REQUIREMENTS.exec(file)?.[1];
  if (requirements) {
    const project = path.posix.join(file.slice(0, -requirements.length), '.').replace(/\/$/, '');
    return (await read(file)) && pipInstall(read, project, `-r ${shellWord(requirements)}`);
  }
  const other = OTHERS.find(({ manifest, lock }) => name === manifest || name === lock);
  return other && (await firstPresent(read, dir, [other.manifest])) && inFolder(dir, other.command);
}

async function pipInstall(read: ReadFile, dir: string, what: string): Promise<string> {
  return inFolder(dir, `${await pythonFor(read, dir)} -m pip install ${what}`);
}

/** A member of a monorepo is installed from the monorepo's top. */
async function nodeRoot(read: ReadFile, dir: string): Promise<string> {
  if (await firstPresent(read, dir, Object.keys(NODE_LOCKS))) return dir;
  for (let above = dir; above !== '.';) {
    above = path.posix.dirname(above);
    const isTop =
      (await readPackage(read, above))?.workspaces ?? (await firstPresent(read, above, ['pnpm-workspace.yaml']));
    if (isTop) return above;
  }
  return dir;
}
