import type { RunEvent } from '../../common/run/events.ts';
import { reduceRun } from '../../common/run/reducer.ts';
import type { Run } from '../../common/run/state.ts';

/** How many of a run's latest events the scene and the activity list get. */
export const RECENT_EVENTS = 400;
/** The run is kept as it was at every so many events, so that a move of the slider folds no more than these. */
const CHECKPOINT_EVERY = 500;

/** A run's whole log, ready to be shown as of any moment. */
export interface Recording {
  events: readonly RunEvent[];
  checkpoints: readonly (Run | undefined)[];
  from: number;
  to: number;
}

export function record(events: readonly RunEvent[]): Recording {
  const checkpoints: (Run | undefined)[] = [];
  let run: Run | undefined;
  for (const [index, event] of events.entries()) {
    if (index % CHECKPOINT_EVERY === 0) checkpoints.push(run);
    run = reduceRun(run, event);
  }
  return { events, checkpoints, from: events[0]?.at ?? 0, to: events.at(-1)?.at ?? 0 };
}

/** How many events had happened by then. */
export function countBy({ events }: Recording, at: number): number {
  return events.findLastIndex((event) => event.at <= at) + 1;
}

/** The run at one moment, and the events that led up to it. */
export function frameAt(recording: Recording, at: number): { run?: Run; events: RunEvent[] } {
  const count = countBy(recording, at);
  const checkpoint = Math.floor(Math.max(0, count - 1) / CHECKPOINT_EVERY);
  return {
    run: recording.events
      .slice(checkpoint * CHECKPOINT_EVERY, count)
      .reduce(reduceRun, recording.checkpoints[checkpoint]),
    events: recording.events.slice(Math.max(0, count - RECENT_EVENTS), count),
  };
}
