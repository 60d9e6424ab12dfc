import type { ReactNode } from 'react';
import type { RunLog } from '../../app/run-log.ts';
import { useRun, useStaff } from '../../app/store.ts';
import { Capped, Section } from '../parts/controls.tsx';
import { eventLines, type EventLine } from './event-lines.ts';
import { clockTime } from '../parts/names.ts';

const MAX_LINES = 100;

function line({ seq, at, tone, text }: EventLine): ReactNode {
  return (
    <li key={seq}>
      <span className={`dash ${tone}`} />
      <time>{clockTime(at)}</time>
      <span className={tone === 'quiet' ? 'muted' : undefined}>{text}</span>
    </li>
  );
}

export function Activity({ log }: { log: RunLog }): ReactNode {
  const run = useRun();
  const staff = useStaff();
  if (!run) return null;
  return (
    <Section id="activity" title="Activity">
      {log.error && <p className="text-failed">{log.error}</p>}
      {log.loading && <p className="muted">Loading the log…</p>}
      <Capped
        items={eventLines(staff, run, log.events, MAX_LINES)}
        first={5}
        className="events"
        label="Events, newest first"
      >
        {line}
      </Capped>
    </Section>
  );
}
