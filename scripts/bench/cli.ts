// The command line with a warm engine, and what nobody tunes for: many tasks, loud agents and a long history.
//
// Commands are timed from spawn to exit. The loads use a shell line as the agent, so that Gomi's own cost is all there
// is; each is timed at one size and at ten times it, and the ratio should stay near ten or under. Past runs are copies of
// one real run's events. Memory is the engine's peak resident set.
import { readFileSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { connectEngine, type EngineClient } from '../../src/client/connect.ts';
import { openEventLog } from '../../src/engine/log/event-log.ts';
import { workspaceStateDir } from '../../src/platform/home.ts';
import { writeFiles } from '../../tests/support/files.ts';
import { isolatedEnv } from '../../tests/support/ide.ts';
import { dist } from '../repository.ts';
import { makeProject } from './big-project.ts';
import { medians, milliseconds, type Bench, type Row } from './measure.ts';

const ROUNDS = 15;
const EDIT = 'seq 200 > $GOMI_TASK_ID.txt';

export const bench: Bench = async () => {
  await using stack = new AsyncDisposableStack();
  const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'gomi-bench-')));
  stack.defer(() => rm(scratch, { recursive: true, force: true }));
  const dir = path.join(scratch, 'project');
  makeProject(dir, 1000);
  const { env, dispose } = isolatedEnv();
  stack.defer(dispose);
  const connect = (): Promise<EngineClient> => connectEngine({ install: dist, dir, env });
  const time = (file: string, ...args: string[]): Promise<number> =>
    milliseconds(() => execa(file, args, { cwd: dir, env, extendEnv: false, stdin: 'ignore' }));
  const gomi = (...args: string[]): Promise<number> => time(dist.launcher, ...args);
  const run = (count: number, agent: string): Promise<number> => {
    const tasks = Array.from({ length: count }, (_, id) => ({ id, role: 'backend', title: 'Work' }));
    writeFiles(scratch, { 'plan.json': JSON.stringify({ tasks }) });
    return gomi('run', 'Work', '--trust', '--yes', '--no-check', '--plan', '../plan.json', '--agent-command', agent);
  };
  const scaling = (work: string, value: number, name: string, tenth: number): Row => ({
    work,
    value,
    unit: 'ms',
    baseline: { name, value: tenth },
    atMost: 12,
  });

  let engine = await connect();
  stack.defer(() => engine.close());
  await run(4, EDIT);
  const [node = 0, ...commands] = await medians(ROUNDS, [
    () => time(dist.node, '-e', '0'),
    () => gomi('runs'),
    () => gomi('diff', '1'),
  ]);
  const rows = ['`gomi runs`', '`gomi diff`'].map((work, index): Row => ({
    work: `${work}, engine warm`,
    value: commands[index] ?? Number.NaN,
    unit: 'ms',
    baseline: { name: '`node -e 0`', value: node },
    atMost: 3,
  }));

  const shout = (megabytes: number): Promise<number> =>
    run(1, `yes 'a line of what an agent prints' | head -c ${megabytes}000000; ${EDIT}`);
  const loud = await shout(100);
  rows.push(scaling('a task that prints 1 GB', await shout(1000), '100 MB', loud));
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${engine.info.pid}/status`, 'utf8'))?.[1]) / 1024;
  rows.push({ work: "the engine's memory by then", value: peak, unit: 'MB' });
  const few = await run(25, EDIT);
  rows.push({ work: 'a run of 64 tasks', value: await run(64, EDIT), unit: 'ms' });
  rows.push(scaling('a run of 250 tasks', await run(250, EDIT), '25 tasks', few));

  const events = await engine.call('run.events', { runId: '1' });
  const withHistory = async (runs: number): Promise<number[]> => {
    process.kill(engine.info.pid);
    await engine.closed;
    let log;
    while (!(log = openEventLog(path.join(workspaceStateDir(env.GOMI_HOME, dir), 'events.db'))));
    for (let id = Object.keys(log.state().runs).length + 1; id <= runs; id++) {
      for (const event of [...events, { type: 'proposal.rejected' } as const]) log.append(String(id), event);
    }
    log.close();
    const start = await milliseconds(async () => (engine = await connect()));
    return [start, ...(await medians(5, [() => gomi('runs')])), await run(4, EDIT)];
  };
  const [usual, tenfold] = [await withHistory(1000), await withHistory(10_000)];
  for (const [index, work] of ["the engine's start", '`gomi runs`', 'a run of 4 tasks'].entries()) {
    rows.push(
      scaling(`${work} after 10,000 past runs`, tenfold[index] ?? Number.NaN, '1,000', usual[index] ?? Number.NaN),
    );
  }
  return rows;
};
