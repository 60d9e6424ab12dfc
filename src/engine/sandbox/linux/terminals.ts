import { once } from 'node:events';
import type { Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Sandbox, SandboxOptions } from '../sandbox.ts';
import { makeDoors } from './doors.ts';
import type { TerminalOutput } from './messages.ts';

export interface Terminals extends Pick<Sandbox, 'launch'> {
  /** Prints a line in each open terminal. */
  announce(text: string): void;
}

export function serveTerminals(
  { install, scratch, env }: SandboxOptions,
  spawn: Sandbox['spawn'],
  cleanup: AsyncDisposableStack,
): Terminals {
  const doors = makeDoors(path.join(scratch, 'terminals'), cleanup);
  const open = new Set<Socket>();
  let count = 0;
  const print = (socket: Socket, text: string): void => {
    const message: TerminalOutput = { output: Buffer.from(`\r\n[Gomi] ${text}\r\n`).toString('base64') };
    if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
  };
  const attach = async (socket: Socket, argv: readonly string[]): Promise<void> => {
    // Bun would otherwise load the project's .env and bunfig.toml.
    const bun = [install.bun, '--no-install', '--no-env-file', '--config=/dev/null'];
    const pty = spawn([...bun, install.program('sandbox-pty'), JSON.stringify(argv)]);
    open.add(socket);
    socket.on('close', () => pty.stdin.end()).pipe(pty.stdin);
    pty.stderr.resume();
    // By whole lines, so that an announcement never lands inside a message.
    createInterface({ input: pty.stdout }).on('line', (line) => {
      if (socket.writable && !socket.write(`${line}\n`)) pty.stdout.pause();
    });
    socket.on('drain', () => pty.stdout.resume());
    const [code] = (await once(pty, 'close')) as [number | null];
    if (code) print(socket, `Could not start ${argv[0]} in the sandbox. Check that it is installed and on the PATH.`);
  };
  return {
    announce: (text) => open.forEach((socket) => print(socket, text)),
    launch(argv) {
      const name = String(++count);
      doors.open(name, (socket) => {
        void attach(socket, argv)
          .catch(() => print(socket, 'Could not open a terminal in the sandbox.'))
          .finally(() => {
            open.delete(socket);
            socket.end();
          });
      });
      return {
        file: install.node,
        args: [install.program('sandbox-terminal'), path.join(doors.dir, name)],
        cwd: scratch,
        env: { TERM: env.TERM ?? 'xterm-256color' },
      };
    },
  };
}
