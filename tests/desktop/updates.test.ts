import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sealRelease } from '../../scripts/release/seal.ts';
import { releaseFrom } from '../../scripts/release/stamp.ts';
import { downloadUpdate, findUpdate } from '../../src/updates/updates.ts';
import { readFiles, tempDir, writeFiles } from '../support/files.ts';
import { startFeed } from './feed.ts';

const installed = { version: '1.2.0', format: 'deb', arch: 'x64' } as const;
const deb = (version: string) => ({ [`gomi-ide_${version}_amd64.deb`]: `package ${version}` });
const NAME = 'gomi-ide_1.3.0_amd64.deb';

function keyPair() {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  return {
    privateKey: privateKey.export({ format: 'pem', type: 'pkcs8' }).toString(),
    publicKey: publicKey.export({ format: 'der', type: 'spki' }).toString('base64'),
  };
}

async function published(keys = {}) {
  const feed = await startFeed();
  const served = await feed.publish('v1.3.0', { ...deb('1.3.0'), 'other.dmg': 'other' }, { keys });
  const update = (await findUpdate(feed.url, installed))!;
  const dir = tempDir();
  return { served, update, dir, download: (options = {}) => downloadUpdate(update, { dir, ...options }) };
}

test('offers the highest version, whatever the order, and no draft, candidate or older one', async () => {
  const feed = await startFeed();
  for (const version of ['1.1.0', '1.10.0', '1.9.0', '2.0.0-rc.1']) await feed.publish(`v${version}`, deb(version));
  await feed.publish('v3.0.0', deb('3.0.0'), { draft: true });
  await feed.publish('nightly', {});
  expect((await findUpdate(feed.url, installed))?.version).toBe('1.10.0');
  expect((await findUpdate(feed.url, { ...installed, version: '1.10.0-rc.1' }))?.version).toBe('2.0.0-rc.1');
  expect(await findUpdate(feed.url, { ...installed, version: '1.10.0' })).toBeUndefined();
  await expect(findUpdate(feed.url, { ...installed, arch: 'arm64' })).rejects.toThrow('no gomi-ide_1.10.0_arm64.deb');
});

test('names what is wrong with a feed', async () => {
  const { origin, requests } = await startFeed();
  await expect(findUpdate(`${origin}/gone`, installed)).rejects.toThrow('answered 404');
  await expect(findUpdate(`${origin}/page`, installed)).rejects.toThrow('not a list of releases');
  // The same server, by a name that is not one of loopback's own.
  await expect(findUpdate(origin.replace('127.0.0.1', 'feed.localhost'), installed)).rejects.toThrow('only over https');
  expect(requests).toHaveLength(2);
});

test('downloads the file for this install, signed or not', async () => {
  for (const keys of [{ publicKey: undefined }, keyPair()]) {
    const { download, dir } = await published(keys);
    expect(await download({ publicKey: keys.publicKey })).toBe(path.join(dir, NAME));
    expect(readFiles(dir)).toEqual(deb('1.3.0'));
  }
});

test('reads checksums that were written on Windows', async () => {
  const { served, download, dir } = await published();
  const sums = readFiles(served).SHA256SUMS.replaceAll('  ', ' *').replaceAll('\n', '\r\n');
  writeFiles(served, { SHA256SUMS: `\uFEFF${sums.replace(/^\w+/gm, (sum) => sum.toUpperCase())}` });
  await download();
  expect(readFiles(dir)).toEqual(deb('1.3.0'));
});

test.each([
  ['altered', { [NAME]: 'package 6.6.6' }, 'does not match'],
  ['cut short', { [NAME]: 'pack' }, 'does not match'],
  ['larger than the feed says', { [NAME]: 'x'.repeat(1e6) }, 'larger than 13 bytes'],
  ['not in the checksums', { SHA256SUMS: '' }, 'does not list'],
])('keeps nothing of a file that is %s', async (_, damage, message) => {
  const { served, download, dir } = await published();
  writeFiles(served, damage);
  await expect(download()).rejects.toThrow(message);
  expect(fs.readdirSync(dir)).toEqual([]);
});

test('a feed over 16 MiB is refused, and a file over 2 GiB before any of it is fetched', async () => {
  const { served, update, dir } = await published();
  const huge = { ...update, file: { ...update.file, size: 2 ** 31 + 1 } };
  await expect(downloadUpdate(huge, { dir })).rejects.toThrow('over 2 GiB');
  fs.truncateSync(path.join(served, NAME), 2 ** 24 + 1);
  await expect(findUpdate(update.file.browser_download_url, installed)).rejects.toThrow('larger than 16777216 bytes');
  expect(fs.readdirSync(dir)).toEqual([]);
});

test('keeps nothing of a download that is cancelled', async () => {
  const { download, dir } = await published();
  await expect(download({ signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  expect(fs.readdirSync(dir)).toEqual([]);
});

test('a build with a key refuses a release that is unsigned, or signed by another', async () => {
  const { publicKey } = keyPair();
  await expect((await published()).download({ publicKey })).rejects.toThrow('no SHA256SUMS.sig');
  await expect((await published(keyPair())).download({ publicKey })).rejects.toThrow('not signed with');
});

test('a release is not sealed with half a pair of keys', async () => {
  const [{ privateKey }, { publicKey }] = [keyPair(), keyPair()];
  for (const keys of [{ privateKey }, { publicKey }, { privateKey, publicKey }]) {
    await expect(sealRelease(tempDir(), keys)).rejects.toThrow('not a pair');
  }
});

test('a build has a feed only if its environment names one', () => {
  expect(releaseFrom({ GOMI_RELEASE_FEED: '' }).feed).toBeUndefined();
  expect(releaseFrom({ GOMI_RELEASE_FEED: 'https://feed.invalid/r' }).feed).toBe('https://feed.invalid/r');
  expect(() => releaseFrom({ GOMI_RELEASE_FEED: 'owner/name' })).toThrow('GOMI_RELEASE_FEED');
});
