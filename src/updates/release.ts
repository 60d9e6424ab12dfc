// What the build, the release workflow and the updater must agree on.
import { z } from 'zod';

/** `release.json` at the top of the product. A build that was not made for release has only a version. */
export const releaseSchema = z.object({
  version: z.string(),
  /** A list of releases, in the form of GitHub's REST API. */
  feed: z.url().optional(),
  /** An Ed25519 key, as base64 SPKI. With it, an update must be signed. */
  publicKey: z.base64().optional(),
});
export type Release = z.infer<typeof releaseSchema>;

export const CHECKSUMS = 'SHA256SUMS';
export const SIGNATURE = 'SHA256SUMS.sig';

/** A file's checksum in a list as `sha256sum` writes it, on any system. */
export function checksumIn(list: Uint8Array, name: string): string | undefined {
  const lines = new TextDecoder().decode(list).matchAll(/^([0-9a-f]{64}) [ *](.+)$/gim);
  return lines.find((line) => line[2] === name)?.[1]?.toLowerCase();
}

export type PackageFormat = 'deb' | 'tarball' | 'AppImage' | 'dmg' | 'nsis' | 'fork';

/** The name of a release's file. `arch` is in Node's words. */
export function assetName(format: PackageFormat, version: string, arch: string): string {
  const names: Record<PackageFormat, string> = {
    deb: `gomi-ide_${version}_${arch === 'x64' ? 'amd64' : arch}.deb`,
    tarball: `gomi-ide-${version}-linux-${arch}.tar.xz`,
    AppImage: `gomi-ide-${version}-linux-${arch}.AppImage`,
    dmg: `gomi-ide-${version}-darwin-${arch}.dmg`,
    nsis: `gomi-ide-${version}-win32-${arch}-setup.exe`,
    fork: `gomi-ide-${version}-win32-${arch}-fork-setup.exe`,
  };
  return names[format];
}
