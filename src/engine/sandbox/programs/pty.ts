// Runs inside a sandbox, on Bun, which can open a pseudo-terminal. A terminal of its own gives a shell job control,
// and keeps it from typing into the user's.
import { createInterface } from 'node:readline';
import type { TerminalInput, TerminalOutput } from '../linux/messages.ts';

interface Terminal {
  write(bytes: Uint8Array): void;
  resize(columns: number, rows: number): void;
}
interface TerminalOptions {
  cols: number;
  rows: number;
  data(terminal: Terminal, bytes: Uint8Array): void;
  exit(): void;
}
interface Program {
  terminal: Terminal;
  exited: Promise<number>;
  kill(signal: string): void;
}
declare const Bun: { spawn(argv: string[], options: { env: NodeJS.ProcessEnv; terminal: TerminalOptions }): Program };

process.title = 'gomi-terminal';

function send(message: TerminalOutput, then?: () => void): void {
  process.stdout.write(`${JSON.stringify(message)}\n`, then);
}

function start(columns: number, rows: number, term: string): Program {
  const drained = Promise.withResolvers<void>();
  const program = Bun.spawn(JSON.parse(process.argv[2] ?? '') as string[], {
    env: { ...process.env, TERM: term },
    terminal: {
      cols: columns,
      rows,
      data: (_terminal, bytes) => send({ output: Buffer.from(bytes).toString('base64') }),
      exit: () => drained.resolve(),
    },
  });
  void program.exited.then(async (exit) => {
    // A background job can hold the terminal open for ever.
    setTimeout(drained.resolve, 200);
    await drained.promise;
    send({ exit }, () => process.exit());
  });
  return program;
}

let program: Program | undefined;
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line) as TerminalInput;
  if ('input' in message) program?.terminal.write(Buffer.from(message.input, 'base64'));
  else if (program) program.terminal.resize(message.columns, message.rows);
  else program = start(message.columns, message.rows, message.term);
}
program?.kill('SIGHUP');
process.exit();
