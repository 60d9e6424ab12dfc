import { cp, glob, rm } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'esbuild';
import { PROGRAMS } from '../../src/platform/install.ts';
import { recordPackages } from '../release/bundled-packages.ts';
import { dist, root } from '../repository.ts';
import { leanLibraries } from './lean-libraries.ts';

/** Bundles each of Gomi's programs into `lib/`, and copies the launcher and the resources beside them. */
export async function bundlePrograms(): Promise<void> {
  const outdir = path.join(dist.root, 'lib');
  await rm(outdir, { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: PROGRAMS,
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    // Some libraries' CommonJS builds load their parts in ways that cannot be bundled.
    mainFields: ['module', 'main'],
    // Bundled CommonJS libraries call require() for Node's own modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
    plugins: [leanLibraries, recordPackages('lib')],
    logLevel: 'warning',
  });
  // The system keyring and extended attributes are reached through native modules, which cannot be bundled.
  for await (const folder of glob('node_modules/@napi-rs/{keyring,xattr}*', { cwd: root }))
    await cp(path.join(root, folder), path.join(outdir, folder), { recursive: true });
  await rm(dist.resources, { recursive: true, force: true });
  await cp(path.join(root, 'resources'), dist.resources, { recursive: true });
  // Windows needs both: Git Bash runs the shell script.
  await cp(path.join(root, 'build/gomi.sh'), path.join(dist.root, 'bin/gomi'));
  if (process.platform === 'win32') await cp(path.join(root, 'build/gomi.cmd'), dist.launcher);
}
