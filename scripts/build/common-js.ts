import type { BuildOptions } from 'esbuild';
import { root } from '../repository.ts';

/** For a bundle that a host loads with `require`: the extension, and Electron's main script. */
export const COMMON_JS: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node24',
  mainFields: ['module', 'main'],
  // Only `thisInstall` uses import.meta, and both find the product from their own path instead.
  logOverride: { 'empty-import-meta': 'silent' },
  logLevel: 'warning',
};
