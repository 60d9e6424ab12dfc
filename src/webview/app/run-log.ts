import { useEffect, useState } from 'react';
import { messageOf } from '../../common/text/errors.ts';
import type { GomiEvent, RunEvent } from '../../common/run/events.ts';
import { call } from './actions.ts';
import { useOffice } from './store.ts';
import { onEvents } from './sync.ts';

export interface RunLog {
  events: readonly RunEvent[];
  loading: boolean;
  error?: string;
}

const NO_EVENTS: readonly RunEvent[] = [];

/**
 * The newest `last` events of a run, or of one of its tasks, kept up to date. Older ones are dropped, so a page holds
 * the same amount however long the run is.
 */
export function useRunLog(runId: string | undefined, last: number, taskId?: string): RunLog {
  const epoch = useOffice((office) => office.epoch);
  const folder = useOffice((office) => office.surroundings.folder?.path);
  const key = JSON.stringify([folder, runId, taskId]);
  const [log, setLog] = useState<RunLog & { key: string }>();

  useEffect(() => {
    if (runId === undefined) return undefined;
    const taskIds = taskId === undefined ? undefined : [taskId];
    const belongs = (event: GomiEvent): event is RunEvent =>
      event.runId === runId && (!taskIds || ('taskId' in event && taskIds.includes(event.taskId)));
    let events = NO_EVENTS;
    let loaded = false;
    let current = true;
    const append = (more: readonly RunEvent[]): void => {
      const after = events.at(-1)?.seq ?? 0;
      events = [...events, ...more.filter(({ seq }) => seq > after)].slice(-last);
      if (loaded && current) setLog({ key, events, loading: false });
    };
    const stop = onEvents((batch) => {
      const more = batch.filter(belongs);
      if (more.length > 0) append(more);
    });
    call('run.events', { runId, last, taskIds }).then(
      (stored) => {
        const arrivedMeanwhile = events;
        events = stored;
        loaded = true;
        append(arrivedMeanwhile);
      },
      (error: unknown) => current && setLog({ key, events, loading: false, error: messageOf(error) }),
    );
    return () => {
      current = false;
      stop();
    };
  }, [key, runId, taskId, last, epoch]);

  return log?.key === key ? log : { events: NO_EVENTS, loading: runId !== undefined };
}
