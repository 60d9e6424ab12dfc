// The .deb and the tarball, made from the staged product.
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import manifest from '../../package.json' with { type: 'json' };
import { brandDir, generateBrandAssets, ICON_SIZES } from '../release/brand-assets.ts';
import { root } from '../repository.ts';
import { productDir } from './product.ts';

export const MAX_INSTALLED_BYTES = 750_000_000;
const INSTALLED_AT = '/opt/gomi-ide';
/** The largest size that the hicolor theme lists. */
const LARGEST_ICON = 512;

/** git 2.25 is the oldest that has been run; glibc 2.28 is the newest that a bundled binary asks for. */
const DEPENDS = 'bubblewrap, ca-certificates, git (>= 1:2.25), libc6 (>= 2.28), libgcc-s1, libstdc++6, xdg-utils';
const BROWSERS = 'chromium | google-chrome-stable | microsoft-edge-stable | brave-browser | chromium-browser';

/** Fills `dir` with hard links to the product, at `prefix`, and with a `share` folder for the desktop. */
async function lay(dir: string, prefix: string, share: string): Promise<void> {
  await mkdir(path.dirname(path.join(dir, prefix)), { recursive: true });
  await execa('cp', ['-al', productDir, path.join(dir, prefix)]);
  await generateBrandAssets();
  const put = (from: string, to: string): Promise<void> => cp(from, path.join(dir, share, to));
  await put(path.join(root, 'build/linux/gomi-ide.desktop'), 'applications/gomi-ide.desktop');
  await put(path.join(brandDir, 'icon.svg'), 'icons/hicolor/scalable/apps/gomi-ide.svg');
  for (const size of ICON_SIZES.filter((pixels) => pixels <= LARGEST_ICON).map((pixels) => `${pixels}x${pixels}`)) {
    await put(path.join(brandDir, `icons/${size}.png`), `icons/hicolor/${size}/apps/gomi-ide.png`);
  }
}

/** The builder's umask must not decide who can run the product. */
const openToAll = (dir: string): Promise<unknown> => execa('chmod', ['-R', 'u=rwX,go=rX', dir]);

/** Returns the installed size in bytes, counted as dpkg counts it: each file and folder in whole kibibytes. */
export async function makeDeb(dir: string, file: string): Promise<number> {
  await lay(dir, INSTALLED_AT, 'usr/share');
  await mkdir(path.join(dir, 'usr/bin'));
  for (const name of Object.keys(manifest.bin))
    await symlink(`${INSTALLED_AT}/bin/${name}`, path.join(dir, 'usr/bin', name));
  await cp(path.join(productDir, 'LICENSE'), path.join(dir, 'usr/share/doc/gomi-ide/copyright'));
  await symlink(
    `${INSTALLED_AT}/THIRD-PARTY-NOTICES.txt`,
    path.join(dir, 'usr/share/doc/gomi-ide/THIRD-PARTY-NOTICES.txt'),
  );

  const { stdout: sizes } = await execa('find', [dir, '-type', 'f', '-printf', '%s\\n', '-o', '-printf', '1\\n'], {
    lines: true,
  });
  const kibibytes = sizes.reduce((sum, bytes) => sum + Math.ceil(Number(bytes) / 1024), 0);
  if (kibibytes * 1024 > MAX_INSTALLED_BYTES) {
    throw new Error(
      `The package would take ${megabytes(kibibytes * 1024)}, over its limit of ${megabytes(MAX_INSTALLED_BYTES)}. Trim it in scripts/package/trim.ts.`,
    );
  }
  const control = {
    Package: manifest.name,
    // To dpkg, a tilde is what sorts a prerelease before its release.
    Version: manifest.version.replace('-', '~'),
    Architecture: (await execa('dpkg', ['--print-architecture'])).stdout,
    Maintainer: process.env.DEBEMAIL ? `Gomi IDE <${process.env.DEBEMAIL}>` : 'Gomi IDE',
    'Installed-Size': kibibytes,
    Depends: DEPENDS,
    Recommends: BROWSERS,
    Section: 'devel',
    Priority: 'optional',
    Description: `code editor that hosts coding agents\n ${manifest.description}`,
  };
  // There are no maintainer scripts: dpkg's triggers refresh the menus and icons, and nothing touches a user's data.
  await mkdir(path.join(dir, 'DEBIAN'));
  await writeFile(
    path.join(dir, 'DEBIAN/control'),
    Object.entries(control).map(([name, value]) => `${name}: ${value}\n`),
  );
  await openToAll(dir);
  await execa('dpkg-deb', ['--root-owner-group', '-Zxz', '-z2', '--build', dir, file]);
  return kibibytes * 1024;
}

export async function makeTarball(dir: string, file: string): Promise<void> {
  await lay(dir, 'gomi-ide', 'gomi-ide/share');
  await openToAll(dir);
  const flags = ['--owner=0', '--group=0', '--numeric-owner', '--sort=name', '--use-compress-program=xz -2 -T0'];
  await execa('tar', [...flags, '-cf', file, '-C', dir, 'gomi-ide']);
}

export const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;
