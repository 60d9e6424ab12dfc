import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { gomiHome, resolveWorkspace, workspaceStateDir } from '../platform/home.ts';
import { thisInstall, type Install } from '../platform/install.ts';

interface Options {
  dir?: string;
  cwd?: string;
  json?: boolean;
  trust?: boolean;
  acceptEdits?: boolean;
}

/** `gomi omp [ARGS]`. */
export function addOmpCommand(program: Command): void {
  program
    .command('omp')
    .description('run the bundled Oh My Pi with the IDE plugin; other arguments go to it')
    .argument('[args...]', "OMP's own arguments; `gomi omp help` lists them")
    .option('--dir <dir>', 'the project (default: the current folder)')
    .option('--cwd <dir>', "the same, under OMP's name for it")
    .option('--json', 'print JSON')
    .option('--trust', "load the project's own OMP configuration and extensions, this once")
    .option('--accept-edits', 'write edits in the project without review')
    .allowUnknownOption()
    .action(async (given: string[], _: Options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const install = thisInstall();
      const workspace = resolveWorkspace(options.dir ?? options.cwd ?? '.');
      const { ompCommand } = await import('../bridge/launch-omp.ts');
      const json = given.includes('-p') || given.includes('--print') ? '--mode=json' : '--json';
      const { args, cwd, env } = ompCommand(install, {
        workspace,
        trusted: options.trust ?? (await isTrusted(install, workspace)),
        acceptEdits: options.acceptEdits ?? false,
        args: options.json ? [...given, json] : given,
        env: process.env,
      });
      process.chdir(cwd);
      // OMP takes this process's place, with its terminal and its signals. Windows cannot do that.
      if (process.platform !== 'win32') process.execve?.(install.bun, [install.bun, ...args], env);
      process.exitCode = spawnSync(install.bun, args, { env, stdio: 'inherit' }).status ?? 1;
    });
}

async function isTrusted(install: Install, workspace: string): Promise<boolean> {
  const { defaultLockDir, findIdes, holds } = await import('../bridge/protocol/lock-files.ts');
  // Gomi's bridge runs only in a trusted window.
  if (findIdes(defaultLockDir()).some((ide) => ide.trusted && holds(ide, workspace))) return true;
  if (!existsSync(workspaceStateDir(gomiHome(), workspace))) return false;
  const { connectEngine } = await import('../client/connect.ts');
  const engine = await connectEngine({ install, dir: workspace });
  try {
    return (await engine.call('subscribe', {}))?.settings.trusted ?? false;
  } finally {
    engine.close();
  }
}
