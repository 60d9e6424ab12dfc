import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { z } from 'zod';
import { connectEngine } from '../../src/client/connect.ts';
import { OMP_PROVIDERS } from '../../src/engine/agents/omp/omp-providers.ts';
import { keepTail } from '../../src/engine/sandbox/process-output.ts';
import { gomiHome, workspaceStateDir } from '../../src/platform/home.ts';
import type { ModelEndpoint } from '../../src/models/model-endpoint.ts';
import { writeFiles } from '../../tests/support/files.ts';
import { dist } from '../repository.ts';
import { inSandbox, type Contender } from './attempt.ts';

const OMP_MS = 60 * 60_000;

const resultSchema = z.object({
  runId: z.string().nullable(),
  files: z.array(z.unknown()),
  error: z.string().optional(),
});

/** The office, through the command line and with the user's own settings. Whatever it proposes is applied. */
export const office =
  (route: string): Contender =>
  async (dir, request) => {
    const gomi = (...args: string[]): Promise<{ stdout: string }> =>
      execa(dist.launcher, args, { cwd: dir, stdin: 'ignore', reject: false });
    const engine = await connectEngine({ install: dist, dir });
    try {
      const { stdout } = await gomi('run', '--route', route, '--trust', '--yes', '--json', '--', request);
      const { runId, files, error } = resultSchema.parse(JSON.parse(stdout));
      if (runId === null) return { error };
      if (files.length > 0) await gomi('apply', runId, '--force');
      return { error, tokens: (await engine.call('run.get', { runId })).run.usage.tokens };
    } finally {
      process.kill(engine.info.pid);
      await engine.closed;
      await rm(workspaceStateDir(gomiHome(), dir), { recursive: true, force: true, maxRetries: 10 });
    }
  };

const replySchema = z.object({
  type: z.literal('message_end'),
  message: z.object({ usage: z.object({ totalTokens: z.number() }), errorMessage: z.string().optional() }),
});

/** One stock `omp -p` on the same model, with all of its default tools and prompts. */
export const ompAlone =
  ({ baseUrl, model, apiKey }: ModelEndpoint): Contender =>
  (dir, request) =>
    inSandbox(dir, [baseUrl], async (sandbox) => {
      const auth = apiKey ? { apiKey: 'EVAL_API_KEY' } : { auth: 'none' };
      const provider = { api: 'openai-completions', baseUrl, ...auth, models: [{ id: model }] };
      writeFiles(path.join(sandbox.temp.outside, 'agent'), {
        'models.yml': JSON.stringify({ providers: { eval: provider } }),
        'config.yml': JSON.stringify({ disabledProviders: OMP_PROVIDERS }),
      });
      const child = sandbox.spawn(
        [
          dist.bun,
          '--no-install',
          dist.omp,
          '-p',
          '--mode',
          'json',
          '--model',
          `eval/${model}`,
          '--approval-mode',
          'yolo',
        ],
        {
          PI_CODING_AGENT_DIR: path.join(sandbox.temp.inside, 'agent'),
          OMP_SKIP_SETUP: '1',
          AWS_EC2_METADATA_DISABLED: 'true',
          EVAL_API_KEY: apiKey ?? '',
        },
      );
      child.stdin.end(request);
      const stderr = keepTail(child.stderr, 1000);
      let tokens = 0;
      let error: string | undefined;
      createInterface({ input: child.stdout }).on('line', (line) => {
        const reply = line.startsWith('{"type":"message_end"')
          ? replySchema.safeParse(JSON.parse(line)).data
          : undefined;
        if (!reply) return;
        tokens += reply.message.usage.totalTokens;
        error = reply.message.errorMessage;
      });
      await once(child, 'close', { signal: AbortSignal.timeout(OMP_MS) });
      return { tokens, error: error ?? (child.exitCode === 0 ? undefined : stderr()) };
    });
