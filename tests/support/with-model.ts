import { onTestFinished } from 'vitest';
import { task, withGomi } from './engine.ts';
import { startFakeModel } from './fake-model.ts';

/** The built product on a folder, with real OMP agents and a fake model that answers with `respond`. */
export async function withModel(dir: string, respond: Parameters<typeof startFakeModel>[0], env = {}) {
  const model = await startFakeModel(respond);
  onTestFinished(() => model.close());
  const gomi = withGomi(dir, { ...model.env, ...env });
  return {
    model,
    gomi,
    runOne: (...more: string[]) =>
      gomi.json('run', 'Do it', '--trust', '--yes', '--plan', gomi.planFile([task('a')]), ...more),
    async start() {
      const engine = await gomi.connect();
      const plan = JSON.stringify({ tasks: [task('a')] });
      const { runId } = await engine.call('run.start', {
        request: 'Do it',
        origin: 'ide',
        trust: true,
        acceptPlan: true,
        plan,
      });
      return { engine, runId };
    },
  };
}

/** Makes these tool calls in turn, and then ends. */
export const calls =
  (...steps: [string, object][]) =>
  ({ toolResults }) => {
    const [tool, args] = steps[toolResults.length] ?? [];
    return tool ? { tool, args } : { text: 'Done.' };
  };
