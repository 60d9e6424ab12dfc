import { cp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'esbuild';
import product from '../../package.json' with { type: 'json' };
import { recordPackages } from '../release/bundled-packages.ts';
import { dist, root } from '../repository.ts';

/** Bundles the OMP plugin into a folder that needs nothing else, and that `omp plugin install` takes. */
export async function bundleOmpPlugin(): Promise<void> {
  const source = path.join(root, 'src/bridge/omp-plugin');
  await rm(dist.ompPlugin, { recursive: true, force: true });
  await build({
    entryPoints: ['index.ts', 'preload.ts'].map((name) => path.join(source, name)),
    outdir: dist.ompPlugin,
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    plugins: [recordPackages('omp-plugin')],
    logLevel: 'warning',
  });
  await cp(path.join(source, 'settings.yml'), path.join(dist.ompPlugin, 'settings.yml'));
  await writeFile(path.join(dist.ompPlugin, 'bunfig.toml'), '');
  const manifest = {
    name: 'gomi-omp-plugin',
    description: "Gives OMP the editor's context, and has its edits and commands reviewed.",
    version: product.version,
    license: product.license,
    type: 'module',
    omp: { extensions: ['./index.js'] },
  };
  await writeFile(path.join(dist.ompPlugin, 'package.json'), JSON.stringify(manifest, null, 2));
}
