// Builds, then checks the build. The argument is the tag to release, which a workflow run on a tag need not give.
import { build } from './build/steps.ts';
import { verifyRelease } from './release/verify.ts';
import { dist, root } from './repository.ts';

await build();
const tag = process.argv[2] ?? (process.env.GITHUB_REF_TYPE === 'tag' ? process.env.GITHUB_REF_NAME : undefined);
for (const [name, faults] of Object.entries(await verifyRelease({ source: root, install: dist, tag }))) {
  console.log([`${faults.length === 0 ? 'ok    ' : 'FAILED'} ${name}`, ...faults].join('\n         '));
  if (faults.length > 0) process.exitCode = 1;
}
