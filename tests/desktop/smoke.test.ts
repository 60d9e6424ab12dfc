import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { dist, root } from '../../scripts/repository.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { isolatedEnv } from '../support/ide.ts';

/** Runs the release workflow's smoke test, with a shell script in the place of the app. */
function smoke(script: string) {
  const { env, dispose } = isolatedEnv();
  onTestFinished(dispose);
  const app = path.join(env.HOME, 'app');
  fs.writeFileSync(app, `#!/bin/sh\n${script}`, { mode: 0o755 });
  const options = { cwd: root, env: { ...env, TMPDIR: env.HOME }, extendEnv: false, reject: false };
  return execa(process.execPath, ['scripts/smoke.ts', app, dist.root], options);
}

test('passes for Chromium on the built product', async () => {
  const flags = `--headless --user-data-dir="$HOME/profile" --disable-background-networking --disable-component-update`;
  const { exitCode, stdout, stderr } = await smoke(`
    url=$('${dist.launcher}' open --no-window "$2")
    exec '${findProgram('chromium')}' ${flags} ${process.getuid?.() === 0 ? '--no-sandbox' : ''} "$1" "$url" >/dev/null`);
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain('proposed, checked and applied');
});

test('fails for an app that does not start', async () => {
  expect(await smoke('exit 3')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ended with status 3') });
});
