import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { canIsolate, runIsolated } from '../support/isolated.ts';

async function passes(script: string) {
  const { all, exitCode } = await runIsolated(path.join(import.meta.dirname, script));
  expect(exitCode, all).toBe(0);
}

test.runIf(canIsolate())('on a full disk, apply and undo write nothing, say why, and work once there is room', () =>
  passes('full-disk.ts'),
);

const canMount =
  process.getuid?.() === 0 && ['/dev/fuse', '/dev/loop-control'].every((device) => fs.existsSync(device));

test.runIf(canIsolate() && canMount)(
  'on a disk that folds case, a change of case alone is applied and undone',
  async () => {
    const isInstalled = ['/sbin/mkfs.exfat', '/sbin/mount.exfat-fuse'].every((program) => fs.existsSync(program));
    expect(isInstalled, 'Install exFAT with: apt-get install exfat-fuse exfatprogs').toBe(true);
    await passes('folding-disk.ts');
  },
);
