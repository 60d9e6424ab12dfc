// Run by disks.test.ts, in isolation: a workspace on exFAT, which folds case and has no links or permissions.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openChanges } from '../../src/engine/changes/changes.ts';
import type { Move } from '../../src/engine/changes/landing/landing.ts';
import { scratchFolder } from '../support/isolated.ts';
import { diskState, numbered, sh } from '../support/review.ts';

const [workspace, home] = [scratchFolder('workspace'), scratchFolder('home')];
sh(scratchFolder(''), `truncate -s 16M image; mkfs.exfat image; mount -t exfat-fuse -o loop image ${workspace}`);
sh(workspace, `printf '${numbered(9)}' > Readme.md; mkdir Src; echo a > Src/a; echo mine > notes`);
const before = diskState(workspace);
const changes = await openChanges({ workspace, home, stateDir: home });
let logged = false;
await changes.recover(() => logged);

async function propose(script: string) {
  const from = await changes.snapshot([]);
  const copy = await changes.openCopy(from);
  sh(copy.dir, script);
  return { from, to: (await copy.collect()).tree };
}

async function write(move: Move, commit = () => void (logged = true)) {
  // Unlike a disk in the kernel, FUSE remembers each spelling that it was asked for on its own, for a second.
  await sleep(1100);
  logged = false;
  const landing = await changes.preview(move, []);
  if (landing.conflicts[0]) throw new Error(landing.conflicts[0].reason);
  const editor = { buffers: async () => [], editBuffers: async () => false };
  await changes.write(landing, { runId: '1', action: 'apply', editor, commit });
  await sleep(1100);
  return { from: landing.tree, to: landing.current, undo: true };
}

const renames = await propose('mv Readme.md README.md; echo end >> README.md; mv Src src; echo new > src/new');
const undo = await write(renames);
assert.deepEqual(Object.keys(diskState(workspace)).sort(), ['README.md', 'notes', 'src/', 'src/a', 'src/new']);
assert.equal(fs.readFileSync(`${workspace}/README.md`, 'utf8'), `${numbered(9)}end\n`);
await write(undo);
assert.deepEqual(diskState(workspace), before);

// Names that only an agent's copy can tell apart. The second is found half way, and taken back.
await assert.rejects(write(await propose('echo theirs > NOTES')), /NOTES exists in the workspace/);
await assert.rejects(write(await propose('echo 1 > twin; echo 2 > TWIN')), /takes TWIN and twin for one file/);
assert.deepEqual(diskState(workspace), before);
