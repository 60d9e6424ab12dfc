import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { DEMO_REQUEST } from '../../src/common/run/demo.ts';
import { withGomi } from '../support/engine.ts';
import { readFiles, tempDir, tempRepository } from '../support/files.ts';
import { SHOP, SHOP_CHANGED, SHOP_REQUEST, startShopModel } from '../support/shop.ts';

test('a request becomes an approved change, through the CLI and real OMP agents', async () => {
  const dir = tempRepository(SHOP);
  const before = readFiles(dir);
  const model = await startShopModel();
  const key = 'made-up-key-4f1c9a';
  const gomi = withGomi(dir, {
    ...model.env,
    GOMI_CLOUD_LLM_ENDPOINT: `${model.url}/chat/completions`,
    GOMI_CLOUD_LLM_API_KEY: key,
  });
  const run = () => gomi.json('run', SHOP_REQUEST, '--route', 'openai-compatible-api', '--trust', '--yes');

  const first = await run();
  expect(first).toMatchObject({ runId: '1', status: 'proposed', check: 'passed', exitCode: 0 });
  expect(first.files).toEqual([
    { path: 'PRICES.md', change: 'added' },
    { path: 'src/shipping.js', change: 'modified' },
    { path: 'src/tax.js', change: 'modified' },
  ]);
  expect(first.report).toBe('The diff adds 4 lines.\n\n**Checked:** `npm test` passed on revision 1.');
  expect(first.stderr).toContain('✓ Backend: Double tax (1 file)');
  expect((await gomi.cli('diff', '1')).stdout).toContain('+export const TAX_PERCENT = 14;\n');
  expect(readFiles(dir)).toEqual(before);

  expect((await gomi.cli('reject', '1')).exitCode).toBe(0);
  expect(await gomi.cli('apply', '1')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('rejected') });
  expect(readFiles(dir)).toEqual(before);

  await run();
  expect(await gomi.json('apply', '2', '--dry-run')).toMatchObject({ status: 'dry-run', exitCode: 0 });
  expect(readFiles(dir)).toEqual(before);
  expect((await gomi.cli('apply', '2')).exitCode).toBe(0);
  expect(readFiles(dir)).toEqual({ ...before, ...SHOP_CHANGED });
  expect(JSON.parse((await gomi.cli('runs', '--json')).stdout).map(({ status }) => status)).toEqual([
    'rejected',
    'applied',
  ]);

  expect((await gomi.cli('undo', '2')).exitCode).toBe(0);
  expect(readFiles(dir)).toEqual(before);

  expect(new Set(model.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${key}`]));
  expect(Object.entries(readFiles(gomi.env.GOMI_HOME)).filter(([, bytes]) => bytes.includes(key))).toEqual([]);
});

test('with no model, the demo changes the sample app and passes its tests', async () => {
  const dir = tempDir();
  fs.cpSync(path.join(dist.resources, 'sample'), dir, { recursive: true });
  const gomi = withGomi(dir);
  const run = await gomi.json('run', DEMO_REQUEST, '--yes', '--trust');
  expect(run).toMatchObject({ status: 'proposed', check: 'passed', report: expect.stringContaining('scripted demo') });
  expect(run.stderr).toContain('(demo: scripted, no model)');
  expect(run.stderr).toContain('Finding: A due date is');
  expect(run.files).toHaveLength(7);
  await gomi.cli('apply', run.runId);
  expect(readFiles(dir)['src/api.js']).toContain('isOverdue');
  expect(await gomi.json('run', 'Again', '--yes')).toMatchObject({
    exitCode: 1,
    error: expect.stringContaining('already made'),
  });
});

test('on any other project, the demo fails and says how to connect a model', async () => {
  const run = await withGomi(tempDir(SHOP)).json('run', SHOP_REQUEST);
  expect(run).toMatchObject({ status: 'failed', files: [], check: 'none', exitCode: 1 });
  expect(run.error).toContain('gomi config connect');
});
