import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { connectEngine } from '../../src/client/connect.ts';
import type { Editor } from '../../src/common/protocol/engine-api.ts';
import type { Run } from '../../src/common/run/state.ts';
import { tempDir } from './files.ts';
import { isolatedEnv } from './ide.ts';

export const task = (id: string, role = 'backend', ...dependsOn: string[]) => ({
  id,
  role,
  title: `Task ${id}`,
  dependsOn,
});

/** A shell line that does something else for each task id, and nothing for the rest. */
export const byTask = (lines: Record<string, string>) =>
  `case $GOMI_TASK_ID in ${Object.entries(lines)
    .map(([id, line]) => `${id}) ${line};;`)
    .join(' ')} esac`;

/** The built CLI and engine on a folder, with a home of their own. Everything ends with the test. */
export function withGomi(dir: string, extraEnv = {}) {
  const { env, processes, ...isolated } = isolatedEnv(extraEnv);
  onTestFinished(() => isolated.dispose());
  const cli = (...args: string[]) =>
    execa(dist.launcher, args, {
      cwd: dir,
      env,
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
      stripFinalNewline: false,
    });
  const json = async (...args: string[]) => {
    const { stdout, stderr, exitCode } = await cli(...args, '--json');
    return { ...JSON.parse(stdout), stderr, exitCode };
  };
  const planFile = (tasks: unknown[]) => {
    const file = path.join(tempDir(), 'plan.json');
    fs.writeFileSync(file, JSON.stringify({ tasks }));
    return file;
  };
  return {
    env,
    processes,
    cli,
    json,
    planFile,
    /** Runs these tasks with a shell line as the agent. */
    runPlan: (tasks: unknown[], command: string, ...more: string[]) =>
      json('run', 'Do it', '--trust', '--yes', '--plan', planFile(tasks), '--agent-command', command, ...more),
    async connect(editor?: Editor) {
      const engine = await connectEngine({ install: dist, dir, env, editor });
      onTestFinished(() => engine.close());
      const run = async (runId: string) => (await engine.call('run.get', { runId })).run;
      return {
        ...engine,
        run,
        async until(runId: string, isReady: (run: Run) => unknown) {
          await expect.poll(async () => Boolean(isReady(await run(runId))), { message: String(isReady) }).toBe(true);
          return run(runId);
        },
        /** With no command, on the default route. */
        async startPlan(tasks: unknown[], command?: string, options = {}) {
          const { runId } = await engine.call('run.start', {
            request: 'Do it',
            origin: 'cli',
            trust: true,
            acceptPlan: true,
            plan: JSON.stringify({ tasks }),
            options: { route: command === undefined ? undefined : { name: 'command', command }, ...options },
          });
          return runId;
        },
      };
    },
  };
}
