import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { shellLine } from '../../platform/start-program.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { findingsReader, type Findings } from './findings.ts';

export const MAX_LOG_CHARS = 100_000;
const MAX_LINE_CHARS = 1000;

export interface Outcome {
  /** The exit status, or the signal that ended it. */
  ending: number | string;
  findings: Findings;
  /** The end of the output. */
  log: string;
}

/** Runs a shell line in a sandbox and reads its output as it comes, in bounded memory. Closing the sandbox ends it. */
export async function runCommand(sandbox: Sandbox, line: string, signal: AbortSignal): Promise<Outcome> {
  signal.throwIfAborted();
  const child = sandbox.spawn(shellLine(line), {
    // This keeps test runners out of their watch modes.
    CI: '1',
    NO_COLOR: '1',
    // Debian's pip refuses to install outside a virtual environment. Here that goes to a home folder that is thrown away.
    ...(sandbox.confinement !== 'none' && { PIP_BREAK_SYSTEM_PACKAGES: '1' }),
  });
  child.stdin.on('error', () => {}).end();
  const reader = findingsReader();
  // Without mounts, each run has paths of its own.
  const plain = (text: string): string =>
    stripVTControlCharacters(text.slice(0, MAX_LINE_CHARS))
      .replaceAll(sandbox.cwd + path.sep, './')
      .replaceAll(sandbox.cwd, '.')
      .replaceAll(sandbox.temp.inside, '/tmp')
      .trimEnd();
  let log = '';
  const finishers = [child.stdout, child.stderr].map((stream) => {
    const readLine = reader.stream();
    let unfinished = '';
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      log = (log + chunk).slice(-MAX_LOG_CHARS);
      const lines = (unfinished + chunk).split('\n');
      unfinished = lines.pop()?.slice(0, MAX_LINE_CHARS) ?? '';
      for (const text of lines) readLine(plain(text));
    });
    return () => readLine(plain(unfinished));
  });
  const closed = once(child, 'close').catch(() => {});
  await once(child, 'exit', { signal });
  // Something that it left running may hold the pipes open for good.
  await Promise.race([closed, sleep(1000)]);
  for (const finish of finishers) finish();
  const ending = child.exitCode ?? child.signalCode ?? 'unknown';
  return { ending, findings: reader.findings(), log: stripVTControlCharacters(log) };
}
