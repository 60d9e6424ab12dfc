import path from 'node:path';
import { expect, test } from 'vitest';
import { canIsolate, runIsolated } from '../support/isolated.ts';

test.runIf(canIsolate())('a short soak, with every kind of fault', { timeout: 600_000 }, async () => {
  const { all } = await runIsolated(path.join(import.meta.dirname, 'soak.ts'), ['--runs=16']);
  expect(all).toContain('All held over 16 runs');
});
