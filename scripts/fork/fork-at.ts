import path from 'node:path';
import { readManifest } from '../build/overlay.ts';
import { dist } from '../repository.ts';
import type { Fork } from './checkout.ts';

/** `dir` is as the user typed it after `npm run`. */
export async function forkAt(dir: string): Promise<Fork> {
  return { dir: path.resolve(process.env.INIT_CWD ?? '.', dir), manifest: await readManifest(), product: dist.root };
}
