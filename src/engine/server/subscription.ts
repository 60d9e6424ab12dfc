import type { EventsNotification } from '../../common/protocol/engine-api.ts';
import type { EventLog } from '../log/event-log.ts';
import type { Peer } from './rpc-server.ts';

/**
 * Sends a client every event after `after`, in order. Each batch is read from the log once the last has been written,
 * so a client that stops reading costs no memory.
 */
export function subscribe(log: EventLog, peer: Peer, after: number): Disposable {
  let sent = after;
  let sending = false;
  let stopped = false;
  const send = async (): Promise<void> => {
    while (!stopped && sent < log.state().seq) {
      const events = log.eventsAfter(sent);
      sent = events.at(-1)?.seq ?? log.state().seq;
      await peer.connection.sendNotification('events', { events } satisfies EventsNotification);
    }
    sending = false;
  };
  const wake = (): void => {
    if (sending) return;
    sending = true;
    // Later than the reply that carries the state, and with all the events of this turn of the loop in one batch.
    setImmediate(() => void send().catch(() => (stopped = true)));
  };
  const listening = log.listen(wake);
  wake();
  return {
    [Symbol.dispose]() {
      stopped = true;
      listening[Symbol.dispose]();
    },
  };
}
