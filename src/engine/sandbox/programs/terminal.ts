// Runs in the user's terminal, and joins it to a pseudo-terminal inside a sandbox.
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { TerminalInput, TerminalOutput } from '../linux/messages.ts';

const outputSchema: z.ZodType<TerminalOutput> = z.union([
  z.object({ output: z.string() }),
  z.object({ exit: z.number().int() }),
]);
const { stdin, stdout } = process;

function send(socket: net.Socket, message: TerminalInput): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

async function attach(address: string): Promise<number | undefined> {
  // By a relative path, as the whole one may be too long for a socket.
  process.chdir(path.dirname(address));
  const socket = net.connect({ path: path.basename(address) });
  const sendSize = (): void =>
    send(socket, { columns: stdout.columns || 80, rows: stdout.rows || 24, term: process.env.TERM ?? 'xterm' });
  sendSize();
  stdout.on('resize', sendSize);
  if (stdin.isTTY) stdin.setRawMode(true);
  stdin.on('data', (bytes) => send(socket, { input: bytes.toString('base64') }));
  stdin.on('end', () => send(socket, { input: btoa('\x04') }));
  for await (const line of createInterface({ input: socket })) {
    const message = outputSchema.parse(JSON.parse(line));
    if ('exit' in message) return message.exit;
    stdout.write(Buffer.from(message.output, 'base64'));
  }
  return undefined;
}

const exit = await attach(process.argv[2] ?? '').catch(() => undefined);
stdout.write(exit === undefined ? '\r\nThe sandbox has closed.\r\n' : '', () => process.exit(exit ?? 1));
