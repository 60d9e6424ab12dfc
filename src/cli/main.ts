import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addIdeCommands } from './ide-commands.ts';

const program = new Command('gomi').version(manifest.version);
addIdeCommands(program);
await program.parseAsync();
