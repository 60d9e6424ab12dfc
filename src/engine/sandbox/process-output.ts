import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { tail } from '../../common/text.ts';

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

/** Why a process that has ended is a failure, with the end of what it printed. */
export function exitError(name: string, child: ChildProcess, output: string): Error {
  const how = child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${child.exitCode}`;
  return new Error(`${name} ${how}${output ? `: ${tail(output, 2000)}` : ' and printed nothing.'}`);
}
