import type { KnipConfig } from 'knip';
import { PROGRAMS } from './src/platform/install.ts';

const PRODUCT = [
  ...Object.values(PROGRAMS),
  'src/extension/main.ts',
  'src/webview/app/{main.tsx,dev-host.ts}',
  'src/workbench/page/main.ts',
  'src/bridge/omp-plugin/{index,preload}.ts',
  'electron/main.ts',
  'scripts/{,bench/}*.{ts,mjs}',
];

/** Programs that a test starts by their path. */
const OF_TESTS = ['changes/{folding-disk,full-disk}.ts', 'package/vitest.config.ts', 'scene/page.ts', 'soak/soak.ts'];

/** `npm run check` refuses what nothing reaches. With `--production`, only the patterns that end in `!` count. */
export default {
  entry: [...PRODUCT.map((file) => `${file}!`), ...['**/*.{test,slow}.ts', ...OF_TESTS].map((file) => `tests/${file}`)],
  project: ['{src,electron,scripts}/**/*.{ts,tsx,mjs}!', 'tests/**/*.ts'],
  ignoreExportsUsedInFile: true,
  ignoreDependencies: ['vscode', 'prettier'],
  exclude: ['binaries'],
} satisfies KnipConfig;
