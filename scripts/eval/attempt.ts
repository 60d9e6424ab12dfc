import { cp, mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../../src/common/text/errors.ts';
import { runCommand } from '../../src/engine/checks/run-command.ts';
import { detectConfinement, openSandbox } from '../../src/engine/sandbox/open-sandbox.ts';
import type { Sandbox } from '../../src/engine/sandbox/sandbox.ts';
import { gomiHome } from '../../src/platform/home.ts';
import { git } from '../../tests/support/files.ts';
import { dist } from '../repository.ts';
import type { Case } from './cases.ts';

const JUDGE_MS = 10 * 60_000;

const env: Record<string, string> = Object.fromEntries(
  Object.entries(process.env).filter((entry): entry is [string, string] => entry[1] !== undefined),
);

/** Carries a request out in `dir`, and gives the tokens that it took where they are known. */
export type Contender = (dir: string, request: string) => Promise<{ tokens?: number; error?: string }>;

export interface Attempt {
  passed: boolean;
  seconds: number;
  tokens?: number;
  error?: string;
}

/** Whatever a model writes or runs here is confined, as it is in the product. Only `dir` can change. */
export async function inSandbox<T>(dir: string, hosts: string[], work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const { confinement, detail } = await detectConfinement(env);
  if (confinement === 'none') throw new Error(`The eval runs what a model writes, so it needs a sandbox. ${detail}`);
  const sandbox = await openSandbox({
    install: dist,
    confinement,
    env,
    workspace: dir,
    copy: dir,
    home: gomiHome(env),
    scratch: await mkdtemp(`${dir}-sandbox-`),
    readOnly: false,
    ignoredFolders: [],
    providerHosts: hosts,
    allowHost: async () => false,
  });
  return work(sandbox).finally(() => sandbox.close());
}

/** Gives a contender a fresh copy of the project, and only afterwards adds the hidden tests and runs them. */
export async function attempt(one: Case, contender: Contender): Promise<Attempt> {
  const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'gomi-eval-')));
  const dir = path.join(scratch, path.basename(one.project));
  try {
    await cp(one.project, dir, { recursive: true });
    git(dir, 'init', '--initial-branch=main');
    git(dir, 'add', '--all');
    git(dir, 'commit', '--allow-empty', '--message=Start');
    const started = performance.now();
    const outcome = await contender(dir, one.request).catch((error: unknown) => ({ error: messageOf(error) }));
    const seconds = (performance.now() - started) / 1000;
    for (const name of one.hidden) {
      // Not through a link that the contender has left under that name.
      await rm(path.join(dir, name), { recursive: true, force: true });
      await cp(path.join(one.dir, name), path.join(dir, name), { recursive: true });
    }
    const judge = (sandbox: Sandbox): Promise<boolean> =>
      runCommand(sandbox, one.judge, AbortSignal.timeout(JUDGE_MS)).then(
        ({ ending }) => ending === 0,
        () => false,
      );
    return { ...outcome, seconds, passed: await inSandbox(dir, [], judge) };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
