// Run by crash.test.ts, in isolation: the real engine, with first the workspace's disk and then Gomi's own a page less
// full at each try.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { dist } from '../../scripts/repository.ts';
import { connectEngine } from '../../src/client/connect.ts';
import { task } from '../support/engine.ts';
import { envWithHome, smallDisk } from '../support/isolated.ts';
import { diskState, sh } from '../support/review.ts';

const [workspace, home] = [smallDisk('workspace'), smallDisk('home')];
const { dir } = workspace;
const connect = () => connectEngine({ install: dist, dir, env: envWithHome(home.dir) });
let engine = await connect();

for (const disk of [workspace, home]) {
  sh(dir, 'rm -rf ./*; seq 2000 > a; seq 3000 > b; seq 100 > gone');
  const command = 'echo agent >> a; echo agent >> b; rm gone; mkdir d; seq 1500 > d/new';
  const { runId } = await engine.call('run.start', {
    request: 'Do it',
    origin: 'cli',
    trust: true,
    acceptPlan: true,
    plan: JSON.stringify({ tasks: [task('a')] }),
    options: { route: { name: 'command', command }, check: null },
  });
  const run = async () => (await engine.call('run.get', { runId })).run;
  while (!(await run()).endedAt) await sleep(20);
  const { tree } = (await run()).proposal!;
  // A later edit, so that each merge has new objects to store.
  sh(dir, "sed -i '1s/.*/mine/' a");
  const original = diskState(dir);

  for (const method of ['proposal.apply', 'proposal.undo'] as const) {
    const [before, { status }] = [diskState(dir), await run()];
    for (let pages = 0; ; pages++) {
      disk.fill(pages);
      const error = await engine.call(method, { runId, tree }).then(() => undefined, String);
      if (!error) {
        assert.ok(pages > 0, `${method} needed no room`);
        break;
      }
      assert.match(error, /disk.* is full\. Free some space/);
      if (pages === 0) {
        // An engine must also start on a full disk, or the user could not see what waits for them.
        process.kill(engine.info.pid, 'SIGKILL');
        await engine.closed;
        engine = await connect();
      }
      assert.deepEqual([diskState(dir), (await run()).status], [before, status]);
    }
    disk.free();
    if (method === 'proposal.apply')
      assert.equal(sh(dir, 'head -1 a; tail -qn1 a b; ls -A'), 'mine\nagent\nagent\na\nb\nd\n');
  }
  assert.deepEqual(diskState(dir), original);
}
process.exit(0);
