// `npm run package`: the .deb and the tarball, with their sums. `--folder-only` stops at the product that they carry.
import { hash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { parseArgs } from 'node:util';
import manifest from '../package.json' with { type: 'json' };
import { requirePrograms } from '../src/platform/programs.ts';
import { assetName, CHECKSUMS } from '../src/updates/release.ts';
import { build } from './build/steps.ts';
import { makeDeb, makeTarball, megabytes } from './package/linux.ts';
import { productDir, stageProduct } from './package/product.ts';
import { releaseDir } from './release/stamp.ts';
import { exitWithMessage } from './repository.ts';

async function makePackages(): Promise<void> {
  const [deb, tarball] = [
    assetName('deb', manifest.version, process.arch),
    assetName('tarball', manifest.version, process.arch),
  ];
  const scratch = `${productDir}.layout`;
  await rm(scratch, { recursive: true, force: true });
  await mkdir(releaseDir, { recursive: true });
  console.error(`Making ${deb}…`);
  const installed = await makeDeb(path.join(scratch, 'deb'), path.join(releaseDir, deb));
  console.error(`Making ${tarball}…`);
  await makeTarball(path.join(scratch, 'tarball'), path.join(releaseDir, tarball));
  await rm(scratch, { recursive: true });

  const sums = [];
  for (const name of [deb, tarball]) {
    const bytes = await readFile(path.join(releaseDir, name));
    sums.push(`${hash('sha256', bytes)}  ${name}\n`);
    console.log(
      `${path.join(releaseDir, name)}: ${megabytes(bytes.length)} to download, ${megabytes(installed)} installed`,
    );
  }
  await writeFile(path.join(releaseDir, CHECKSUMS), sums);
}

try {
  const folderOnly = parseArgs({ options: { 'folder-only': { type: 'boolean' } } }).values['folder-only'];
  if (!folderOnly && process.platform !== 'linux') {
    throw new Error('These packages are made on Linux. For this system, run `npm run desktop:build`.');
  }
  if (process.platform === 'linux') requirePrograms(folderOnly ? ['strip'] : ['strip', 'dpkg', 'xz']);
  await build();
  console.error('Trimming…');
  await stageProduct();
  if (!folderOnly) await makePackages();
} catch (error) {
  exitWithMessage(error);
}
