import { InvalidArgumentError, type Command } from 'commander';
import { thisInstall } from '../platform/install.ts';

interface Options {
  dir?: string;
  json?: boolean;
  port?: number;
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

// Code - OSS redirects the console once it is loaded.
const print = (line: string): void => void process.stdout.write(`${line}\n`);

/** `gomi [DIR]` and `gomi serve`. */
export function addIdeCommands(program: Command): void {
  const withFolder = (command: Command): Command =>
    command
      .argument('[dir]', 'the folder to open')
      .option('--dir <dir>', 'the same (default: the current folder)')
      .option('--json', 'print JSON');

  withFolder(program.command('open', { isDefault: true }))
    .description('open the IDE; with no display, print its URL (the default command)')
    .action(async (dir: string | undefined, _: Options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const { openIde } = await import('../workbench/launch.ts');
      const result = await openIde(thisInstall(), dir ?? options.dir ?? '.');
      if (options.json) print(JSON.stringify(result));
      else if (!result.opened) {
        process.stderr.write(`Gomi IDE is running (process ${result.pid}). Open this address in a browser:\n`);
        print(result.url);
      }
    });

  withFolder(program.command('serve'))
    .description('print the URL of the IDE and serve it until stopped')
    .option('--port <n>', 'the port; 0 picks a free one', parsePort)
    .action(async (dir: string | undefined, _: Options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const { serveIde } = await import('../workbench/launch.ts');
      const result = await serveIde(thisInstall(), dir ?? options.dir ?? '.', options.port);
      print(options.json ? JSON.stringify(result) : result.url);
    });
}
