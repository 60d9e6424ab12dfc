import { existsSync } from 'node:fs';
import { cp, glob, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { dist, root } from '../repository.ts';
import { cachedStep } from './cached-step.ts';

/** Copies the running Node into the product, with the shared libraries that it keeps under its own prefix. */
export async function stageNode(): Promise<void> {
  const output = path.resolve(dist.node, '../..');
  await cachedStep(
    { title: 'Staging Node', output, inputs: [import.meta.filename], key: process.version },
    async () => {
      await cp(process.execPath, dist.node);
      const prefix = path.resolve(process.execPath, process.platform === 'win32' ? '..' : '../..');
      if (existsSync(path.join(prefix, 'LICENSE')))
        await cp(path.join(prefix, 'LICENSE'), path.join(output, 'LICENSE'));
      if (process.platform !== 'linux') return requireRelocatable();
      const { stdout } = await execa('ldd', [process.execPath], { reject: false });
      for (const [, name = '', file = ''] of stdout.matchAll(/^\s*(\S+) => (.+) \(0x/gm)) {
        if (!path.resolve(file).startsWith(path.join(prefix, 'lib', path.sep))) continue;
        await cp(file, path.join(output, 'lib', name), { dereference: true });
      }
    },
  );
}

/** Homebrew's and conda's Node load libraries from beside themselves, and only those of Linux are copied. */
async function requireRelocatable(): Promise<void> {
  if ((await execa(dist.node, ['--version'], { reject: false })).failed) {
    throw new Error(
      `${process.execPath} does not run from another folder. Build with the Node of nodejs.org: \`nvm install 24\`.`,
    );
  }
}

/** Speech, local embeddings and the stats dashboard: over 700 MB that no Gomi feature loads. */
const UNUSED_BY_OMP = [
  '@huggingface',
  '@img',
  '@oven',
  'bun',
  '.bin',
  'lucide-react',
  'onnxruntime-*',
  'sharp',
  'sherpa-onnx*',
];

/** Installs the pinned Oh My Pi and the Bun that runs it. */
export async function stageOmp(): Promise<void> {
  const output = path.dirname(dist.bun);
  const manifests = ['package.json', 'package-lock.json'];
  const inputs = [import.meta.filename, ...manifests.map((name) => `build/omp/${name}`)];
  await cachedStep({ title: 'Installing Oh My Pi and Bun', output, inputs }, async () => {
    for (const name of manifests) await cp(path.join(root, 'build/omp', name), path.join(output, name));
    await execa('npm', ['ci', '--ignore-scripts', '--loglevel=error'], { cwd: output });
    const modules = path.join(output, 'node_modules');
    // The shortest name is the plain build for this system, without a -musl or -baseline suffix.
    const builds = await Array.fromAsync(glob('@oven/*/bin/bun*', { cwd: modules }));
    const [bun] = builds.sort((a, b) => a.length - b.length);
    if (!bun) throw new Error(`Bun has no build for ${process.platform} ${process.arch}.`);
    await rename(path.join(modules, bun), dist.bun);
    for (const name of await Array.fromAsync(glob(UNUSED_BY_OMP, { cwd: modules }))) {
      await rm(path.join(modules, name), { recursive: true });
    }
  });
}
