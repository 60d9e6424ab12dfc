import { runTool } from './repository.ts';

await runTool('prettier', ['--check', '--cache', '.']);
await runTool('oxlint', ['--type-aware', '--deny-warnings']);
for (const project of ['.', 'electron', 'src/common', 'src/webview', 'src/workbench/page'])
  await runTool('tsc', ['--project', project]);
await runTool('knip', ['--no-progress']);
await runTool('knip', ['--no-progress', '--production', '--include', 'files,exports']);
