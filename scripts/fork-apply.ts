import { Command, Option } from 'commander';
import { build } from './build/steps.ts';
import { applyToFork, type ApplyOptions } from './fork/apply.ts';
import { forkAt } from './fork/fork-at.ts';
import { exitWithMessage } from './repository.ts';

await new Command('npm run fork:apply --')
  .description('Clones Code - OSS at the pinned tag, or reuses a checkout of it, and applies the overlay.')
  .argument('<DIR>', 'the checkout')
  .option('--dry-run', 'list what would change, and change nothing there')
  .addOption(new Option('--check', 'fail unless the checkout has exactly the overlay').conflicts('dryRun'))
  .action(async (dir: string, options: ApplyOptions) => {
    await build();
    await applyToFork(await forkAt(dir), options, console.log);
  })
  .parseAsync()
  .catch(exitWithMessage);
