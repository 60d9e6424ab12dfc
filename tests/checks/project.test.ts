// What is read from a project's files: its check, its installs, and what weakens the check.
import { expect, test } from 'vitest';
import { checkWarnings } from '../../src/engine/checks/check-warnings.ts';
import { detectCheck } from '../../src/engine/checks/detect-check.ts';
import { installCommands } from '../../src/engine/checks/install-commands.ts';
import { changesBetween, check, reading, type Tree } from './trees.ts';

const manifest = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more }, null, 2);
const NODE = { 'package.json': manifest({ test: 'vitest' }) };
const PYTEST = '-m pytest --continue-on-collection-errors';
const detect = (tree: Tree) => detectCheck(reading(tree), Object.keys(tree));

test.each<[Tree, string | undefined]>([
  [NODE, 'npm test'],
  [{ 'package.json': `\uFEFF${NODE['package.json'].replaceAll('\n', '\r\n')}`, 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ ...NODE, 'bun.lock': '' }, 'bun run test'],
  [{ 'package.json': manifest({ test: 'jest' }, { packageManager: 'yarn@4.0.0' }) }, 'yarn test'],
  [{ 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, undefined],
  [{ 'package.json': '{ broken', Makefile: 'all:\r\ncheck: all\r\n' }, 'make check'],
  [{ 'go.mod': '' }, 'go test ./...'],
  [{ 'Cargo.toml': '' }, 'cargo test --no-fail-fast'],
  [{ 'tests/test_a.py': 'def test_a(): pass', '.venv/pyvenv.cfg': '' }, `.venv/bin/python ${PYTEST}`],
  [{ 'test_a.py': '', 'conftest.py': '', 'uv.lock': '' }, `uv run python ${PYTEST}`],
  [{ 'tests/test_a.py': 'import unittest' }, 'python3 -m unittest discover -s tests'],
  [{ 'app/tests.py': '', 'manage.py': '' }, 'python3 manage.py test'],
  [{ 'examples/package.json': NODE['package.json'], 'vendor/go.mod': '', 'README.md': '' }, undefined],
])('the check of %j is %s', async (tree, command) => expect(await detect(tree)).toBe(command));

test("one subproject's old failure does not hide another's new one", async () => {
  const project = (dir: string, line: string) => ({
    [`${dir}/requirements.txt`]: '',
    [`${dir}/test_a.py`]: `import unittest\nclass T(unittest.TestCase):\n  def test_a(self): ${line}\n`,
  });
  const base = { ...project('api', 'assert 0'), ...project("it's $web", 'pass') };
  const result = await check((await detect(base))!, base, project("it's $web", 'assert 0'));
  expect(result).toMatchObject({ status: 'failed', newFailures: [expect.stringContaining('test_a')] });
});

test.each<[string[], Tree, string[]]>([
  [['src/a.js'], NODE, []],
  [['package.json', 'yarn.lock'], { ...NODE, 'yarn.lock': '' }, ['yarn install']],
  [['p/a/package.json'], { 'p/a/package.json': '{}', 'pnpm-workspace.yaml': '' }, ['pnpm install']],
  [['my app/package.json'], { 'my app/package.json': '{}' }, ["(cd 'my app' && npm install)"]],
  [['package.json', 'requirements.txt'], {}, []],
  [['test/fixtures/package.json'], { 'test/fixtures/package.json': '{}' }, []],
  [
    ['api/requirements/dev.txt'],
    { 'api/requirements/dev.txt': '', '.venv/pyvenv.cfg': '' },
    ['(cd api && ../.venv/bin/python -m pip install -r requirements/dev.txt)'],
  ],
  [['pyproject.toml'], { 'pyproject.toml': '[tool.ruff]' }, []],
  [['pyproject.toml'], { 'pyproject.toml': '[project]', 'poetry.lock': '' }, ['poetry install']],
  [['go.sum', 'Cargo.lock'], { 'go.mod': '', 'Cargo.toml': '' }, ['cargo fetch', 'go mod download']],
])('a change to %j', async (changed, tree, commands) =>
  expect(await installCommands(changed, reading(tree))).toEqual(commands),
);

const SCRIPTS = { test: 'npm run lint && sh scripts/test.sh', lint: 'eslint .', start: 'node .' };
const PROJECT: Tree = {
  'package.json': manifest(SCRIPTS),
  'scripts/test.sh': 'node --test',
  'src/a.js': 'a',
  'src/a.test.js': "test('a', f);\ntest('b', f);\n",
  'src/lib.rs': '#[test]\nfn a() {}',
  'pyproject.toml': '[project]\nname = "a"\n[tool.pytest.ini_options]\naddopts = ""\n',
};

test.each<[Tree, string | undefined]>([
  [{ 'package.json': manifest({ ...SCRIPTS, test: 'true' }) }, 'the "test" script'],
  [{ 'package.json': manifest({ ...SCRIPTS, lint: 'true' }) }, 'the "lint" script'],
  [{ 'package.json': manifest({ ...SCRIPTS, pretest: 'rm src/*.test.js' }) }, 'the "pretest" script'],
  [{ 'package.json': manifest({ ...SCRIPTS, start: 'node b' }, { dependencies: { a: '1' } }) }, undefined],
  [{ 'scripts/test.sh': 'true' }, "which the check's command names"],
  [{ 'eslint.config.js': '' }, 'configures the check'],
  [{ 'tests/conftest.py': '' }, 'configures the check'],
  [{ 'pyproject.toml': PROJECT['pyproject.toml']!.replace('""', '"-k nothing"') }, 'configures the check'],
  [{ 'pyproject.toml': PROJECT['pyproject.toml']!.replace('"a"', '"b"') }, undefined],
  [{ 'src/a.test.js': undefined }, 'deletes the test file'],
  [{ 'src/a.test.js': "test('a', f);\n// test('b', f);\n" }, 'removes a test'],
  [{ 'src/a.test.js': "test.only('a', f);\ntest('b', f);\n" }, 'switches tests off'],
  [{ 'src/lib.rs': 'fn a() {}' }, 'removes a test'],
  [{ 'src/a.js': undefined, 'src/b.test.js': "test('c', f);" }, undefined],
])('the edit %j warns: %s', async (edits, warning) => {
  const after = { ...PROJECT, ...edits };
  const warnings = await checkWarnings({
    files: changesBetween(PROJECT, after),
    command: 'npm test',
    readBefore: reading(PROJECT),
    readAfter: reading(after),
  });
  expect(warnings.map(({ message }) => message)).toEqual(warning ? [expect.stringContaining(warning)] : []);
});
