// The bytes of a worker's first request to its model, beside those of stock OMP on the same task.
//
// Both ask a fake model, in a copy of the sample project. Gomi's request is whole: its instructions, its tools and what
// its search has retrieved. Stock OMP is `omp -p` with provider discovery off, which leaves its request as it is.
//
// Prefix: a provider caches the tools and then the messages, up to the first byte that differs. The row gives what
// follows that byte, between the same task in two copies of the project, and between two roles' tasks in one run.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { startFakeModel, type ModelRequest } from '../../tests/support/fake-model.ts';
import { writeFiles } from '../../tests/support/files.ts';
import { isolatedEnv } from '../../tests/support/ide.ts';
import { writeOfflineOmpSettings } from '../../tests/support/offline-omp.ts';
import { dist } from '../repository.ts';
import type { Bench } from './measure.ts';

const REQUEST = 'Let a list be sorted by date.';
const TASKS = ['backend', 'frontend'].map((role) => ({ id: role, role, title: REQUEST }));

type Work = (env: NodeJS.ProcessEnv & { HOME: string }, cwd: string, url: string) => Promise<unknown>;

/** What the model hears from some work with a new home folder. */
async function requestsOf(work: Work): Promise<ModelRequest[]> {
  const model = await startFakeModel(() => ({ text: 'Done.' }));
  const { env, dispose } = isolatedEnv(model.env);
  try {
    const project = path.join(env.HOME, 'project');
    await cp(path.join(dist.resources, 'sample'), project, { recursive: true });
    await work(env, project, model.url);
    return model.requests;
  } finally {
    model.close();
    await dispose();
  }
}

const gomi: Work = (env, cwd) => {
  writeFiles(env.HOME, { 'plan.json': JSON.stringify({ tasks: TASKS }) });
  const options = ['--trust', '--yes', '--no-check', '--concurrency', '1', '--plan', path.join(env.HOME, 'plan.json')];
  return execa(dist.launcher, ['run', REQUEST, ...options], { cwd, env, extendEnv: false, stdin: 'ignore' });
};

const stock: Work = (env, cwd, baseUrl) => {
  const fake = { api: 'openai-completions', baseUrl, auth: 'none', models: [{ id: 'fake-model' }] };
  writeFiles(env.HOME, { '.omp/agent/models.yml': JSON.stringify({ providers: { fake } }) });
  const args = ['--no-install', dist.omp, '--model', 'fake/fake-model', '--no-title', '-p', REQUEST];
  return execa(dist.bun, args, {
    cwd,
    env: { ...env, ...writeOfflineOmpSettings(env.HOME) },
    extendEnv: false,
    stdin: 'ignore',
  });
};

function firstOf(requests: readonly ModelRequest[], mark: string): { bytes: number; cached: string } {
  const body = requests.find(({ prompt }) => prompt.includes(mark))?.body as Record<string, unknown> | undefined;
  if (!body) throw new Error(`The model never heard of "${mark}".`);
  return { bytes: Buffer.byteLength(JSON.stringify(body)), cached: JSON.stringify([body.tools, body.messages]) };
}

function percentAfterPrefix(text: string, other: string): number {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  return (100 * (text.length - same)) / text.length;
}

export const bench: Bench = async () => {
  const [one, two, alone] = [await requestsOf(gomi), await requestsOf(gomi), await requestsOf(stock)];
  const first = firstOf(one, 'Your task (backend)');
  const differs = (from: { cached: string }): number => percentAfterPrefix(first.cached, from.cached);
  return [
    {
      work: "A worker's first request",
      value: first.bytes / 1000,
      unit: 'kB',
      baseline: { name: 'stock OMP', value: firstOf(alone, REQUEST).bytes / 1000 },
      atMost: 0.4,
    },
    {
      work: 'Of it, past the prefix shared with another copy of the project',
      value: differs(firstOf(two, 'Your task (backend)')),
      unit: '%',
    },
    {
      work: 'Of it, past the prefix shared with another role',
      value: differs(firstOf(one, 'Your task (frontend)')),
      unit: '%',
    },
  ];
};
