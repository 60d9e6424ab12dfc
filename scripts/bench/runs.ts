// A whole run, beside the same work done with git worktrees and stock OMP, on a project of 7,000 files.
//
// Eight tasks, four at a time. A fake model answers at once; each task reads one file and writes it anew. Gomi's time is
// that of `gomi run`, with the CEO's plan and report, which the baseline goes without. Warm: the engine has just finished
// such a run. Cold: GOMI_HOME is empty. In the third row each task also runs a shell command, which writes to no cache or
// dependency; in the fourth it writes to npm's cache, as an install would. The baseline is `git worktree add`, `omp -p`, commit, merge and `worktree remove` for each task, with
// OMP's provider discovery off, which makes it faster than it is by default.
//
// First request: from accepting a plan that has been on show for five seconds, or from starting `omp -p`.
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import PQueue from 'p-queue';
import { connectEngine } from '../../src/client/connect.ts';
import { startFakeModel, type ModelRequest, type Reply } from '../../tests/support/fake-model.ts';
import { git, writeFiles } from '../../tests/support/files.ts';
import { isolatedEnv } from '../../tests/support/ide.ts';
import { writeOfflineOmpSettings } from '../../tests/support/offline-omp.ts';
import { dist } from '../repository.ts';
import { makeProject, sourcePath } from './big-project.ts';
import { medians, milliseconds, type Bench, type Row } from './measure.ts';

const ROUNDS = 3;
const TASKS = Array.from({ length: 8 }, (_, index) => ({
  id: `t${index}`,
  role: 'backend',
  title: 'Rewrite',
  prompt: `REWRITE ${sourcePath(index)}`,
}));
const WITH_SHELL = 'Run a command too.';
const WITH_CACHE = 'Write to the cache too.';
const CACHE = '.npm/_cacache/stamp';

function respond({ prompt, toolResults }: ModelRequest): Reply {
  if (prompt.includes('Plan the work for these roles')) return { text: JSON.stringify({ tasks: TASKS }) };
  const file = /REWRITE (\S+)/.exec(prompt)?.[1];
  const steps = [
    { tool: 'read', args: { path: file } },
    { tool: 'write', args: { path: file, content: `export const read = ${toolResults[0]?.length};\n` } },
    ...(prompt.includes(WITH_SHELL) ? [{ tool: 'bash', args: { command: `wc -l ${file}` } }] : []),
    ...(prompt.includes(WITH_CACHE) ? [{ tool: 'bash', args: { command: `date >> ~/${CACHE}` } }] : []),
  ];
  return (file && steps[toolResults.length]) || { text: 'Done.' };
}

export const bench: Bench = async () => {
  await using stack = new AsyncDisposableStack();
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'gomi-bench-'));
  stack.defer(() => rm(scratch, { recursive: true, force: true }));
  const [dir, stockDir] = [path.join(scratch, 'project'), path.join(scratch, 'stock')];
  makeProject(dir, 7000);
  git(scratch, 'clone', '--quiet', dir, stockDir);
  let asked = Promise.withResolvers<void>();
  const model = await startFakeModel((request) => (asked.resolve(), respond(request)));
  stack.defer(() => model.close());
  const untilAsked = (start: () => unknown): Promise<number> => {
    asked = Promise.withResolvers();
    return milliseconds(() => (start(), asked.promise));
  };

  const home = path.join(scratch, 'home');
  const stockEnv = { PATH: process.env.PATH, ...writeOfflineOmpSettings(home) };
  const provider = { api: 'openai-completions', baseUrl: model.url, auth: 'none', models: [{ id: 'fake' }] };
  writeFiles(home, { '.omp/agent/models.yml': JSON.stringify({ providers: { bench: provider } }) });
  const omp = (cwd: string, prompt: string): Promise<unknown> =>
    execa(dist.bun, ['--no-install', dist.omp, '-p', '--model', 'bench/fake', '--approval-mode', 'yolo', prompt], {
      cwd,
      env: stockEnv,
      extendEnv: false,
      stdin: 'ignore',
    });
  const stockRun = async (extra: string): Promise<number> => {
    const time = await milliseconds(() => withWorktrees(stockDir, (cwd, prompt) => omp(cwd, `${prompt} ${extra}`)));
    expectEight(git(stockDir, 'diff', '--name-only', 'origin/main').trim().split('\n'));
    git(stockDir, 'reset', '--hard', '--quiet', 'origin/main');
    return time;
  };

  const gomiRun = (env: NodeJS.ProcessEnv, extra = ''): Promise<number> =>
    milliseconds(async () => {
      const args = ['run', `Rewrite eight files. ${extra}`, '--trust', '--yes', '--no-check', '--json'];
      const { stdout } = await execa(dist.launcher, args, { cwd: dir, env, extendEnv: false });
      expectEight((JSON.parse(stdout) as { files: unknown[] }).files);
    });
  const cold = async (): Promise<number> => {
    const fresh = isolatedEnv(model.env);
    return gomiRun(fresh.env).finally(() => fresh.dispose());
  };
  const { env, dispose } = isolatedEnv(model.env);
  stack.defer(dispose);
  const engine = await connectEngine({ install: dist, dir, env });
  stack.defer(() => engine.close());
  const firstRequest = async (): Promise<number> => {
    const plan = JSON.stringify({ tasks: TASKS });
    const { runId } = await engine.call('run.start', {
      request: 'Rewrite',
      origin: 'cli',
      trust: true,
      plan,
      options: { check: null },
    });
    await sleep(5000);
    const time = await untilAsked(() => engine.call('plan.accept', { runId }));
    while ((await engine.call('run.get', { runId })).run.status === 'working') await sleep(100);
    return time;
  };
  const stockFirstRequest = async (): Promise<number> => {
    let ended: Promise<unknown> | undefined;
    return untilAsked(() => (ended = omp(stockDir, 'Hello'))).finally(() => ended);
  };

  await Promise.all([gomiRun(env), omp(stockDir, 'Hello')]);
  const [warm, stock, fromCold, first, stockFirst] = await medians(ROUNDS, [
    () => gomiRun(env),
    () => stockRun(''),
    cold,
    firstRequest,
    stockFirstRequest,
  ]);
  const [shell, stockShell] = await medians(ROUNDS, [() => gomiRun(env, WITH_SHELL), () => stockRun(WITH_SHELL)]);
  for (const folder of [home, env.HOME]) writeFiles(folder, { [CACHE]: '' });
  // Desks that were started before there was a cache do not have it. Another environment gets new ones.
  const cacheEnv = { ...env, LANG: 'C' };
  await gomiRun(cacheEnv);
  const [cache, stockCache] = await medians(ROUNDS, [() => gomiRun(cacheEnv, WITH_CACHE), () => stockRun(WITH_CACHE)]);
  const row = (work: string, value = Number.NaN, name: string, other = Number.NaN, atMost?: number): Row => ({
    work,
    value,
    unit: 'ms',
    baseline: { name, value: other },
    atMost,
  });
  const worktrees = 'worktrees and `omp -p`';
  return [
    row('eight tasks, request to proposal, engine warm', warm, worktrees, stock, 0.33),
    row('the same from cold', fromCold, worktrees, stock, 1),
    row('the same, warm, with a shell command in each task', shell, worktrees, stockShell, 0.33),
    row('the same, with a command that writes to a cache', cache, worktrees, stockCache),
    row('plan accepted to the first model request', first, "stock OMP's start", stockFirst, 0.2),
  ];
};

function expectEight(files: readonly unknown[]): void {
  if (files.length !== TASKS.length) throw new Error(`The run changed ${files.length} files, not ${TASKS.length}.`);
}

async function withWorktrees(dir: string, agent: (cwd: string, prompt: string) => Promise<unknown>): Promise<void> {
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0'];
  const run = (cwd: string, ...args: string[]): Promise<{ stdout: string }> =>
    execa('git', [...identity, ...args], { cwd });
  const merges = new PQueue({ concurrency: 1 });
  await new PQueue({ concurrency: 4 }).addAll(
    TASKS.map(({ id, prompt }) => async () => {
      const tree = `${dir}-${id}`;
      await run(dir, 'worktree', 'add', '--detach', tree, 'origin/main');
      await agent(tree, prompt);
      await run(tree, 'commit', '--all', `--message=${id}`);
      const { stdout: commit } = await run(tree, 'rev-parse', 'HEAD');
      await merges.add(() => run(dir, 'merge', '--no-edit', commit));
      await run(dir, 'worktree', 'remove', tree);
    }),
  );
}
