import fs from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect, test, vi } from 'vitest';
import { openEventLog } from '../../src/engine/log/event-log.ts';
import { pruneStorage } from '../../src/engine/review/storage.ts';
import { tempDir } from '../support/files.ts';
import { openReviewed } from '../support/review.ts';

const DAY = 86_400_000;
const CHECK = {
  tree: '',
  command: 'make',
  status: 'failed',
  newFailures: ['a'],
  oldFailures: [],
  durationMs: 1,
} as const;

test("a run's output goes 30 days after its decision; it stays listed, and an undecided run stays whole", async () => {
  const home = tempDir();
  const stateDir = `${home}/state`;
  const file = `${stateDir}/events.db`;
  // The table as the first release made it.
  fs.mkdirSync(stateDir);
  const released = new DatabaseSync(file);
  released.exec(`PRAGMA journal_mode = WAL; PRAGMA user_version = 1;
    CREATE TABLE events (seq INTEGER PRIMARY KEY, run TEXT, transcript INTEGER NOT NULL, event TEXT NOT NULL)`);
  released.close();

  const own = { ...(await openReviewed(tempDir(), home)), stateDir };
  const { log, propose, call } = own;
  const [open, late, old] = [await propose('touch a'), await propose('touch b'), await propose('touch c')];
  await call('proposal.reject', { runId: old.runId });
  for (const { runId } of [open, late, old]) {
    log.append(runId, { type: 'check.finished', covers: '', result: { ...CHECK, log: 'bulk \ud800' } });
    for (let i = 0; i < (runId === old.runId ? 200 : 4); i++)
      log.append(runId, { type: 'agent.said', taskId: `t${i % 2}`, text: 'bulk '.repeat(2000) });
  }
  const eventsOf = ({ runId }, from = log) => from.runEvents({ runId, after: 0 });
  const [whole, state] = [eventsOf(open), log.state()];

  using clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 29 * DAY);
  await pruneStorage(own);
  expect(eventsOf(old).length).toBeGreaterThan(200);
  clock.mockReturnValue(Date.now() + 2 * DAY);
  await call('proposal.reject', { runId: late.runId });
  await pruneStorage(own);
  await pruneStorage(own);
  expect(openEventLog(file), 'the lock is still held').toBeUndefined();
  own.close();

  expect(fs.statSync(file).size).toBeLessThan(300_000);
  const reopened = openEventLog(file)!;
  const removed = expect.stringContaining('removed 30 days after');
  expect(eventsOf(open, reopened)).toEqual(whole);
  expect(JSON.stringify(eventsOf(late, reopened))).not.toContain('removed 30');
  expect(eventsOf(old, reopened).filter(({ type }) => type === 'agent.said')).toMatchObject([
    { taskId: 't0', text: removed, runId: old.runId },
    { taskId: 't1', text: removed, seq: state.seq },
  ]);
  const before = state.runs[old.runId]!;
  expect(reopened.run(old.runId)).toEqual({ ...before, check: { ...before.check, log: removed } });
  reopened.close();
});

test('a page of events is bounded by its size too', async () => {
  const { log, propose } = await openReviewed(tempDir());
  const { runId } = await propose('touch a');
  const after = log.state().seq;
  for (let i = 0; i < 6; i++) log.append(runId, { type: 'agent.said', taskId: 'a', text: '. '.repeat(1_000_000) });
  const first = log.eventsAfter(after);
  expect([first.length, log.eventsAfter(first.at(-1)!.seq).length]).toEqual([4, 2]);
});
