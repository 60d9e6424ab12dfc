import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

// These build and install the whole product several times, so `npm test` leaves them to `npm run test:packages`.
export default defineConfig({
  test: { ...base.test, include: ['tests/package/*.slow.ts'], testTimeout: 1_800_000, maxWorkers: 1 },
});
