import { addAbortListener } from 'node:events';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { shellLine } from '../../platform/start-program.ts';
import { readLines } from '../sandbox/process-output.ts';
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

/**
 * Runs a shell line in a sandbox and reads its output as it comes, in bounded memory. Closing the sandbox ends it. If the
 * signal aborts, this throws, and `onStopped` gets the end of the output so far.
 */
export async function runCommand(
  sandbox: Sandbox,
  line: string,
  signal: AbortSignal,
  onStopped?: (log: string) => void,
): Promise<Outcome> {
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
    text
      .replaceAll(sandbox.cwd + path.sep, './')
      .replaceAll(sandbox.cwd, '.')
      .replaceAll(sandbox.temp.inside, '/tmp');
  let log = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk: string) => (log = (log + chunk).slice(-MAX_LOG_CHARS)));
  using _stopping = addAbortListener(signal, () => onStopped?.(stripVTControlCharacters(log)));
  const readers = { stdout: reader.stream(), stderr: reader.stream() };
  await readLines(child, { maxChars: MAX_LINE_CHARS, signal }, (text, stream) => readers[stream](plain(text)));
  const ending = child.exitCode ?? child.signalCode ?? 'unknown';
  return { ending, findings: reader.findings(), log: stripVTControlCharacters(log) };
}
