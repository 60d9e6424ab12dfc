import { requirePrograms } from '../src/platform/programs.ts';
import { runTool } from './repository.ts';

requirePrograms(['git', 'chromium', 'bubblewrap']);
await runTool(process.execPath, ['scripts/package.ts']);
await runTool('vitest', ['run', '--config', 'tests/package/vitest.config.ts', ...process.argv.slice(2)]);
