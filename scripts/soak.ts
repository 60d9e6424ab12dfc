import path from 'node:path';
import { canIsolate, runIsolated } from '../tests/support/isolated.ts';
import { build } from './build/steps.ts';
import { root } from './repository.ts';

if (!canIsolate()) throw new Error('The soak needs Linux, with `unshare` allowed to make namespaces.');
await build();
const { exitCode } = await runIsolated(path.join(root, 'tests/soak/soak.ts'), process.argv.slice(2), { show: true });
process.exitCode = exitCode ?? 1;
