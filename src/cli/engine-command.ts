import { type Command, type CommandOptions, InvalidArgumentError } from 'commander';
import type { EngineClient } from '../client/connect.ts';
import { thisInstall } from '../platform/install.ts';
import { isInteractive } from './terminal.ts';

export interface CommonOptions {
  dir: string;
  json?: boolean;
}

/** A subcommand with the options that every command takes. */
export function subcommand(program: Command, usage: string, description: string, options?: CommandOptions): Command {
  return program
    .command(usage, options)
    .description(description)
    .option('--dir <DIR>', "the project's folder", '.')
    .option('--json', 'print the result as JSON');
}

/** Reads an option's value as a count. */
export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

/** Gathers the values of an option that may be repeated. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export async function withEngine(options: CommonOptions, work: (engine: EngineClient) => Promise<void>): Promise<void> {
  const { connectEngine } = await import('../client/connect.ts');
  const engine = await connectEngine({ install: thisInstall(), dir: options.dir, unattended: !isInteractive() });
  try {
    await work(engine);
  } finally {
    engine.close();
  }
}
