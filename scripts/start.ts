import path from 'node:path';
import { messageOf } from '../src/common/errors.ts';
import { gomiHome } from '../src/platform/home.ts';
import { requirePrograms } from '../src/platform/programs.ts';
import { resolveTarget, sampleCopy } from '../src/workbench/target.ts';
import { build } from './build/steps.ts';
import { cacheDir, dist, runTool } from './repository.ts';

try {
  const [dir] = process.argv.slice(2);
  const target = dir && path.resolve(process.env.INIT_CWD ?? '.', dir);
  // A mistyped path should not cost a build.
  if (target) resolveTarget(target);
  requirePrograms(['git']);
  await build();
  // The IDE's terminals and agents should get the user's tools, not the ones that npm and this repository build with.
  for (const name of Object.keys(process.env)) if (/^(npm_|INIT_CWD$)/.test(name)) delete process.env[name];
  const isBuildTool = (entry: string): boolean =>
    entry.endsWith(path.join('node_modules', '.bin')) || entry.endsWith('node-gyp-bin') || entry.startsWith(cacheDir);
  const entries = process.env.PATH?.split(path.delimiter) ?? [];
  process.env.PATH = entries.filter((entry) => !isBuildTool(entry)).join(path.delimiter);
  await runTool(dist.launcher, ['open', target || (await sampleCopy(dist, gomiHome()))]);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
