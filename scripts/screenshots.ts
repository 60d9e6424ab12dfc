// Takes the pictures in docs/images from a real run of the demo on the sample, in the built IDE.
import { cp, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { requirePrograms } from '../src/platform/programs.ts';
import { isolatedEnv, startIde } from '../tests/support/ide.ts';
import { findPane, findTab } from '../tests/support/office.ts';
import { build } from './build/steps.ts';
import { dist, root } from './repository.ts';

requirePrograms(['git', 'chromium']);
await build();
const images = path.join(root, 'docs/images');
await mkdir(images, { recursive: true });
const scratch = isolatedEnv();
const sample = path.join(scratch.env.HOME, 'sample');
await cp(path.join(dist.resources, 'sample'), sample, { recursive: true });

const ide = await startIde(sample);
try {
  const { page } = ide;
  const shoot = async (name: string): Promise<void> => {
    await page.mouse.move(800, 0);
    await page.screenshot({ path: path.join(images, `${name}.png`) });
    console.log(`docs/images/${name}.png`);
  };
  const pane = await findPane(ide);
  const tab = await findTab(ide);
  await tab.frame.locator('canvas').waitFor();
  await pane.button('Run the demo').click();
  await tab.acceptPlan();
  await pane.confirmCheck();
  await tab.frame.locator('.task[data-state=done]').nth(1).waitFor();
  await tab.frame.locator('.task[data-state=working]').nth(1).waitFor();
  await shoot('office');

  await tab.button('Review diff').waitFor();
  await shoot('proposal');
  await tab.review();
  await page.locator('.multiDiffEditor .line-insert').first().waitFor();
  await pane.button('Approve').scrollIntoViewIfNeeded();
  await shoot('review');
} finally {
  await ide.stop();
  await scratch.dispose();
}
