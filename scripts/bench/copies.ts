// A warm private copy, beside `git worktree add` and `git worktree remove` on the same generated repository.
//
// Each round gives Gomi the harder case: the last task has changed files in the copy, and the next one starts from
// another tree. The first row times what the peer does too, getting a clean copy and giving it back. The second adds
// the rest of what a task costs, collecting its result and merging it, for which the peer is charged nothing.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { openChanges } from '../../src/engine/changes/changes.ts';
import { makeProject } from './big-project.ts';
import { milliseconds, percentile, type Bench, type Row } from './measure.ts';

const SIZES = [
  { files: 7000, rounds: 7 },
  { files: 50_000, rounds: 3 },
];
const EDITS = 5;

async function measure(scratch: string, { files, rounds }: (typeof SIZES)[number]): Promise<Row[]> {
  const [workspace, home, worktree] = [`${scratch}/project`, `${scratch}/home`, `${scratch}/worktree`];
  makeProject(workspace, files);
  const changes = await openChanges({ workspace, home, stateDir: home });
  const base = await changes.snapshot([]);
  const paths = await changes.files();
  let tree = base;
  const samples: Record<'copy' | 'task' | 'snapshot' | 'peer', number>[] = [];
  for (let round = 0; round <= rounds; round++) {
    const [from, opened] = [tree, performance.now()];
    const copy = await changes.openCopy(from);
    const open = performance.now() - opened;
    for (const file of paths.slice(round * EDITS, (round + 1) * EDITS))
      fs.appendFileSync(path.join(copy.dir, file), '// edited\n');
    const collect = await milliseconds(async () => {
      const left = await copy.collect();
      await changes.diff(from, left.tree);
      await changes.merge(from, base, left.tree);
      tree = left.tree;
    });
    const release = await milliseconds(() => copy.release());
    // The first round only makes the copy.
    if (round === 0) continue;
    samples.push({
      copy: open + release,
      task: open + collect + release,
      snapshot: await milliseconds(() => changes.snapshot([])),
      peer: await milliseconds(async () => {
        await execa('git', ['worktree', 'add', '--detach', worktree], { cwd: workspace });
        await execa('git', ['worktree', 'remove', worktree], { cwd: workspace });
      }),
    });
  }
  const median = (key: keyof (typeof samples)[number]): number =>
    percentile(
      samples.map((sample) => sample[key]),
      0.5,
    );
  const baseline = { name: 'git worktree add and remove', value: median('peer') };
  const size = `${files.toLocaleString('en')} files`;
  return [
    { work: `a private copy, warm, ${size}`, value: median('copy'), unit: 'ms', baseline, atMost: 0.33 },
    { work: `the same, with its result collected and merged`, value: median('task'), unit: 'ms', baseline },
    { work: `a snapshot, warm, ${size}`, value: median('snapshot'), unit: 'ms' },
  ];
}

export const bench: Bench = async () => {
  const rows: Row[] = [];
  for (const size of SIZES) {
    const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-bench-')));
    try {
      rows.push(...(await measure(scratch, size)));
    } finally {
      fs.rmSync(scratch, { recursive: true, force: true });
    }
  }
  return rows;
};
