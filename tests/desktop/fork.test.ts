import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readManifest } from '../../scripts/build/overlay.ts';
import { applyToFork, type ApplyOptions } from '../../scripts/fork/apply.ts';
import { windowsBuildSteps } from '../../scripts/fork/windows-build.ts';
import { brandDir } from '../../scripts/release/brand-assets.ts';
import { dist, root } from '../../scripts/repository.ts';
import { installAt } from '../../src/platform/install.ts';
import { git, readFiles, tempDir, tempRepository, writeFiles } from '../support/files.ts';
import { CONFIGURATION, standInSource } from './upstream-stand-in.ts';

/** Gomi's parts, each as a few bytes at its place in a built product. */
function smallProduct() {
  const install = installAt(tempDir({ LICENSE: '', 'resources/roles/ceo.md': '', 'omp-plugin/index.js': '' }));
  const { launcher, node, bun, omp, notices, release, extension } = install;
  const parts = [launcher, node, bun, omp, notices, release, install.program('engine'), `${extension}/main.cjs`];
  writeFiles(install.root, Object.fromEntries(parts.map((file) => [path.relative(install.root, file), file])));
  return install;
}

async function setUp(drift = {}, without: string[] = []) {
  const manifest = await readManifest();
  const files = Object.entries({ ...standInSource(manifest.codeOss), ...drift });
  const upstream = tempRepository(Object.fromEntries(files.filter(([name]) => !without.includes(name))));
  git(upstream, 'tag', manifest.codeOss);
  git(upstream, 'commit', '--allow-empty', '--message=After the tag');
  manifest.targets.source.repository = pathToFileURL(upstream).href;
  const product = smallProduct();
  const fork = { dir: path.join(tempDir(), 'vscode'), manifest, product: product.root };
  async function apply(options: ApplyOptions = {}) {
    const said: string[] = [];
    await applyToFork(fork, options, (line) => said.push(line));
    return said.join('\n');
  }
  const clone = () => git(upstream, 'clone', '--branch', manifest.codeOss, '.', fork.dir);
  const read = (name: string) => fs.readFileSync(path.join(fork.dir, name), 'utf8');
  return { fork, product, apply, clone, read };
}

test('clones the pinned tag and makes it Gomi, and a second run changes nothing', async () => {
  const { fork, apply, read } = await setUp();
  await apply();
  const upstream = JSON.parse(standInSource('')['product.json']);
  const merged = JSON.parse(read('product.json'));
  expect(Object.keys(merged)).toEqual(expect.arrayContaining(Object.keys(upstream)));
  expect(merged).toMatchObject({
    nameLong: 'Gomi IDE',
    reportIssueUrl: '',
    builtInExtensions: upstream.builtInExtensions,
  });
  expect(merged.win32x64UserAppId).not.toBe(upstream.win32x64UserAppId);
  expect(read(CONFIGURATION)).toMatch(/overrides: \{.*"telemetry.telemetryLevel":"off"/);
  expect(read('build/win32/code.iss')).toMatch(/AppPublisher=The Gomi IDE contributors\r?\nOutputBaseFilename/);
  expect(read('resources/win32/code.ico')).toBe(fs.readFileSync(path.join(brandDir, 'icon.ico'), 'utf8'));

  const first = readFiles(fork.dir);
  expect(await apply()).toContain('has the overlay');
  expect(await apply({ check: true })).toContain('has the overlay');
  expect(readFiles(fork.dir)).toEqual(first);
});

test('--dry-run and --check write nothing, with a checkout or without', async () => {
  const { fork, apply, clone } = await setUp();
  expect(await apply({ dryRun: true })).toContain(`Would run git clone --depth=1 --branch=${fork.manifest.codeOss}`);
  await expect(apply({ check: true })).rejects.toThrow('no checkout');
  expect(fs.existsSync(fork.dir)).toBe(false);
  clone();
  const before = readFiles(fork.dir);
  expect(await apply({ dryRun: true })).toMatch(/Would write product\.json[^]*Would write gomi\/runtime/);
  await expect(apply({ check: true })).rejects.toThrow(/differ from the overlay[^]*product\.json/);
  expect(readFiles(fork.dir)).toEqual(before);
});

test('a new engine or manifest is noticed, and replaces the old one', async () => {
  const { fork, product, apply, read } = await setUp();
  await apply();
  fs.writeFileSync(product.program('engine'), 'a new engine');
  const { source } = fork.manifest.targets;
  source.edits = source.edits.filter(({ file }) => file !== CONFIGURATION);
  await expect(apply({ check: true })).rejects.toThrow(/configuration\.ts\n {2}gomi\/lib/);
  await apply();
  expect(read('gomi/lib/engine.mjs')).toBe('a new engine');
  expect(git(fork.dir, 'status', '--porcelain', CONFIGURATION)).toBe('');
});

test("a developer's own edits are never overwritten", async () => {
  const { fork, apply, read } = await setUp();
  await apply();
  writeFiles(fork.dir, { 'product.json': '{"mine": true}' });
  await expect(apply()).rejects.toThrow("edits that are not the overlay's");
  expect(read('product.json')).toBe('{"mine": true}');
});

test.each([
  ['an anchor has changed', { 'build/lib/electron.ts': 'company: "Other"' }, [], /electron\.ts 0 times/],
  ['an icon has moved', {}, ['resources/win32/inno-big-250.bmp'], /no resources\/win32\/inno-big-250/],
  ['the version is another', { 'package.json': '{"version":"2.0.0"}' }, [], /version 2\.0\.0/],
])('fails, and writes nothing, when %s', async (_, drift, without, message) => {
  const { fork, apply } = await setUp(drift, without);
  await expect(apply()).rejects.toThrow(message);
  expect(git(fork.dir, 'status', '--porcelain')).toBe('');
});

test('refuses a checkout at another commit, and a folder that is not one', async () => {
  const { fork, apply, clone } = await setUp();
  clone();
  git(fork.dir, 'checkout', 'main');
  await expect(apply()).rejects.toThrow('is not at the tag');
  fork.dir = tempDir({ 'notes.txt': '' });
  await expect(apply()).rejects.toThrow('is not a checkout');
});

test('the installer holds the contribution, which finds the engine, Bun and OMP from its own place', async () => {
  const { fork, product, apply } = await setUp();
  await apply();
  const output = tempDir();
  const build = { platform: 'win32-x64', minified: true, setup: 'user', version: '1.2.3', output } as const;
  for (const step of windowsBuildSteps(fork, build)) await step.run();

  // The stand-in's installer is a list of what the app held when it was made.
  const packed = readFiles(output)['gomi-ide-1.2.3-win32-x64-fork-setup.exe'].split('\n');
  const inApp = (file: string) => path.join('resources', path.relative(product.root, file));
  const parts = [product.program('engine'), product.node, product.bun, product.omp, product.notices].map(inApp);
  const upstreams = ['minified', 'tools/inno_updater.exe', 'resources/app/extensions/git'].map(path.normalize);
  expect(packed).toEqual(expect.arrayContaining([...parts, ...upstreams]));
  expect(packed).toContain(path.normalize('resources/app/extensions/gomi/main.cjs'));
  expect(path.relative(product.extension, product.root)).toBe(
    path.relative('resources/app/extensions/gomi', 'resources'),
  );
  expect(packed.join()).not.toContain('copilot');
});

test("the manifest carries all of the built product but the server's Code - OSS", async () => {
  const carried = Object.values((await readManifest()).targets.source.carry).map((from) => from.split('/')[0]);
  expect(new Set(carried)).toEqual(new Set(fs.readdirSync(dist.root)));
});

test('a dry run of the build lists the steps for its options, and runs none', async () => {
  const dir = path.join(tempDir(), 'vscode');
  const run = (...args: string[]) => execa(process.execPath, ['scripts/fork-build.ts', dir, ...args], { cwd: root });
  const tasks = async (...args: string[]) => (await run('--dry-run', ...args)).stdout.match(/(?<=gulp )\S+/g);
  expect(await tasks('--setup', 'none')).toEqual(['vscode-win32-x64']);
  expect(await tasks('--platform', 'win32-arm64', '--minified', '--setup', 'system')).toEqual([
    'vscode-win32-arm64-min',
    'vscode-win32-arm64-inno-updater',
    'vscode-win32-arm64-system-setup',
  ]);
  const foreign = process.arch === 'x64' ? 'win32-arm64' : 'win32-x64';
  await expect(run('--platform', foreign)).rejects.toThrow('on such a machine');
  expect(fs.existsSync(dir)).toBe(false);
});
