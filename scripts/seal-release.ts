import { sealRelease } from './release/seal.ts';
import { releaseDir } from './release/stamp.ts';

const { GOMI_RELEASE_PRIVATE_KEY: privateKey, GOMI_RELEASE_PUBLIC_KEY: publicKey } = process.env;
await sealRelease(releaseDir, { privateKey, publicKey });
