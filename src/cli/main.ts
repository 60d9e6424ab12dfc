import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addIdeCommands } from './ide-commands.ts';
import { addOmpCommand } from './omp-command.ts';

const program = new Command('gomi').version(manifest.version);
addIdeCommands(program);
addOmpCommand(program);
await program.parseAsync();
