import { expect, onTestFinished, test } from 'vitest';
import { readFiles, tempRepository } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { openPane } from '../support/office.ts';
import { SHOP, SHOP_CHANGED, SHOP_REQUEST, startShopModel } from '../support/shop.ts';

test('a request becomes an approved change, through the IDE and real OMP agents', { timeout: 420_000 }, async () => {
  const dir = tempRepository(SHOP);
  const before = readFiles(dir);
  const midRun = Promise.withResolvers<void>();
  const reloaded = Promise.withResolvers<void>();
  const model = await startShopModel(() => (midRun.resolve(), reloaded.promise));
  const ide = await startIde(dir, { env: model.env });
  onTestFinished(() => ide.stop());

  let office = await openPane(ide);
  await office.send(SHOP_REQUEST);
  await office.button('Accept plan').waitFor();
  expect(model.requests.some(({ prompt }) => prompt.includes('Your task'))).toBe(false);
  await office.acceptPlan();

  await midRun.promise;
  await ide.reload();
  office = await openPane(ide);
  await office.region('Plan').getByText('Double tax').first().waitFor();
  reloaded.resolve();
  await office.confirmCheck();
  await office.proposal.getByText('The diff adds 4 lines.').waitFor();
  expect(await office.button('Approve').isDisabled()).toBe(true);

  await office.review();
  const diff = ide.page.locator('.multiDiffEditor');
  await diff.getByText('TAX_PERCENT = 14;').waitFor();
  await diff.getByText('SHIPPING_CENTS = 900;').waitFor();
  expect(readFiles(dir)).toEqual(before);
  await office.reject();
  expect(readFiles(dir)).toEqual(before);

  // The same request from the command line shows in the window, and is decided there.
  expect((await ide.gomi('run', SHOP_REQUEST, '--yes')).exitCode).toBe(0);
  await office.review();
  expect(readFiles(dir)).toEqual(before);
  await office.approve();
  expect(readFiles(dir)).toEqual({ ...before, ...SHOP_CHANGED });
  expect(JSON.parse((await ide.gomi('runs', '--json')).stdout).map(({ status }) => status)).toEqual([
    'rejected',
    'applied',
  ]);
});
