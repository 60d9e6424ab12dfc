import { Session } from 'node:inspector';

/** By then a process of the IDE has loaded all that a window needs. */
export const STARTED_MS = 8000;

/** A collection that also shrinks the heap, which V8 by itself leaves at the size that a start or a burst of work gave it. */
export function giveBackMemory(): void {
  const session = new Session();
  session.connect();
  // Disconnecting from within the answer would deadlock.
  session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
}
