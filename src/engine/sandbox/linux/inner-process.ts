import { ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import type { Doors } from './doors.ts';
import type { Order, Report } from './messages.ts';

export interface InnerProcess {
  /** Behaves as a child of the engine, but has no `pid`: its number means nothing outside the sandbox. */
  child: ChildProcessWithoutNullStreams;
  receive(report: Extract<Report, { id: number }>): void;
  /** The sandbox has ended, and this process with it. */
  abandon(): void;
}

export function startInner(
  order: Extract<Order, { type: 'spawn' }>,
  doors: Doors,
  send: (order: Order) => void,
): InnerProcess {
  const { id, argv } = order;
  const stdio = [new PassThrough(), new PassThrough(), new PassThrough()] as const;
  const [stdin, stdout, stderr] = stdio;
  let ended = false;
  const child: ChildProcessWithoutNullStreams = Object.assign(new ChildProcess(), {
    stdin,
    stdout,
    stderr,
    stdio: [stdin, stdout, stderr, undefined, undefined] satisfies ChildProcessWithoutNullStreams['stdio'],
    spawnfile: argv[0],
    spawnargs: argv,
    kill(signal: NodeJS.Signals | number = 'SIGTERM'): boolean {
      if (ended) return false;
      send({ type: 'kill', id, signal });
      Object.assign(child, { killed: true });
      return true;
    },
  });

  const sockets = new Map<PassThrough, Socket>();
  for (const [fd, stream] of stdio.entries()) {
    doors.openOnce(`${id}-${fd}`, (socket) => {
      sockets.set(stream, socket);
      stream.on('close', () => socket.end(() => socket.destroy()));
      if (stream === stdin) stdin.pipe(socket).on('close', () => stdin.resume());
      else socket.on('close', () => stream.end()).pipe(stream);
      if (stream.destroyed) socket.destroy();
    });
  }
  const drained = Promise.all([stdout, stderr].map((stream) => new Promise((done) => stream.on('close', done))));

  const end = (exitCode: number | null, signalCode: string | null, announce: () => void): void => {
    if (ended) return;
    ended = true;
    Object.assign(child, { exitCode, signalCode });
    stdin.destroy();
    announce();
    // As Node does, so that output which nobody reads cannot hold back 'close'.
    for (const stream of [stdout, stderr]) stream.resume();
    void drained.then(() => child.emit('close', exitCode, signalCode));
  };
  const exit = (code: number | null, signal: string | null): void =>
    end(code, signal, () => child.emit('exit', code, signal));

  send(order);
  return {
    child,
    receive(report) {
      if (report.type === 'spawned') child.emit('spawn');
      else if (report.type === 'exited') exit(report.code, report.signal);
      else {
        const error = Object.assign(new Error(`spawn ${argv[0]} ${report.code}`), { code: report.code });
        end(-2, null, () => child.emit('error', error));
      }
    },
    abandon() {
      exit(null, 'SIGKILL');
      for (const stream of [stdout, stderr]) if (!sockets.has(stream)) stream.end();
    },
  };
}
