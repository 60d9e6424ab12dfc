// How many requests one model gets at once. It starts without a limit, and learns one from the provider's refusals.
import { addAbortListener } from 'node:events';

/** After so many answers in a row, one more request at once is tried. */
const ANSWERS_TO_WIDEN = 20;

export interface Lane {
  /** A request would have to wait. */
  isFull(): boolean;
  limit(): number;
  /** Waits for a place, first come first served. */
  enter(signal: AbortSignal): Promise<Disposable>;
  answered(): void;
  /** Call it from inside the lane. Nobody enters for `pauseMs`. */
  refused(pauseMs: number): void;
}

const lanes = new Map<string, Lane>();

export function laneFor(key: string): Lane {
  const lane = lanes.get(key) ?? openLane();
  lanes.set(key, lane);
  return lane;
}

function openLane(): Lane {
  const waiters = new Set<() => void>();
  let limit = Infinity;
  let inside = 0;
  let answers = 0;
  let pauses = 0;
  const isFull = (): boolean => pauses > 0 || inside >= limit;
  const admit = (): void => {
    for (const waiter of waiters) {
      if (isFull()) return;
      waiters.delete(waiter);
      inside++;
      waiter();
    }
  };

  return {
    isFull,
    limit: () => limit,
    async enter(signal) {
      signal.throwIfAborted();
      const { promise, resolve, reject } = Promise.withResolvers<void>();
      using _leave = addAbortListener(signal, () => waiters.delete(resolve) && reject(signal.reason));
      waiters.add(resolve);
      admit();
      await promise;
      return {
        [Symbol.dispose]() {
          inside--;
          admit();
        },
      };
    },
    answered() {
      if (++answers % ANSWERS_TO_WIDEN > 0) return;
      limit++;
      admit();
    },
    refused(pauseMs) {
      limit = Math.max(1, Math.min(limit, inside - 1));
      answers = 0;
      pauses++;
      setTimeout(() => {
        pauses--;
        admit();
      }, pauseMs).unref();
    },
  };
}
