import { cp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import product from '../../product.json' with { type: 'json' };
import { assetName } from '../../src/updates/release.ts';
import { COMMON_JS } from '../build/common-js.ts';
import { root } from '../repository.ts';
import { brandDir, generateBrandAssets } from './brand-assets.ts';
import { recordPackages } from './bundled-packages.ts';

/** The Electron app. It finds the product in `gomi-ide` beside itself. */
export const shellDir: string = path.join(root, 'dist', 'electron');
/** The product as the installers carry it. */
export const trimmedDir: string = path.join(root, 'dist', 'desktop-product');
export const installersDir: string = path.join(root, 'dist', 'desktop');

export async function bundleShell(): Promise<void> {
  await generateBrandAssets();
  await rm(shellDir, { recursive: true, force: true });
  await build({
    // An ES module would load too late for what must happen before the app is ready.
    ...COMMON_JS,
    entryPoints: ['electron/main.ts'],
    outfile: path.join(shellDir, 'main.cjs'),
    external: ['electron'],
    plugins: [recordPackages('electron')],
  });
  const { name, version, description, license } = manifest;
  const own = { productName: product.nameLong, desktopName: `${product.applicationName}.desktop`, main: 'main.cjs' };
  await writeFile(path.join(shellDir, 'package.json'), JSON.stringify({ name, version, description, license, ...own }));
  await cp(path.join(brandDir, 'icons/512x512.png'), path.join(shellDir, 'icon.png'));
}

export function installerName(platform: NodeJS.Platform, arch: string): string {
  return assetName(platform === 'win32' ? 'nsis' : platform === 'darwin' ? 'dmg' : 'AppImage', manifest.version, arch);
}

/** For electron-builder, which builds for the system that it runs on and takes signing keys from the environment. */
export function builderConfig(arch: string, env: NodeJS.ProcessEnv): object {
  const brand = (name: string): string => path.join(brandDir, name);
  return {
    appId: product.darwinBundleIdentifier,
    productName: product.nameLong,
    copyright: 'Copyright (c) The Gomi IDE contributors',
    electronVersion: manifest.devDependencies.electron,
    directories: { output: installersDir, buildResources: brandDir },
    extraResources: [{ from: trimmedDir, to: 'gomi-ide' }],
    protocols: [{ name: product.nameLong, schemes: [product.urlProtocol] }],
    npmRebuild: false,
    publish: null,
    // The server runs on the product's own Node, so nothing needs to run other code as this signed app.
    electronFuses: {
      runAsNode: false,
      enableNodeOptionsEnvironmentVariable: false,
      enableNodeCliInspectArguments: false,
      onlyLoadAppFromAsar: true,
    },
    win: { target: 'nsis', icon: brand('icon.ico') },
    nsis: {
      artifactName: installerName('win32', arch),
      oneClick: false,
      differentialPackage: false,
      installerSidebar: brand('nsis/sidebar.bmp'),
      installerHeader: brand('nsis/header.bmp'),
    },
    mac: {
      target: 'dmg',
      icon: brand('icon.icns'),
      category: 'public.app-category.developer-tools',
      // Apple silicon runs nothing unsigned, and "-" signs with no certificate.
      ...(!env.CSC_LINK && { identity: '-' }),
    },
    dmg: { artifactName: installerName('darwin', arch), writeUpdateInfo: false },
    linux: {
      target: 'AppImage',
      icon: brand('icons'),
      category: 'Development',
      executableName: product.applicationName,
    },
    // The default would put --no-sandbox in the launcher entry.
    appImage: { artifactName: installerName('linux', arch), executableArgs: [] },
  };
}
