import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { assetName } from '../../src/updates/release.ts';
import { installedFormat } from '../../src/updates/updates.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { startFeed } from './feed.ts';

test('the IDE checks when asked, and by itself only once the user has turned that on', async () => {
  const feed = await startFeed();
  const project = { 'gomi.updates.checkAutomatically': true, 'gomi.updates.feed': `${feed.origin}/page` };
  const ide = await startIde(tempDir({ '.vscode/settings.json': JSON.stringify(project) }), {
    settings: { 'gomi.updates.feed': feed.url },
  });
  onTestFinished(() => ide.stop());
  const toast = (text: string) => ide.page.locator('.notification-toast', { hasText: text });

  await ide.command('Gomi: Check for Updates');
  await toast('is the newest version').waitFor();
  expect(feed.requests).toEqual(['/releases']);

  const files = { [assetName(installedFormat(dist.root, {}), '99.0.0', process.arch)]: 'the next version' };
  await feed.publish('v99.0.0', files);
  const settings = path.join(ide.env.GOMI_HOME, 'workbench/data/User/settings.json');
  const turnedOn = { ...JSON.parse(fs.readFileSync(settings, 'utf8')), 'gomi.updates.checkAutomatically': true };
  fs.writeFileSync(settings, JSON.stringify(turnedOn));
  await ide.reload();
  await toast('Gomi IDE 99.0.0 is out').waitFor();
  expect(new Set(feed.requests)).toEqual(new Set(['/releases']));

  await toast('Gomi IDE 99.0.0 is out').getByRole('button', { name: 'Download' }).click();
  await toast('verified its checksum').waitFor();
  expect(readFiles(path.join(ide.env.GOMI_HOME, 'updates'))).toEqual(files);

  await ide.command('Gomi: Show Third-Party Notices');
  await ide.page.locator('.view-line', { hasText: 'includes the software below' }).waitFor();
});
