import { existsSync } from 'node:fs';
import { Option, type Command } from 'commander';
import type { EngineCall } from '../common/protocol/engine-api.ts';
import { messageOf } from '../common/text/errors.ts';
import { gomiHome, resolveWorkspace, workspaceStateDir } from '../platform/home.ts';
import { thisInstall, type Install } from '../platform/install.ts';
import { askLine, tell } from './terminal.ts';

/** From here on, an exit status means that a signal ended the program. */
const SIGNALLED = 128;

interface Options {
  dir?: string;
  cwd?: string;
  json?: boolean;
  trust?: boolean;
  acceptEdits?: boolean;
  hold?: boolean;
}

/** `gomi omp [ARGS]`. */
export function addOmpCommand(program: Command): void {
  program
    .command('omp')
    .description('run the bundled Oh My Pi with the IDE plugin; other arguments go to it')
    .argument('[args...]', "OMP's own arguments; `gomi omp -- --help` lists them")
    .option('--dir <dir>', 'the project (default: the current folder)')
    .option('--cwd <dir>', "the same, under OMP's name for it")
    .option('--json', 'print JSON')
    .option('--trust', "load the project's own OMP configuration and extensions, this once")
    .option('--accept-edits', 'write edits in the project without review')
    // For the IDE, which closes a terminal as soon as its program ends, error message and all.
    .addOption(new Option('--hold').hideHelp())
    .allowUnknownOption()
    .action(async (args: string[], _: Options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      if (!options.hold) return void (process.exitCode = await run(args, options));
      const status = await run(args, options).catch((error: unknown) => (tell(messageOf(error)), 1));
      if (status > 0 && status < SIGNALLED) await askLine('OMP has ended. Press Enter to close this terminal.');
    });
}

async function run(args: string[], options: Options): Promise<number> {
  const install = thisInstall();
  const workspace = resolveWorkspace(options.dir ?? options.cwd ?? '.');
  const { runOmp } = await import('../bridge/launch-omp.ts');
  const json = args.includes('-p') || args.includes('--print') ? '--mode=json' : '--json';
  const callEngine = engineOf(install, workspace);
  return runOmp(install, {
    workspace,
    trusted: options.trust ?? (await isTrusted(workspace, callEngine)),
    acceptEdits: options.acceptEdits ?? false,
    args: options.json ? [...args, json] : args,
    env: process.env,
    callEngine,
  });
}

/** Connects for each call, so that an open terminal does not keep an idle engine running. */
function engineOf(install: Install, dir: string): EngineCall {
  return async (method, params) => {
    const { connectEngine } = await import('../client/connect.ts');
    const engine = await connectEngine({ install, dir });
    return engine.call(method, params).finally(() => engine.close());
  };
}

async function isTrusted(workspace: string, callEngine: EngineCall): Promise<boolean> {
  const { defaultLockDir, findIdes, holds } = await import('../bridge/protocol/lock-files.ts');
  // Gomi's bridge runs only in a trusted window.
  if (findIdes(defaultLockDir()).some((ide) => ide.trusted && holds(ide, workspace))) return true;
  if (!existsSync(workspaceStateDir(gomiHome(), workspace))) return false;
  return (await callEngine('subscribe', {}))?.settings.trusted ?? false;
}
