import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { shellLine } from '../agents/command-runner.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { failureIn } from './failed-tests.ts';

const MAX_LOG_CHARS = 100_000;
const MAX_LINE_CHARS = 2000;
const MAX_FAILURES = 10_000;

export interface Outcome {
  passed: boolean;
  /** The failures that the output names. */
  failures: Set<string>;
  /** The end of the output. */
  log: string;
}

/** Runs a shell line in a sandbox and reads its output as it comes, in bounded memory. Closing the sandbox ends it. */
export async function runCommand(sandbox: Sandbox, line: string, signal: AbortSignal): Promise<Outcome> {
  signal.throwIfAborted();
  // CI keeps test runners out of their watch modes.
  const child = sandbox.spawn(shellLine(line), { CI: '1', NO_COLOR: '1' });
  child.stdin.on('error', () => {}).end();
  const failures = new Set<string>();
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    let unfinished = '';
    const read = (chunk: string): void => {
      const lines = (unfinished + chunk).split('\n');
      unfinished = lines.pop()?.slice(0, MAX_LINE_CHARS) ?? '';
      for (const text of lines) {
        const failure = failureIn(stripVTControlCharacters(text.slice(0, MAX_LINE_CHARS)).trimEnd());
        if (failure && failures.size < MAX_FAILURES) failures.add(failure);
      }
    };
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      log = (log + chunk).slice(-MAX_LOG_CHARS);
      read(chunk);
    });
    stream.on('end', () => read('\n'));
  }
  const closed = once(child, 'close').catch(() => {});
  await once(child, 'exit', { signal });
  // Something that it left running may hold the pipes open for good.
  await Promise.race([closed, sleep(1000)]);
  return { passed: child.exitCode === 0, failures, log: stripVTControlCharacters(log) };
}
