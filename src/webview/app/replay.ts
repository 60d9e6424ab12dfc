import type { RunEvent } from '../../common/run/events.ts';
import { call, remember } from './actions.ts';
import { frameAt, record, type Recording } from './recording.ts';
import { useOffice } from './store.ts';

export async function startReplay(runId: string): Promise<void> {
  remember({ runId });
  const events: RunEvent[] = [];
  for (;;) {
    const page = await call('run.events', { runId, after: events.at(-1)?.seq ?? 0 });
    if (page.length === 0) break;
    for (const event of page) events.push(event);
  }
  if (useOffice.getState().memory.runId !== runId) return;
  const recording = record(events);
  seek(recording, recording.from, true);
}

export function seek(recording: Recording, at: number, playing: boolean): void {
  const { run, events } = frameAt(recording, at);
  useOffice.setState({ replay: run && { recording, at, playing: playing && at < recording.to, run, events } });
}

export function stopReplay(): void {
  useOffice.setState({ replay: undefined });
}
