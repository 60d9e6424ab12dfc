import { defineConfig } from 'vitest/config';

/** The rest need Linux's sandbox, `/proc`, a POSIX shell, or file names and modes that only Linux has. */
const ON_EVERY_SYSTEM = [
  'desktop/{brand-assets,every-system,fork,gomi-link,shell,updates,verify}',
  'engine/read-plan',
  'extension/lines',
  'scene/{cues,layout,member-status}',
  'workbench/overlay',
];

export default defineConfig({
  test: {
    include: (process.platform === 'linux' ? ['**/*'] : ON_EVERY_SYSTEM).map((name) => `tests/${name}.test.ts`),
    // The tests start real IDEs, browsers and agents, which are slow on a small or busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    maxWorkers: 2,
  },
});
