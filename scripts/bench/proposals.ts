// Large proposals, through the built command line and the IDE: one that changes every file of a project of 1,000 files,
// the same at 10,000, and one that changes a 50 MB file.
//
// Each step is timed once, with the engine running. `diff`, `apply` and `undo` are whole commands. The review is from
// the click on its command until the last line that the agent wrote in the first file is on the screen. The larger
// proposal's baseline is ten times the smaller one's time: cost must grow no faster than the work.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startIde } from '../../tests/support/ide.ts';
import { makeProject } from './big-project.ts';
import { milliseconds, type Bench, type Row } from './measure.ts';

const EDIT_ALL = `git ls-files | while read -r file; do echo '// by the agent' >> "$file"; done`;
const PLAN = { tasks: [{ id: 'all', role: 'backend', title: 'Edit every file' }] };

async function timeSteps(make: (dir: string) => void): Promise<Map<string, number>> {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-bench-')));
  const [dir, plan] = [path.join(scratch, 'project'), path.join(scratch, 'plan.json')];
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => fs.rmSync(scratch, { recursive: true, force: true }));
  make(dir);
  fs.writeFileSync(plan, JSON.stringify(PLAN));
  const ide = await startIde(dir);
  cleanUp.defer(() => ide.stop());

  const gomi = (...args: string[]): Promise<number> =>
    milliseconds(async () => {
      const { exitCode, stderr } = await ide.gomi(...args);
      if (exitCode !== 0) throw new Error(`gomi ${args[0]} failed: ${stderr}`);
    });
  const times = new Map<string, number>();
  times.set(
    'run',
    await gomi('run', 'Edit', '--trust', '--yes', '--no-check', '--plan', plan, '--agent-command', EDIT_ALL),
  );
  times.set('diff', await gomi('diff', '1'));
  await ide.command('Gomi: Review the Proposal');
  const shown = ide.page.locator('.multiDiffEditor .editor.modified').getByText(/by.the.agent|Too.large/);
  times.set('review', await milliseconds(() => shown.first().waitFor()));
  times.set('apply', await gomi('apply', '1'));
  times.set('undo', await gomi('undo', '1'));
  return times;
}

export const bench: Bench = async () => {
  const usual = await timeSteps((dir) => makeProject(dir, 1000));
  const tenfold = await timeSteps((dir) => makeProject(dir, 10_000));
  const large = await timeSteps((dir) => {
    fs.mkdirSync(dir);
    fs.writeFileSync(path.join(dir, 'data.txt'), randomBytes(25e6).toString('hex').replace(/.{79}/g, '$&\n'));
  });
  const rows = (what: string, times: Map<string, number>, more?: (step: string) => Partial<Row>): Row[] =>
    [...times].map(([step, value]) => ({ work: `a proposal of ${what}: ${step}`, value, unit: 'ms', ...more?.(step) }));
  return [
    ...rows('1,000 files', usual),
    ...rows('10,000 files', tenfold, (step) => ({
      baseline: { name: 'ten times 1,000 files', value: 10 * (usual.get(step) ?? Number.NaN) },
      atMost: 1,
    })),
    ...rows('a 50 MB file', large),
  ];
};
