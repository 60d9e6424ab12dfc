import type { GomiEvent } from '../../common/run/events.ts';
import { reduce } from '../../common/run/reducer.ts';
import { adoptMemory, reveal } from './actions.ts';
import { askHost, listenToHost } from './host.ts';
import { useOffice } from './store.ts';

/** However fast events come, the page is drawn for them no more often than this. */
const BATCH_MS = 100;

type Listener = (events: readonly GomiEvent[]) => void;
const listeners = new Set<Listener>();

/** Hears each batch of events as it enters the state. */
export function onEvents(listener: Listener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Keeps the store the same as the host's state. */
export function syncWithHost(): void {
  let queue: GomiEvent[] = [];
  let resting = false;

  const flush = (): void => {
    const { state } = useOffice.getState();
    const events = queue.filter(({ seq }) => seq > state.seq);
    queue = [];
    resting = events.length > 0;
    if (!resting) return;
    setTimeout(flush, BATCH_MS);
    useOffice.setState({ state: events.reduce(reduce, state) });
    for (const listener of listeners) listener(events);
  };

  listenToHost((message) => {
    switch (message.type) {
      case 'office': {
        const { surroundings, memory, unchanged = [] } = message;
        flush();
        const before = useOffice.getState();
        const runs = { ...message.state.runs };
        for (const id of unchanged) if (before.state.runs[id]) runs[id] = before.state.runs[id];
        const state = { ...message.state, runs };
        const moved = surroundings.folder?.path !== before.surroundings.folder?.path;
        useOffice.setState({ surroundings, state, epoch: before.epoch + 1 });
        if (surroundings.connection.status === 'ready') useOffice.setState({ connectedTo: surroundings.folder?.path });
        if (moved) useOffice.setState({ replay: undefined, desk: undefined });
        return adoptMemory(memory);
      }
      case 'events':
        for (const event of message.events) queue.push(event);
        return resting ? undefined : flush();
      case 'visible':
        return useOffice.setState({ surfaces: message.surfaces });
      case 'memory':
        return adoptMemory(message.memory);
      case 'show':
        return reveal(message.place);
    }
  });
  void askHost({ type: 'ready' });
}
