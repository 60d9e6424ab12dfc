import path from 'node:path';
import { build } from 'esbuild';
import { dist, root } from '../repository.ts';

/** Bundles the script that the overlay adds to the workbench's page. */
export async function bundleWindowPage(): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: ['src/workbench/page/main.ts'],
    outfile: path.join(dist.codeOss, 'out/vs/code/browser/workbench/gomi.js'),
    bundle: true,
    logLevel: 'warning',
  });
}
