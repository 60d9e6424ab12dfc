import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { byTask, task, withGomi } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';
import { withModel } from '../support/with-model.ts';

function setLimits({ env }, limits: object) {
  fs.mkdirSync(env.GOMI_HOME, { recursive: true });
  fs.writeFileSync(path.join(env.GOMI_HOME, 'settings.json'), JSON.stringify({ limits }));
}

test('a model that goes in circles is stopped by whichever limit comes first', async () => {
  const { runOne, gomi, model } = await withModel(tempDir({ 'a.txt': 'a' }), () => ({
    tool: 'grep',
    args: { pattern: 'zzz' },
  }));
  const stopped = async (limits: object, ...options: string[]) => {
    setLimits(gomi, limits);
    const { status, error } = await runOne(...options);
    expect(status).toBe('failed');
    return error;
  };
  expect(await stopped({})).toContain('the same call 13 times');
  expect(model.requests.length).toBeLessThan(16);
  expect(await stopped({}, '--max-tokens', '250')).toContain('limit of 250 tokens, set by --max-tokens');
  expect(await stopped({ task: { tokens: 200 } })).toMatch(/task reached its limit of 200 tokens.*limits.task.tokens/);
  expect(await stopped({ run: { repeatedToolCalls: 2 } })).toContain('run reached its limit of 2 repeated tool calls');
});

test.each([
  [{ task: { silentMinutes: 0.1 } }, 'sleep 600', 'partial', 'silent for 0.1 minutes'],
  [{ task: { minutes: 0.1 } }, 'while echo .; do sleep 0.1; done', 'partial', 'task reached its limit of 0.1 minutes'],
  [{ run: { minutes: 0.15 } }, 'sleep 600', 'failed', 'run reached its limit of 0.15 minutes'],
])('the limit %j stops the work and keeps what is done', async (limits, slow, status, reason) => {
  const gomi = withGomi(tempDir());
  setLimits(gomi, limits);
  const run = await gomi.runPlan([task('a'), task('b', 'qa', 'a')], byTask({ a: 'touch a', b: slow }));
  expect(run).toMatchObject({ status, files: [{ path: 'a' }], error: expect.stringContaining(reason), exitCode: 1 });
});
