import path from 'node:path';
import {
  allOf,
  firstPresent,
  inFolder,
  isForeignPath,
  packageManager,
  pythonFor,
  pythonManager,
  readPackage,
  readText,
  shellWord,
  wrapper,
  type ReadFile,
} from './project-files.ts';

/** `paths` are those of the project's files that lie in `dir`. */
type Detector = (read: ReadFile, dir: string, paths: string[]) => Promise<string | undefined>;

const node: Detector = async (read, dir) => {
  const { test } = (await readPackage(read, dir))?.scripts ?? {};
  if (typeof test !== 'string' || !test.trim() || /no test specified/.test(test)) return undefined;
  const manager = await packageManager(read, dir);
  // `bun test` is Bun's own runner, not the script.
  return manager === 'bun' ? 'bun run test' : `${manager} test`;
};

const PYTHON_TEST = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const PYTHON_SETTINGS = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];

const python: Detector = async (read, dir, paths) => {
  const tests = paths.filter((file) => PYTHON_TEST.test(file));
  const [first] = tests;
  if (!first) return undefined;
  const manager = await pythonManager(read, dir);
  const interpreter = manager ? `${manager.run} python` : await pythonFor(read, dir);
  const texts = (files: string[]): Promise<string[]> =>
    Promise.all(files.map(async (file) => (await readText(read, path.posix.join(dir, file))) ?? ''));
  const usesPytest =
    paths.some((file) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(file)) ||
    (await texts(PYTHON_SETTINGS)).some((text) => /\bpytest\b/.test(text)) ||
    (await texts(tests.slice(0, 20))).some((text) => /^(import pytest|from pytest|(async )?def test)/m.test(text));
  if (usesPytest) return `${interpreter} -m pytest --continue-on-collection-errors`;
  if (paths.includes('manage.py')) return `${interpreter} manage.py test`;
  // Discovery enters only packages, and finds nothing in a plain folder unless it starts there.
  const folder = path.posix.dirname(first);
  const start = folder === '.' || paths.includes(`${folder}/__init__.py`) ? '' : ` -s ${shellWord(folder)}`;
  return `${interpreter} -m unittest discover${start}${first.endsWith('_test.py') ? ` -p ${shellWord('*_test.py')}` : ''}`;
};

const make: Detector = async (read, dir) => {
  const name = await firstPresent(read, dir, ['GNUmakefile', 'makefile', 'Makefile']);
  const text = (name && (await readText(read, path.posix.join(dir, name)))) ?? '';
  // A rule may have several targets, and `:=` and `::=` set a variable.
  const rules = text.match(/^[^\s#:=][^\n#:=]*(?=:(?!:*=))/gm) ?? [];
  const targets = rules.flatMap((rule) => rule.split(/\s+/));
  const target = ['test', 'check'].find((each) => targets.includes(each));
  return target && `make ${target}`;
};

/** By the first of these files that is there. Cargo, Maven and Gradle would stop at the first failing target, and hide the rest. */
const BY_MANIFEST: Record<string, string> = {
  'go.mod': 'go test ./...',
  'Cargo.toml': 'cargo test --no-fail-fast',
  mvnw: `${wrapper('mvnw')} -B --fail-at-end test`,
  'pom.xml': 'mvn -B --fail-at-end test',
  gradlew: `${wrapper('gradlew')} test --continue`,
  'build.gradle': 'gradle test --continue',
  'build.gradle.kts': 'gradle test --continue',
  'mix.exs': 'mix test',
  'Package.swift': 'swift test',
  'deno.json': 'deno test',
  '.rspec': 'bundle exec rspec',
  'phpunit.xml': 'vendor/bin/phpunit',
  'phpunit.xml.dist': 'vendor/bin/phpunit',
};
const byManifest: Detector = async (read, dir) =>
  BY_MANIFEST[(await firstPresent(read, dir, Object.keys(BY_MANIFEST))) ?? ''];

const PROJECT_FILES = new Set(['package.json', 'pyproject.toml', 'requirements.txt', ...Object.keys(BY_MANIFEST)]);
const MAX_SUBPROJECTS = 8;

/**
 * The command that tests the project, for the user to confirm. `paths` are the project's files. `read` should see
 * ignored files too, or the project's virtual environment goes unnoticed.
 */
export async function detectCheck(read: ReadFile, paths: string[]): Promise<string | undefined> {
  const own = paths.filter((file) => !isForeignPath(file));
  const subprojects = new Set(
    own.flatMap((file) => {
      const [dir = '', name = '', deeper] = file.split('/');
      return deeper === undefined && PROJECT_FILES.has(name) && !/^(examples?|docs?)$/.test(dir) ? dir : [];
    }),
  );
  const top = await detectIn(
    read,
    '.',
    own.filter((file) => !subprojects.has(file.split('/')[0] ?? '')),
  );
  if (top) return top;
  // Such as frontend/ and backend/, with nothing at the top that tests both.
  const commands: string[] = [];
  for (const dir of [...subprojects].sort().slice(0, MAX_SUBPROJECTS)) {
    const inside = own.filter((file) => file.startsWith(`${dir}/`)).map((file) => file.slice(dir.length + 1));
    const command = await detectIn(read, dir, inside);
    if (command) commands.push(inFolder(dir, command));
  }
  return allOf(commands) || undefined;
}

const detectIn: Detector = async (read, dir, paths) => {
  for (const detect of [node, byManifest, python, make]) {
    const command = await detect(read, dir, paths);
    if (command) return command;
  }
  return undefined;
};
