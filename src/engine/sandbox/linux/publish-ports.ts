import type { Socket } from 'node:net';
import { closableServer, join, listenOn } from '../network/sockets.ts';
import type { Doors } from './doors.ts';
import { listeningPorts } from './listening-ports.ts';
import type { Supervisor } from './supervisor.ts';

const MAX_PORTS = 64;

/** Makes each server that listens inside reachable on this machine's loopback, on the same port if that is free. */
export function publishPorts(
  supervisor: Supervisor,
  doors: Doors,
  announce: (text: string) => void,
  cleanup: AsyncDisposableStack,
): void {
  /** A port stays published while its server restarts, so that the browser's address stays right. */
  const published = new Set<number>();
  const listeners: ReturnType<typeof closableServer>[] = [];
  let count = 0;
  cleanup.defer(() => listeners.forEach((listener) => listener.close()));

  const publish = async (port: number): Promise<void> => {
    const passIn = (socket: Socket): void => {
      const door = `in-${++count}`;
      doors.openOnce(door, (inner) => join(socket, inner));
      supervisor.send({ type: 'connect', port, door });
    };
    const listen = async (outerPort: number, host?: string): Promise<number | undefined> => {
      const listener = closableServer(passIn);
      const got = await listenOn(listener.server, outerPort, host);
      if (cleanup.disposed) listener.close();
      else listeners.push(listener);
      return got;
    };
    // A server of the user's on ::1 alone leaves 127.0.0.1 free, and would get the browser's requests.
    const same = listeningPorts().includes(port) ? undefined : await listen(port);
    const outer = same ?? (await listen(0));
    if (!outer) return;
    await listen(outer, '::1');
    if (!same) announce(`Port ${port} is taken on this machine. Open http://localhost:${outer} instead.`);
  };

  supervisor.onListening((ports) => {
    for (const port of ports) {
      if (published.has(port) || published.size >= MAX_PORTS) continue;
      published.add(port);
      void publish(port);
    }
  });
}
