import path from 'node:path';
import react from '@vitejs/plugin-react';
import { build, type InlineConfig } from 'vite';
import { recordVitePackages } from '../release/bundled-packages.ts';
import { dist, root } from '../repository.ts';

export const webviewDir: string = path.join(dist.extension, 'webview');

export const webviewConfig: InlineConfig = {
  configFile: false,
  root: path.join(root, 'src/webview'),
  cacheDir: path.join(root, '.cache/vite'),
  // A webview's address is known only when it opens.
  base: './',
  plugins: [react(), recordVitePackages('office')],
  logLevel: 'warn',
};

/** Bundles the office: `office.js` and `office.css`, with the scene and the Markdown parser as chunks that load later. */
export async function bundleWebview(): Promise<void> {
  const { NODE_ENV } = process.env;
  await build({
    ...webviewConfig,
    build: {
      outDir: webviewDir,
      emptyOutDir: true,
      target: 'esnext',
      cssCodeSplit: false,
      modulePreload: false,
      reportCompressedSize: false,
      // Phaser alone is over a megabyte.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: {
        input: path.join(root, 'src/webview/app/main.tsx'),
        checks: { pluginTimings: false },
        output: {
          entryFileNames: 'office.js',
          chunkFileNames: '[name]-[hash].js',
          assetFileNames: ({ names }) => (names[0]?.endsWith('.css') ? 'office.css' : '[name][extname]'),
        },
      },
    },
  });
  // Vite sets this for the whole process, and the tests and the IDE's terminals would inherit it.
  if (NODE_ENV === undefined) delete process.env.NODE_ENV;
}
