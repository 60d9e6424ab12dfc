import path from 'node:path';
import { execa } from 'execa';
import { gomiHome } from '../src/platform/home.ts';
import { requirePrograms } from '../src/platform/programs.ts';
import { resolveTarget, sampleCopy } from '../src/workbench/target.ts';
import { build } from './build/steps.ts';
import { dist, exitWithMessage, usersEnvironment } from './repository.ts';

try {
  const [given] = process.argv.slice(2);
  const target = given && path.resolve(process.env.INIT_CWD ?? '.', given);
  // A mistyped path should not cost a build.
  if (target) resolveTarget(target);
  requirePrograms(['git']);
  await build();
  const opened = target || (await sampleCopy(dist, gomiHome()));
  console.error(`Opening ${opened} in Gomi IDE…`);
  const options = { env: usersEnvironment(), extendEnv: false, stdio: 'inherit', reject: false } as const;
  process.exitCode = (await execa(dist.launcher, ['open', opened], options)).exitCode ?? 1;
} catch (error) {
  exitWithMessage(error);
}
