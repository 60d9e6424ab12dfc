// Takes the pictures in docs/images from a real run of the demo on the sample, in the built IDE.
import { cp, mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { requirePrograms } from '../src/platform/programs.ts';
import { isolatedEnv, startIde } from '../tests/support/ide.ts';
import { findPane, findTab, setSideBarWidth } from '../tests/support/office.ts';
import { build } from './build/steps.ts';
import { dist, root } from './repository.ts';

const IMAGES = path.join(root, 'docs/images');
/** After a resize, the scene is stretched for a moment before it is painted anew. */
const SHARPEN_MS = 1500;
const INTER = path.join(root, 'node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2');

/** The workbench takes the desktop's font. This stands in for one, so that every machine gives the same pictures. */
async function setDesktopFont(page: Page): Promise<void> {
  const bytes = `Uint8Array.from(atob('${await readFile(INTER, 'base64')}'), (byte) => byte.charCodeAt(0))`;
  await page.evaluate(`void document.fonts.add(new FontFace('Inter', ${bytes}, { weight: '100 900' }))`);
  await page.addStyleTag({ content: '.monaco-workbench { font-family: Inter !important }' });
}

requirePrograms(['git', 'chromium']);
await build();
await mkdir(IMAGES, { recursive: true });
const scratch = isolatedEnv();
const sample = path.join(scratch.env.HOME, 'sample');
await cp(path.join(dist.resources, 'sample'), sample, { recursive: true });

const ide = await startIde(sample);
try {
  const { page } = ide;
  const pictures = new Map<string, Buffer>();
  const shoot = async (name: string): Promise<void> => {
    await page.mouse.move(800, 990);
    pictures.set(name, await page.screenshot());
  };
  await setDesktopFont(page);
  const pane = await findPane(ide);
  const tab = await findTab(ide);
  await tab.frame.locator('canvas').waitFor();
  await setSideBarWidth(ide, 270);
  // The demo has no task for DevOps.
  await tab.button(/^DevOps\./).click();
  await tab.button('Sleep').click();
  await tab.button('Back').click();
  await pane.button('Run the demo').click();
  await tab.acceptPlan();
  await tab.frame.locator('.task[data-state=done]').nth(1).waitFor();
  await tab.frame.locator('.task[data-state=working]').nth(1).waitFor();
  await shoot('office');

  await pane.confirmCheck();
  await tab.review();
  await page.locator('.multiDiffEditor .line-insert').first().waitFor();
  await pane.frame.getByText('Approve to write these changes').waitFor();
  await shoot('review');

  await ide.command('View: Close Editor');
  await ide.command('View: Toggle Primary Side Bar Visibility');
  await ide.command('Preferences: Color Theme');
  await ide.pick('Light Modern');
  await tab.frame.locator('body.vscode-light').waitFor();
  await tab.button('Expanded').click();
  await tab.proposal.getByRole('button', { name: /src\/store\.js/ }).click();
  await tab.frame.getByLabel('Diff of src/store.js').waitFor();
  await page.waitForTimeout(SHARPEN_MS);
  await shoot('proposal');

  for (const [name, picture] of pictures) {
    const { size } = await sharp(picture)
      .png({ palette: true })
      .toFile(path.join(IMAGES, `${name}.png`));
    console.log(`docs/images/${name}.png: ${Math.round(size / 1000)} KB`);
  }
} finally {
  await ide.stop();
  await scratch.dispose();
}
