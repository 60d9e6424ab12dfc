import { cp, glob, rm } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { root } from '../repository.ts';
import { copyTrimmed } from './trim.ts';

/** What every package carries. `files` and `bin` in package.json name this folder. */
export const productDir: string = path.join(root, 'dist', 'package', 'gomi-ide');

export async function stageProduct(): Promise<void> {
  await rm(productDir, { recursive: true, force: true });
  await copyTrimmed(productDir);
  await cp(path.join(root, 'build/linux/gomi-ide.sh'), path.join(productDir, 'bin/gomi-ide'));
  if (process.platform !== 'linux') return;
  // Node's symbol tables are tens of megabytes. The add-ons need only its dynamic symbols, which stay.
  const node = await Array.fromAsync(glob('runtime/node/{bin,lib}/*', { cwd: productDir }));
  await execa('strip', ['--strip-unneeded', ...node], { cwd: productDir });
}
