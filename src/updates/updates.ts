// Finds a newer release, and downloads it. Nothing here installs or runs what it has downloaded.
import { createHash, createPublicKey, randomUUID, verify } from 'node:crypto';
import { createWriteStream, existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import semver from 'semver';
import { z } from 'zod';
import { messageOf } from '../common/text/errors.ts';
import { assetName, checksumIn, CHECKSUMS, SIGNATURE, type PackageFormat } from './release.ts';

const MAX_LIST_BYTES = 16 * 1024 * 1024;
const MAX_PACKAGE_BYTES = 2 * 1024 ** 3;
const LIST_TIMEOUT_MS = 30_000;

const assetSchema = z.object({ name: z.string(), size: z.number(), browser_download_url: z.string() });
const feedSchema = z.array(
  z.object({ tag_name: z.string(), draft: z.boolean().default(false), assets: z.array(assetSchema) }),
);

export interface Update {
  version: string;
  /** The file for this install. */
  file: z.infer<typeof assetSchema>;
  /** The address of each of the release's files, by name. */
  addresses: Map<string, string>;
}

export interface Installed {
  version: string;
  format: PackageFormat;
  arch: string;
}

/** The kind of package that the product at `root` came from. */
export function installedFormat(root: string, env: NodeJS.ProcessEnv): PackageFormat {
  if (process.platform === 'win32') return existsSync(path.join(root, 'app', 'product.json')) ? 'fork' : 'nsis';
  if (process.platform === 'darwin') return 'dmg';
  if (env.APPIMAGE && env.GOMI_DESKTOP_APP) return 'AppImage';
  const owned = '/var/lib/dpkg/info/gomi-ide.list';
  return existsSync(owned) && readFileSync(owned, 'utf8').split('\n').includes(root) ? 'deb' : 'tarball';
}

/** The newest release above the installed version. One such as 2.0.0-rc.1 is offered only to those who run its like. */
export async function findUpdate(feed: string, { version, format, arch }: Installed): Promise<Update | undefined> {
  const text = new TextDecoder().decode(await readList(feed));
  let releases: z.infer<typeof feedSchema>;
  try {
    releases = feedSchema.parse(JSON.parse(text));
  } catch (cause) {
    throw new Error(`${feed} is not a list of releases. Check the setting gomi.updates.feed.`, { cause });
  }
  const [newest] = releases
    .flatMap(({ tag_name: tag, draft, assets }) => {
      const offered = draft ? null : semver.valid(tag);
      const isWanted =
        offered && semver.gt(offered, version) && (!semver.prerelease(offered) || semver.prerelease(version));
      return isWanted ? [{ version: offered, assets }] : [];
    })
    .sort((a, b) => semver.rcompare(a.version, b.version));
  if (!newest) return undefined;
  const name = assetName(format, newest.version, arch);
  const file = newest.assets.find((asset) => asset.name === name);
  if (!file) throw new Error(`Version ${newest.version} is out, but its release has no ${name} for this install.`);
  const addresses = new Map(newest.assets.map((asset) => [asset.name, asset.browser_download_url]));
  return { version: newest.version, file, addresses };
}

interface DownloadOptions {
  dir: string;
  /** With it, the checksums must be signed. */
  publicKey?: string;
  signal?: AbortSignal;
  onBytes?: (count: number) => void;
}

/** Returns the file's path. It gets its name only once it has been verified. */
export async function downloadUpdate(update: Update, options: DownloadOptions): Promise<string> {
  const { name, size, browser_download_url: address } = update.file;
  if (size > MAX_PACKAGE_BYTES)
    throw new Error(
      `${name} was not downloaded: it is over 2 GiB, which no release of Gomi IDE is. Check the setting gomi.updates.feed.`,
    );
  const expected = await checksumOf(update, options.publicKey);
  const hash = createHash('sha256');
  const partial = path.join(options.dir, `${randomUUID()}.partial`);
  await mkdir(options.dir, { recursive: true, mode: 0o700 });
  try {
    await pipeline(
      async function* () {
        for await (const chunk of read(address, size, options.signal)) {
          hash.update(chunk);
          options.onBytes?.(chunk.length);
          yield chunk;
        }
      },
      createWriteStream(partial, { mode: name.endsWith('.AppImage') ? 0o755 : 0o644 }),
    );
    if (hash.digest('hex') !== expected) {
      throw new Error(`${name} does not match the release's checksum, so it was thrown away. Try again later.`);
    }
    await rename(partial, path.join(options.dir, name));
    return path.join(options.dir, name);
  } finally {
    await rm(partial, { force: true });
  }
}

async function checksumOf({ version, file, addresses }: Update, publicKey?: string): Promise<string> {
  const refusal = (fault: string): Error => new Error(`Version ${version} was not downloaded: ${fault}.`);
  const fetchFile = (name: string): Promise<Buffer> => {
    const address = addresses.get(name);
    if (!address) throw refusal(`its release has no ${name} to verify it by`);
    return readList(address);
  };
  const sums = await fetchFile(CHECKSUMS);
  if (publicKey) {
    const key = createPublicKey({ key: Buffer.from(publicKey, 'base64'), format: 'der', type: 'spki' });
    if (!verify(null, sums, key, await fetchFile(SIGNATURE))) throw refusal("it is not signed with Gomi IDE's key");
  }
  // A file's name holds its version, so an older release's signed list cannot stand in for a newer one's.
  const sum = checksumIn(sums, file.name);
  if (!sum) throw refusal(`${CHECKSUMS} does not list ${file.name}`);
  return sum;
}

const readList = (address: string): Promise<Buffer> =>
  buffer(read(address, MAX_LIST_BYTES, AbortSignal.timeout(LIST_TIMEOUT_MS)));

async function* read(address: string, limit: number, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  requireSecure(address);
  try {
    const response = await fetch(address, { signal });
    requireSecure(response.url);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > limit) throw new Error(`it is larger than ${limit} bytes`);
      yield chunk;
    }
  } catch (error) {
    const reason = messageOf((error instanceof Error && error.cause) || error);
    throw new Error(`Could not read ${address}: ${reason}. Try again later.`, { cause: error });
  }
}

function requireSecure(address: string): void {
  const url = URL.parse(address);
  const isLocal = url?.protocol === 'http:' && ['127.0.0.1', '[::1]', 'localhost'].includes(url.hostname);
  if (url?.protocol !== 'https:' && !isLocal) throw new Error(`Updates come only over https, and ${address} is not.`);
}
