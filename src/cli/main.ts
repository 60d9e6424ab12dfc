import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../common/text/errors.ts';
import { addConfigCommand } from './config-command.ts';
import { addDoctorCommand } from './doctor-command.ts';
import { addIdeCommands } from './ide-commands.ts';
import { addMemoryCommands } from './memory-commands.ts';
import { addOmpCommand } from './omp-command.ts';
import { addReviewCommands } from './review-commands.ts';
import { addRunCommand } from './run-command.ts';
import { sayJson, tell } from './terminal.ts';

const WRONG_USAGE = 2;

const program = new Command('gomi').version(manifest.version).exitOverride();
addIdeCommands(program);
addOmpCommand(program);
addRunCommand(program);
addReviewCommands(program);
addMemoryCommands(program);
addConfigCommand(program);
addDoctorCommand(program);
// So that `gomi omp --version` is OMP's. Set last, because a subcommand would inherit it and lose its parent's options.
program.enablePositionalOptions();

// As in `gomi diff 1 | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

let wantsJson = false;
program.hook('preAction', (_, command) => void (wantsJson = command.optsWithGlobals().json === true));
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : WRONG_USAGE);
  tell(`gomi: ${messageOf(error)}`);
  if (wantsJson) sayJson({ error: messageOf(error) });
  process.exitCode = 1;
}
