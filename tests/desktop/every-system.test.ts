// The main job as Windows and macOS do it, with no sandbox. On Linux, bubblewrap is kept off the PATH.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { DEMO_REQUEST } from '../../src/common/run/demo.ts';
import { withGomi } from '../support/engine.ts';
import { readFiles, tempDir } from '../support/files.ts';

function withoutBubblewrap() {
  if (process.platform !== 'linux') return {};
  const bin = tempDir();
  for (const name of ['git', 'node', 'npm', 'sh', 'readlink']) {
    const places = process.env.PATH!.split(path.delimiter).map((dir) => path.join(dir, name));
    fs.symlinkSync(places.find(fs.existsSync)!, path.join(bin, name));
  }
  return { PATH: bin };
}

test('the demo is proposed, checked, applied and undone, in a folder with an awkward name', async () => {
  const dir = path.join(tempDir(), 'Tasks & möre');
  fs.cpSync(path.join(dist.resources, 'sample'), dir, { recursive: true });
  const before = readFiles(dir);
  const gomi = withGomi(dir, withoutBubblewrap());
  await gomi.cli('config', 'allowUnconfined', 'true');
  const check = `node -e "process.exit('a b' === process.argv[1] ? 0 : 1)" "a b" && npm test`;

  const run = await gomi.json('run', DEMO_REQUEST, '--yes', '--trust', '--check', check);
  expect(run).toMatchObject({ status: 'proposed', check: 'passed' });
  if (process.platform !== 'darwin') expect((await gomi.connect()).info.confinement).toBe('none');
  expect(readFiles(dir)).toEqual(before);
  await gomi.cli('apply', run.runId);
  expect(readFiles(dir)[path.join('src', 'api.js')]).toContain('isOverdue');
  await gomi.cli('undo', run.runId);
  expect(readFiles(dir)).toEqual(before);
});
