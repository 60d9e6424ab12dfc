import { runTool } from './repository.ts';

await runTool('prettier', ['--write', '--cache', '--list-different', '.']);
