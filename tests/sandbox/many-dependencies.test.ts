import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { prepareFileSystem } from '../../src/engine/sandbox/linux/mounts.ts';
import { tempDir } from '../support/files.ts';
import { machine } from './sandboxes.ts';

// Mounting this many takes too long for a test, so it counts what bubblewrap would be given.
test("2,500 dependency folders fit into bubblewrap's arguments, and one more is refused", async () => {
  // A disk takes seconds to make and remove so many folders.
  vi.stubEnv('TMPDIR', '/dev/shm');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { workspace, home, env } = machine();
  const folders = ['node_modules', ...Array.from({ length: 2500 }, (_, i) => `a${i}/node_modules`)];
  for (const folder of folders) fs.mkdirSync(`${workspace}/${folder}`, { recursive: true });
  const [copy, own] = [tempDir(), tempDir()];
  const prepare = (ignoredFolders: string[]) =>
    prepareFileSystem(
      { install: dist, workspace, home, env, copy, readOnly: true, ignoredFolders } as never,
      { home: own, temp: own, own, layers: own },
      { overlays: true, replaced: new Map() },
    );
  const { args, mountPoints } = await prepare(folders.slice(0, -1));
  expect(mountPoints).toHaveLength(2500);
  expect(args.length).toBeLessThan(8900);
  expect(args.join(' ')).toContain(`--overlay-src ${workspace}/node_modules `);
  await expect(prepare(folders)).rejects.toThrow(/has 2501 dependency folders.* can mount 2500\. Open a subfolder/);
});
