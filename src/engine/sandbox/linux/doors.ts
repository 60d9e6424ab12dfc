import { closeSync, mkdirSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { closableServer } from '../network/sockets.ts';

/** A folder of sockets on which the engine listens. The engine never connects to a path that a sandbox controls. */
export interface Doors {
  dir: string;
  open(name: string, onConnection: (socket: Socket) => void): void;
  /** A door that goes after its first connection. */
  openOnce(name: string, onConnection: (socket: Socket) => void): void;
}

export function makeDoors(dir: string, cleanup: AsyncDisposableStack): Doors {
  mkdirSync(dir, { mode: 0o700 });
  // A socket's path holds 107 bytes at most, which a folder under GOMI_HOME can exceed.
  const fd = openSync(dir, 'r');
  const listeners = new Set<ReturnType<typeof closableServer>>();
  cleanup.defer(() => {
    for (const listener of listeners) listener.close();
    closeSync(fd);
  });
  const open = (name: string, onConnection: (socket: Socket) => void, once: boolean): void => {
    if (cleanup.disposed) return;
    const listener = closableServer((socket) => {
      if (once) listener.server.close();
      onConnection(socket);
    });
    listeners.add(listener);
    listener.server
      .on('close', () => listeners.delete(listener))
      .on('error', (error) => console.error(`The sandbox's socket ${name} failed: ${error.message}`))
      .listen(`/proc/self/fd/${fd}/${name}`);
  };
  return {
    dir,
    open: (name, onConnection) => open(name, onConnection, false),
    openOnce: (name, onConnection) => open(name, onConnection, true),
  };
}
