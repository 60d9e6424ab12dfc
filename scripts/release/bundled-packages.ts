// A bundle no longer shows which libraries went into it, so each bundler writes that down for the notices.
import { mkdir, readFile, readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type * as esbuild from 'esbuild';
import type * as vite from 'vite';
import { z } from 'zod';
import { root } from '../repository.ts';

const recordsDir = path.join(root, 'dist', 'bundled');

/** The folder of the innermost package that holds a file. A bundler's own modules, marked by a zero byte, have none. */
export const packageDirOf = (file: string): string | undefined =>
  /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file.replaceAll('\\', '/'))?.[0];

async function record(bundle: string, files: readonly string[]): Promise<void> {
  const dirs = files.flatMap((file) => packageDirOf(file) ?? []);
  const unique = new Set(dirs.map((dir) => path.relative(root, path.resolve(root, dir))));
  await mkdir(recordsDir, { recursive: true });
  await writeFile(path.join(recordsDir, bundle), JSON.stringify([...unique]));
}

/** For esbuild. `bundle` names the output in the notices. */
export const recordPackages = (bundle: string): esbuild.Plugin => ({
  name: 'record-packages',
  setup(build) {
    build.initialOptions.metafile = true;
    const cwd = build.initialOptions.absWorkingDir ?? process.cwd();
    build.onEnd(async ({ metafile }) => {
      const inputs = Object.values(metafile?.outputs ?? {}).flatMap((output) => Object.keys(output.inputs));
      await record(
        bundle,
        inputs.map((file) => path.resolve(cwd, file)),
      );
    });
  },
});

export function recordVitePackages(bundle: string): vite.Plugin {
  let base = root;
  return {
    name: 'record-packages',
    configResolved: (config) => void (base = config.root),
    generateBundle(_, outputs) {
      const files = Object.values(outputs).flatMap((output) =>
        output.type === 'chunk' ? output.moduleIds : output.originalFileNames.map((file) => path.resolve(base, file)),
      );
      return record(bundle, files);
    },
  };
}

/** The folder of each package in each bundle that has been built. */
export async function bundledPackages(): Promise<{ bundle: string; dir: string }[]> {
  const found = [];
  for (const bundle of await readdir(recordsDir)) {
    const dirs = z.array(z.string()).parse(JSON.parse(await readFile(path.join(recordsDir, bundle), 'utf8')));
    found.push(...dirs.map((dir) => ({ bundle, dir: path.join(root, dir) })));
  }
  return found;
}
