import { existsSync } from 'node:fs';
import { cp, rename } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../src/common/errors.ts';
import { gomiHome, resolveWorkspace } from '../src/platform/home.ts';
import { requirePrograms } from '../src/platform/programs.ts';
import { build } from './build/steps.ts';
import { cacheDir, dist, runTool } from './repository.ts';

/** The user's own copy of the sample, kept between launches with whatever they did to it. */
async function sampleCopy(): Promise<string> {
  const copy = path.join(gomiHome(), 'sample');
  if (existsSync(copy)) return copy;
  await cp(path.join(dist.resources, 'sample'), `${copy}.partial`, { recursive: true });
  await rename(`${copy}.partial`, copy);
  return copy;
}

try {
  const [dir] = process.argv.slice(2);
  const folder = dir && resolveWorkspace(path.resolve(process.env.INIT_CWD ?? '.', dir));
  requirePrograms(['git']);
  await build();
  // The IDE's terminals and agents should get the user's tools, not the ones that npm and this repository build with.
  for (const name of Object.keys(process.env)) if (/^(npm_|INIT_CWD$)/.test(name)) delete process.env[name];
  const isBuildTool = (entry: string): boolean =>
    entry.endsWith(path.join('node_modules', '.bin')) || entry.endsWith('node-gyp-bin') || entry.startsWith(cacheDir);
  const entries = process.env.PATH?.split(path.delimiter) ?? [];
  process.env.PATH = entries.filter((entry) => !isBuildTool(entry)).join(path.delimiter);
  await runTool(dist.launcher, ['open', folder || (await sampleCopy())]);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
