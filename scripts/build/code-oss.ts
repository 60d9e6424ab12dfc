import { createHash } from 'node:crypto';
import { chmod, cp, glob, mkdir, readFile, readdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { cacheDir, dist, root } from '../repository.ts';
import { cachedStep } from './cached-step.ts';
import { applyOverlay, MANIFEST, readManifest, type Manifest } from './overlay.ts';

type Upstream = Manifest['targets']['server']['upstream'];

const NPM_FILES = ['package.json', 'package-lock.json'];

/** Stages Code - OSS: the pinned upstream, kept pristine in the cache, with the overlay applied to a copy. */
export async function stageCodeOss(): Promise<void> {
  const manifest = await readManifest();
  const target = manifest.targets.server;
  const pristine = path.join(cacheDir, 'code-oss');
  const pins = [import.meta.filename, ...NPM_FILES.map((name) => path.join(target.upstream.dependencies, name))];
  const added = await Promise.all(Object.values(target.add).map(filesAt));
  const inputs = [...pins, 'scripts/build/overlay.ts', MANIFEST, manifest.product.merge, ...added.flat()];

  await cachedStep({ title: 'Staging Code - OSS', output: dist.codeOss, inputs }, async () => {
    const download = { title: `Downloading Code - OSS ${manifest.codeOss}`, output: pristine, inputs: pins };
    await cachedStep({ ...download, key: JSON.stringify(target.upstream) }, () => fetchInto(pristine, target.upstream));
    await cp(path.join(pristine, 'tree'), dist.codeOss, { recursive: true });
    await applyOverlay(dist.codeOss, manifest, target);
  });
}

async function filesAt(name: string): Promise<string[]> {
  const file = path.join(root, name);
  return (await stat(file)).isDirectory() ? (await readdir(file)).map((child) => path.join(file, child)) : [file];
}

async function fetchInto(cwd: string, upstream: Upstream): Promise<void> {
  const { stdout: tarball } = await execa('npm', ['pack', upstream.package, '--loglevel=error'], { cwd });
  const digest = createHash('sha512').update(await readFile(path.join(cwd, tarball)));
  if (`sha512-${digest.digest('base64')}` !== upstream.integrity) {
    throw new Error(`${upstream.package} is not the archive that ${MANIFEST} pins. Check your npm registry setting.`);
  }
  await execa('tar', ['-xzf', tarball], { cwd });
  const tree = path.join(cwd, 'tree');
  await rename(path.join(cwd, 'package', upstream.folder), tree);
  for (const name of upstream.notices) await rename(path.join(cwd, 'package', name), path.join(tree, name));

  for (const name of NPM_FILES) await cp(path.join(root, upstream.dependencies, name), path.join(cwd, name));
  await execa('npm', ['ci', '--ignore-scripts', '--legacy-peer-deps', '--no-bin-links', '--loglevel=error'], { cwd });
  const modules = path.join(tree, 'node_modules');
  await rename(path.join(cwd, 'node_modules'), modules);
  // The language extensions look for TypeScript beside themselves.
  await mkdir(path.join(tree, 'extensions/node_modules'));
  await rename(path.join(modules, 'typescript'), path.join(tree, 'extensions/node_modules/typescript'));

  // These ship a binary for every platform: 80 MB that this one cannot run.
  const binaries = glob(['@vscode/ripgrep-universal/bin/*', 'node-pty/prebuilds/*'], { cwd: modules });
  const foreign = (await Array.fromAsync(binaries)).filter(
    (name) => !name.endsWith(`${process.platform}-${process.arch}`),
  );
  for (const name of foreign) await rm(path.join(modules, name), { recursive: true });
  // On macOS no terminal opens without this, and the script that would do it is not run.
  for await (const name of glob('node-pty/prebuilds/*/spawn-helper', { cwd: modules })) {
    await chmod(path.join(modules, name), 0o755);
  }
  for (const name of [tarball, 'package']) await rm(path.join(cwd, name), { recursive: true });
}
