// Takes the bulk out of old runs: what agents streamed, and what checks printed. No state but a check's log depends on either.
import type { DatabaseSync } from 'node:sqlite';
import { UNDO_DAYS } from '../../common/run/state.ts';
import { breathe } from '../files/disk.ts';

const PRUNED = `(This output was removed ${UNDO_DAYS} days after the run was decided.)`;

// Each task keeps one event, which says what became of the rest. So the log's last number is never given out again.
const STEPS = [
  `DELETE FROM events WHERE run = :run AND transcript AND seq NOT IN
    (SELECT max(seq) FROM events WHERE run = :run AND transcript GROUP BY event ->> 'taskId')`,
  `UPDATE events SET event = json_object('type', 'agent.said', 'taskId', event ->> 'taskId', 'text', '${PRUNED}',
      'runId', run, 'seq', seq, 'at', event ->> 'at')
    WHERE run = :run AND transcript AND event ->> 'text' IS NOT '${PRUNED}'`,
  `UPDATE events SET event = json_set(event, '$.result.log', '${PRUNED}')
    WHERE run = :run AND NOT transcript AND event ->> '$.result.log' != '${PRUNED}'`,
];

/** Prunes each of these runs in which nothing has happened since the time `before`. It can be interrupted and repeated. */
export async function pruneLog(db: DatabaseSync, runIds: readonly string[], before: number): Promise<void> {
  const steps = STEPS.map((sql) => db.prepare(sql));
  const latest = db.prepare("SELECT event ->> 'at' AS at FROM events WHERE run = ? ORDER BY seq DESC LIMIT 1");
  for (const run of runIds) {
    if (Number(latest.get(run)?.at) < before) for (const step of steps) step.run({ run });
    await breathe();
  }
  // New events take the freed pages. Giving those back copies all that is kept, so it must be worth that.
  const pages = (name: string): number => Number(db.prepare(`PRAGMA ${name}`).get()?.[name]);
  if (pages('freelist_count') * 2 > pages('page_count')) db.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
}
