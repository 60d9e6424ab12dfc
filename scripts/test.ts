import { requirePrograms } from '../src/platform/programs.ts';
import { build } from './build/steps.ts';
import { runTool } from './repository.ts';

requirePrograms(['git', 'chromium']);
await build();
await runTool('vitest', ['run', ...process.argv.slice(2)]);
