import { createHash, createPrivateKey, createPublicKey, sign } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CHECKSUMS, SIGNATURE } from '../../src/updates/release.ts';

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** Writes the checksums of a folder's files as `sha256sum` does, and signs them if there is a key (PEM). */
export async function sealRelease(dir: string, keys: { privateKey?: string; publicKey?: string }): Promise<void> {
  const key = keys.privateKey ? createPrivateKey(keys.privateKey) : undefined;
  const derived = key && createPublicKey(key).export({ format: 'der', type: 'spki' }).toString('base64');
  // The builds hold the public key, and would refuse every later release that is not signed with its pair.
  if (derived !== (keys.publicKey || undefined)) {
    throw new Error('GOMI_RELEASE_PRIVATE_KEY and GOMI_RELEASE_PUBLIC_KEY are not a pair. Set both, or neither.');
  }
  const names = (await readdir(dir)).filter((name) => name !== CHECKSUMS && name !== SIGNATURE).sort();
  let sums = '';
  for (const name of names) sums += `${await sha256Of(path.join(dir, name))}  ${name}\n`;
  await writeFile(path.join(dir, CHECKSUMS), sums);
  if (key) await writeFile(path.join(dir, SIGNATURE), sign(null, Buffer.from(sums), key));
}
