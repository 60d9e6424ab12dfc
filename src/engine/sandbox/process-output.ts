import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { tail } from '../../common/text/text.ts';

/** Keeps the last `max` characters of a stream, however much passes through it. */
export function keepTail(stream: Readable, max: number): () => string {
  let text = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    text += chunk;
    // Each cut copies what is kept, so there is one for every `max` characters and not one for every chunk.
    if (text.length > 2 * max) text = text.slice(-max);
  });
  return () => stripVTControlCharacters(text.slice(-max)).trim();
}

/**
 * Passes on each line of a process's output until it has ended, in bounded memory: of a line longer than `maxChars`, only
 * the start. Call it in the turn in which the process starts.
 */
export async function readLines(
  child: ChildProcessWithoutNullStreams,
  { maxChars, signal }: { maxChars: number; signal?: AbortSignal },
  take: (line: string, stream: 'stdout' | 'stderr') => void,
): Promise<void> {
  const unfinished = { stdout: '', stderr: '' };
  const pass = (line: string, stream: keyof typeof unfinished): void =>
    take(stripVTControlCharacters(line.slice(0, maxChars)).trimEnd(), stream);
  const streams = ['stdout', 'stderr'] as const;
  for (const stream of streams) {
    child[stream].setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = unfinished[stream] + (unfinished[stream].length < maxChars ? lines[0] : '');
      unfinished[stream] = lines.pop() ?? '';
      for (const line of lines) pass(line, stream);
    });
  }
  const closed = once(child, 'close').catch(() => {});
  await once(child, 'exit', { signal });
  // Something that it left running may hold the pipes open for good.
  await Promise.race([closed, sleep(1000)]);
  for (const stream of streams) pass(unfinished[stream], stream);
}

/** Why a process that has ended is a failure, with the end of what it printed. */
export function exitError(name: string, child: ChildProcess, output: string): Error {
  const how = child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${child.exitCode}`;
  return new Error(`${name} ${how}${output ? `: ${tail(output, 2000)}` : ' and printed nothing.'}`);
}
