import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { messageOf } from '../common/text/errors.ts';
import { excerpt } from '../common/text/wording.ts';
import { isGomiLink } from '../platform/gomi-link.ts';
import { gomiHome } from '../platform/home.ts';
import { thisInstall } from '../platform/install.ts';
import type { Target } from '../workbench/target.ts';
import type { Launched } from '../workbench/windows.ts';
import { say, sayJson, tell } from './terminal.ts';

interface Options {
  dir?: string;
  json?: boolean;
  port?: number;
  last?: boolean;
  window: boolean;
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

async function open(given: string | undefined, { dir, json, last, window }: Options): Promise<void> {
  const argument = given ?? dir ?? (last ? undefined : '.');
  const [{ resolveTarget }, { launchInServer }] = await Promise.all([
    import('../workbench/target.ts'),
    import('../workbench/shared-server.ts'),
  ]);
  const launch = (target: Target): Promise<Launched> =>
    launchInServer(thisInstall(), gomiHome(), { target, env: process.env, window });
  let target: Target;
  try {
    target = argument === undefined ? {} : resolveTarget(argument);
  } catch (error) {
    // Started from the launcher entry or by a link, so nobody would see the message.
    if (last && window && !process.stderr.isTTY && (process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY))
      await launch({ problem: excerpt(messageOf(error), 500) });
    throw error;
  }
  if (window && process.env.GOMI_DESKTOP_APP) {
    await handToDesktop(process.env.GOMI_DESKTOP_APP, argument);
    return json ? sayJson({ opened: true }) : undefined;
  }
  const result = await launch(target);
  if (json) return sayJson(result);
  if (result.opened) return;
  const state = result.reused ? 'It is open in one of your windows. For another' : 'To open it';
  tell(`Gomi IDE is running (process ${result.pid}). ${state}, use this address in a browser:`);
  say(result.url);
}

/** In a terminal of the desktop app, windows are the app's to open. */
async function handToDesktop(app: string, argument: string | undefined): Promise<void> {
  const args = argument === undefined ? [] : [isGomiLink(argument) ? argument : path.resolve(argument)];
  const child = spawn(app, args, { detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
}

/** `gomi [TARGET]` and `gomi serve`. */
export function addIdeCommands(program: Command): void {
  const withFolder = (command: Command): Command =>
    command.option('--dir <DIR>', 'the folder to open (default: the current one)').option('--json', 'print JSON');

  withFolder(program.command('open', { isDefault: true }))
    .description('open the IDE; with no display, print its URL (the default command)')
    .argument('[TARGET]', 'a folder, FILE[:LINE[:COLUMN]], a .code-workspace file or a gomi:// link')
    .option('--last', 'with no TARGET, open the folder that was used last, or the sample')
    .option('--no-window', 'start no browser; the server stops when the last window on the URL closes')
    .action(open);

  withFolder(program.command('serve'))
    .description('print the URL of the IDE and serve it until stopped')
    .argument('[DIR]', 'the folder to open')
    .option('--port <N>', 'the port; 0 picks a free one', parsePort)
    .action(async (dir: string | undefined, options: Options) => {
      const { serveIde } = await import('../workbench/serve.ts');
      const result = await serveIde(thisInstall(), dir ?? options.dir ?? '.', options.port);
      if (options.json) sayJson(result);
      else say(result.url);
    });
}
