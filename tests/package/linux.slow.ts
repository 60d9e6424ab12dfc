import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { MAX_INSTALLED_BYTES } from '../../scripts/package/linux.ts';
import { releaseDir } from '../../scripts/release/stamp.ts';
import { assetName, CHECKSUMS } from '../../src/updates/release.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { needPrograms, startScreen } from '../support/screen.ts';
import { runMainJob, runWithoutNetwork } from './main-job.ts';

const [deb, tarball] = (['deb', 'tarball'] as const).map((format) => assetName(format, manifest.version, process.arch));
const asRoot = (...args: string[]) => (process.getuid!() === 0 ? execa(args[0]!, args.slice(1)) : execa('sudo', args));

test('the sums are those of both files', async () => {
  const { stdout } = await execa('sha256sum', ['--check', CHECKSUMS], { cwd: releaseDir, env: { LC_ALL: 'C' } });
  expect(stdout).toBe(`${deb}: OK\n${tarball}: OK`);
});

test('the tarball runs from any folder, with no network', async () => {
  const dir = path.join(tempDir({ 'my programs/readme': '' }), 'my programs');
  await execa('tar', ['-xf', path.join(releaseDir, tarball!), '-C', dir]);
  expect(fs.existsSync(path.join(dir, 'gomi-ide/share/applications/gomi-ide.desktop'))).toBe(true);
  await runWithoutNetwork(path.join(dir, 'gomi-ide/bin/gomi'));
  await runMainJob(path.join(dir, 'gomi-ide/bin/gomi'));
});

test('the .deb installs a desktop product, and removing it keeps the user’s data', async () => {
  needPrograms({ 'desktop-file-validate': 'desktop-file-utils', 'xdg-open': 'xdg-utils' });
  if (fs.existsSync('/opt/gomi-ide')) throw new Error('Gomi IDE is installed here, and this test would remove it.');
  const remove = () => asRoot('dpkg', '--purge', 'gomi-ide');
  onTestFinished(() => remove().then(() => {}));
  await asRoot('dpkg', '--install', path.join(releaseDir, deb!));

  const { stdout: used } = await execa('du', ['--summarize', '--apparent-size', '--block-size=1', '/opt/gomi-ide']);
  expect(Number.parseInt(used)).toBeLessThan(MAX_INSTALLED_BYTES);
  expect((await execa('find', ['/opt/gomi-ide', '!', '-user', 'root', '-o', '-perm', '/022'])).stdout).toBe('');
  await execa('desktop-file-validate', ['/usr/share/applications/gomi-ide.desktop']);
  expect(fs.existsSync('/usr/share/icons/hicolor/256x256/apps/gomi-ide.png')).toBe(true);
  await runMainJob('/usr/bin/gomi');

  const screen = await startScreen({ 'my project/readme.txt': '' });
  onTestFinished(() => screen.stop());
  await screen.run('/usr/bin/gomi-ide', []);
  await expect.poll(screen.titles).toEqual(['Gomi Office - sample - Gomi IDE']);
  await screen.run('/usr/bin/xdg-open', [`gomi://open?folder=${encodeURIComponent(`${screen.home}/my project`)}`]);
  await expect.poll(screen.activeTitle).toBe('my project - Gomi IDE');
  for (const left of [1, 0]) {
    await screen.xdotool('key', 'alt+F4');
    await expect.poll(screen.titles).toHaveLength(left);
  }
  await expect.poll(screen.processes).toEqual([]);

  const data = readFiles(screen.env.GOMI_HOME);
  await remove();
  expect(['/opt/gomi-ide', '/usr/bin/gomi', '/usr/share/applications/gomi-ide.desktop'].filter(fs.existsSync)).toEqual(
    [],
  );
  expect(Object.keys(data)).toContain('sample/package.json');
  expect(readFiles(screen.env.GOMI_HOME)).toEqual(data);
});
