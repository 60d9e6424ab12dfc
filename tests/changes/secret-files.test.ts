import { expect, test } from 'vitest';
import { task, withGomi } from '../support/engine.ts';
import { tempRepository } from '../support/files.ts';

test('a check that fails for want of an ignored .env says so, and passes once the file is listed', async () => {
  const dir = tempRepository({ '.gitignore': '.env\n', '.env': 'KEY=made-up\n', a: 'a\n' });
  const engine = await withGomi(dir).connect();
  const run = async () => {
    const runId = await engine.startPlan([task('a')], 'echo agent >> a', { check: 'test -f .env' });
    return engine.until(runId, ({ status }) => status === 'proposed');
  };
  expect((await run()).check?.log).toContain("missing from the check's copy: .env.");
  await engine.call('settings.change', { copyFiles: ['./.env'] });
  expect(await run()).toMatchObject({ check: { status: 'passed' }, proposal: { files: [{ path: 'a' }] } });
});
