// Whole runs on real projects, by a user who is not root, with registries that these tests serve.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { task } from '../support/engine.ts';
import { readFiles, tempDir, type Files } from '../support/files.ts';
import { isolatedEnv } from '../support/ide.ts';
import { requireTools, SYSTEM_PATH } from './sandboxes.ts';
import { serve } from './servers.ts';

requireTools();
const isRoot = process.getuid?.() === 0;
const NOBODY = 65_534;
const OTHER_GROUP = isRoot ? 65_533 : process.getgroups?.().find((group) => group !== process.getgid?.());

/** Gomi and npm, where any user can read them. */
const tools = fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-test-'));
beforeAll(() => {
  fs.chmodSync(tools, 0o755);
  const options = { recursive: true, verbatimSymlinks: true };
  for (const part of ['bin', 'lib', 'resources', 'runtime/node'])
    fs.cpSync(`${dist.root}/${part}`, `${tools}/gomi/${part}`, options);
  const npm = fs.realpathSync(execFileSync('/bin/sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim());
  fs.cpSync(path.resolve(npm, '../..'), `${tools}/npm/lib/node_modules/npm`, options);
  fs.mkdirSync(`${tools}/npm/bin`);
  fs.symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', `${tools}/npm/bin/npm`);
});
afterAll(() => fs.rmSync(tools, { recursive: true }));

function archive(kind: 'zip' | 'tarfile', files: Files) {
  const dir = tempDir(files);
  const out = path.join(tempDir(), kind === 'zip' ? 'a.zip' : 'a.tgz');
  const script = `import sys, ${kind === 'zip' ? 'zipfile' : 'tarfile'}
with ${kind === 'zip' ? "zipfile.ZipFile(sys.argv[1], 'w')" : "tarfile.open(sys.argv[1], 'w:gz')"} as a:
  for name in sys.argv[2:]: a.${kind === 'zip' ? 'write' : 'add'}(name)`;
  execFileSync('python3', ['-c', script, out, ...Object.keys(files)], { cwd: dir, env: { PATH: SYSTEM_PATH } });
  return fs.readFileSync(out);
}

/** A home folder with `project/` in it, and its owner's shell. */
function account(files: Files) {
  const HOME = tempDir({ ...files, 'plan.json': JSON.stringify({ tasks: [task('a')] }) });
  const isolated = isolatedEnv();
  onTestFinished(async () => {
    await isolated.dispose();
    execFileSync('chmod', ['-R', 'u+rwX', HOME]);
  });
  if (isRoot) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, HOME]);
  const PATH = `${tools}/gomi/bin:${tools}/gomi/runtime/node/bin:${tools}/npm/bin:${SYSTEM_PATH}`;
  const env = { HOME, PATH, GOMI_TEST_SCRATCH: isolated.env.GOMI_TEST_SCRATCH, PIP_DISABLE_PIP_VERSION_CHECK: '1' };
  const project = path.join(HOME, 'project');
  const sh = async (line: string, ...args: string[]) =>
    (
      await execa('/bin/sh', ['-ec', line, 'sh', ...args], {
        cwd: project,
        env,
        extendEnv: false,
        stdin: 'ignore',
        ...(isRoot && { uid: NOBODY, gid: NOBODY }),
      })
    ).stdout;
  return {
    project,
    sh,
    /** Runs the agent and the detected check, and applies. Nothing may change before that. */
    async propose(agent: string) {
      const before = readFiles(project);
      const line = `[ $(id -u) != 0 ] && ${agent}`;
      const run = JSON.parse(
        await sh('gomi run Do --trust --yes --json --plan ~/plan.json --agent-command "$1"', line),
      );
      expect(run).toMatchObject({ status: 'proposed', check: 'passed' });
      expect(JSON.parse(await sh('gomi diff 1 --json')).warnings).toEqual([]);
      expect(readFiles(project)).toEqual(before);
      const { reminders } = JSON.parse(await sh('gomi apply 1 --json'));
      return { files: run.files.map((file: { path: string }) => file.path), reminders };
    },
  };
}

async function npmProject() {
  const { url, pages } = await serve();
  for (const name of ['old', 'added']) {
    const manifest = { name, version: '1.0.0' };
    pages[`/${name}.tgz`] = archive('tarfile', {
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': '',
    });
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${url}/${name}.tgz` } } };
    pages[`/${name}`] = JSON.stringify({ name, versions, 'dist-tags': { latest: '1.0.0' } });
  }
  const user = account({
    '.npmrc': `registry=${url}\n`,
    'project/.npmrc': 'audit=false\nupdate-notifier=false\n',
    'project/.gitignore': 'node_modules\n',
    'project/package.json': '{ "scripts": { "test": "node test.js" } }',
    'project/test.js': "require('./main.js');\n",
    'project/main.js': "require('old');\n",
  });
  await user.sh('npm install old');
  return user;
}

test('an npm project: a new dependency is installed for the check, and is a reminder after apply', async () => {
  const { propose } = await npmProject();
  expect(await propose(`npm test && npm install added && npm ci && echo "require('added')" >> main.js`)).toEqual({
    files: ['main.js', 'package-lock.json', 'package.json'],
    reminders: ['npm install'],
  });
});

test.runIf(OTHER_GROUP)("dependencies of another group, or of root's, can be changed inside", async () => {
  const { project, propose } = await npmProject();
  execFileSync('chgrp', ['-R', String(OTHER_GROUP), `${project}/node_modules`]);
  if (isRoot) execFileSync('chown', ['-R', '0:0', `${project}/node_modules/old`]);
  const agent = `echo // >> node_modules/old/index.js && npm install added && npm ci && echo "require('added')" >> main.js`;
  expect((await propose(agent)).reminders).toEqual(['npm install']);
});

test('a Python project with a virtual environment', async () => {
  const { url, pages } = await serve();
  for (const name of ['old', 'added']) {
    const [wheel, info] = [`${name}-1.0-py3-none-any.whl`, `${name}-1.0.dist-info`];
    pages[`/simple/${name}/`] = `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`;
    pages[`/${wheel}`] = archive('zip', {
      [`${name}.py`]: '',
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: '',
    });
  }
  const { sh, propose } = account({
    '.config/pip/pip.conf': `[global]\nindex-url = ${url}/simple\n`,
    'project/.gitignore': '.venv\n__pycache__\n',
    'project/requirements.txt': 'old\n',
    'project/app.py': 'import old\n',
    'project/test_app.py':
      'import unittest, app\nclass T(unittest.TestCase):\n  def test_app(self): self.assertTrue(app.old)\n',
  });
  await sh('python3 -m venv .venv; .venv/bin/pip install old');
  expect(
    await propose('.venv/bin/pip install added && echo added >> requirements.txt && echo import added >> app.py'),
  ).toEqual({
    files: ['app.py', 'requirements.txt'],
    reminders: ['.venv/bin/python -m pip install -r requirements.txt'],
  });
});

test('a Go project, whose module cache is read-only', async () => {
  const { url, pages } = await serve();
  for (const name of ['old', 'added']) {
    const [module, at] = [`go.test/${name}`, `/go.test/${name}/@v`];
    pages[`${at}/list`] = 'v1.0.0\n';
    pages[`${at}/v1.0.0.info`] = '{"Version":"v1.0.0"}';
    pages[`${at}/v1.0.0.mod`] = `module ${module}\n`;
    pages[`${at}/v1.0.0.zip`] = archive('zip', {
      [`${module}@v1.0.0/go.mod`]: `module ${module}\n`,
      [`${module}@v1.0.0/a.go`]: `package ${name}\n`,
    });
  }
  const { sh, propose } = account({
    '.config/go/env': `GOPROXY=${url}\nGOSUMDB=off\n`,
    'project/go.mod': 'module app\n\ngo 1.19\n',
    'project/app.go': 'package app\nimport _ "go.test/old"\n',
    'project/app_test.go': 'package app\nimport "testing"\nfunc TestBuilds(t *testing.T) {}\n',
  });
  await sh('go mod tidy; go test ./...');
  // From here on, only the user's cache has it.
  delete pages['/go.test/old/@v/v1.0.0.zip'];
  expect(await propose(`echo 'import _ "go.test/added"' >> app.go && go mod tidy && go test ./...`)).toEqual({
    files: ['app.go', 'go.mod', 'go.sum'],
    reminders: ['go mod download'],
  });
  expect(await sh('ls ~/go/pkg/mod/go.test')).toBe('old@v1.0.0');
});
