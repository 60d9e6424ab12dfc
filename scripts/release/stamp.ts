import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import product from '../../package.json' with { type: 'json' };
import { parseAs } from '../../src/common/text/parse.ts';
import { releaseSchema, type Release } from '../../src/updates/release.ts';
import { dist, root } from '../repository.ts';

/** Where the files of a release gather. */
export const releaseDir: string = path.join(root, 'dist', 'release');

/** The source names no repository: a build looks for updates where the workflow that made it publishes. */
export function releaseFrom(env: NodeJS.ProcessEnv): Release {
  const { GOMI_RELEASE_FEED: feed, GOMI_RELEASE_PUBLIC_KEY: publicKey } = env;
  const release = { version: product.version, feed: feed || undefined, publicKey: publicKey || undefined };
  return parseAs(releaseSchema, release, 'GOMI_RELEASE_FEED or GOMI_RELEASE_PUBLIC_KEY is wrong');
}

export const stampRelease = (): Promise<void> => writeFile(dist.release, JSON.stringify(releaseFrom(process.env)));
