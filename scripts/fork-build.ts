import { Command, Option } from 'commander';
import product from '../package.json' with { type: 'json' };
import { build } from './build/steps.ts';
import { applyToFork } from './fork/apply.ts';
import { forkAt } from './fork/fork-at.ts';
import { windowsBuildSteps, type WindowsBuild } from './fork/windows-build.ts';
import { releaseDir } from './release/stamp.ts';
import { exitWithMessage } from './repository.ts';

type Options = Pick<WindowsBuild, 'platform' | 'minified' | 'setup'> & { dryRun?: boolean };

await new Command('npm run fork:build --')
  .description("Applies the overlay to a checkout of Code - OSS, and builds upstream's Windows app and installer.")
  .argument('<DIR>', 'the checkout; the app is built in a folder beside it')
  .addOption(new Option('--platform <NAME>').choices(['win32-x64', 'win32-arm64']).default('win32-x64'))
  .option('--minified', 'minify the app, as for a release')
  .addOption(new Option('--setup <KIND>', 'the installer').choices(['user', 'system', 'none']).default('user'))
  .option('--dry-run', 'list the steps, on any system, and run none')
  .action(async (dir: string, { dryRun, ...options }: Options) => {
    const fork = await forkAt(dir);
    const host = `${process.platform}-${process.arch}`;
    if (!dryRun && host !== options.platform) {
      throw new Error(
        `Build for ${options.platform} on such a machine: Node, Bun and OMP come from this one, ${host}.`,
      );
    }
    const overlay = {
      title: `Apply the overlay to ${fork.dir}`,
      run: () => build().then(() => applyToFork(fork, {}, console.log)),
    };
    const steps = windowsBuildSteps(fork, { ...options, version: product.version, output: releaseDir });
    for (const step of [overlay, ...steps]) {
      console.log(step.title);
      if (!dryRun) await step.run();
    }
  })
  .parseAsync()
  .catch(exitWithMessage);
