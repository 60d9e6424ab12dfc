import { createInterface } from 'node:readline/promises';

/** Text from agents and files must not move the cursor or rewrite what the user has already read. */
export const printable = (text: string): string => text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, '�');

export const say = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

/** Progress goes to standard error, so that standard output holds only the result. */
export const tell = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

export const sayJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value)}\n`);

export const isInteractive = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

export async function askLine(prompt: string, signal?: AbortSignal): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  try {
    return (await lines.question(printable(prompt), { signal })).trim();
  } finally {
    lines.close();
  }
}

export const isYes = (answer: string): boolean => /^y(es)?$/i.test(answer);
