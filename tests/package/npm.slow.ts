import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { productDir } from '../../scripts/package/product.ts';
import { root, usersEnvironment } from '../../scripts/repository.ts';
import { tempDir } from '../support/files.ts';
import { runMainJob } from './main-job.ts';

/** npm as a user runs it: on the system's Node, which may be too old for Gomi, and outside any npm script. */
const npm = (cwd: string, ...args: string[]) => execa('npm', args, { cwd, env: usersEnvironment(), extendEnv: false });

const filesIn = (dir: string) => fs.readdirSync(dir, { recursive: true });

test('npm pack’s tarball holds the whole product, and installs a working gomi', async () => {
  const prefix = tempDir();
  await npm(root, 'pack', '--pack-destination', prefix, '--loglevel=error');
  await npm(prefix, 'install', '--global', '--prefix', prefix, '--offline', `./gomi-ide-${manifest.version}.tgz`);
  const installed = new Set(filesIn(path.join(prefix, 'lib/node_modules/gomi-ide', path.relative(root, productDir))));
  // npm leaves out these by itself.
  expect(
    filesIn(productDir).filter((name) => !installed.has(name) && !/(^|\/)\.(git|npm)ignore$/.test(String(name))),
  ).toEqual([]);
  await runMainJob(path.join(prefix, 'bin/gomi'));
});

test('npm install from a git URL builds the last commit, and gives a working gomi', async () => {
  const project = tempDir({ 'package.json': '{}' });
  await npm(project, 'install', `git+file://${root}`);
  await runMainJob(path.join(project, 'node_modules/.bin/gomi'));
});
