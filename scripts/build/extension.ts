import { cp, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'esbuild';
import product from '../../package.json' with { type: 'json' };
import manifest from '../../src/extension/manifest.json' with { type: 'json' };
import { recordPackages } from '../release/bundled-packages.ts';
import { dist, root } from '../repository.ts';
import { COMMON_JS } from './common-js.ts';
import { leanLibraries } from './lean-libraries.ts';

/** Bundles the built-in contribution. Its `webview` folder belongs to another step, and is left alone. */
export async function bundleExtension(): Promise<void> {
  await build({
    ...COMMON_JS,
    entryPoints: ['src/extension/main.ts'],
    outfile: path.join(dist.extension, manifest.main),
    external: ['vscode'],
    plugins: [leanLibraries, recordPackages('extension')],
  });
  await writeFile(path.join(dist.extension, 'package.json'), JSON.stringify({ ...manifest, version: product.version }));
  await cp(path.join(root, 'resources/branding'), path.join(dist.extension, 'branding'), { recursive: true });
  // Code - OSS caches the manifests of built-in extensions until their parent folder's time changes.
  await utimes(path.dirname(dist.extension), new Date(), new Date());
}
