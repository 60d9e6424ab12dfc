import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { findProgram, installCommand } from '../../platform/programs.ts';

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Buffer | AsyncIterable<Buffer>;
  /** Takes the output piece by piece, in which case none is returned. */
  onOutput?: (chunk: Buffer) => void;
}

/** git, in one repository. */
export type Git = (args: readonly string[], options?: Partial<GitOptions>) => Promise<Buffer>;

/**
 * A repository's configuration can name programs and remotes. None of them may run or be reached on Gomi's account.
 * Before 2.36, git takes `core.fsmonitor=false` for a program named false.
 */
const INERT = ['-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null'];
/** Unlike `protocol.allow`, an empty list of protocols also outranks a `protocol.NAME.allow` in the configuration. */
const INERT_ENV = { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0' };
/** Any other GIT_ variable, such as the GIT_INDEX_FILE of a hook that started Gomi, would aim git somewhere else. */
const INHERITED =
  /^(?!GIT_)|^GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|(KEY|VALUE)_\d+)$|^GIT_(EXEC_PATH|DISCOVERY_ACROSS_FILESYSTEM)$/;

/** The one place where the engine runs git. Throws git's own message if it fails. */
export async function runGit(args: readonly string[], { cwd, env, input = '', onOutput }: GitOptions): Promise<Buffer> {
  const program = findProgram('git');
  if (!program) throw new Error(`git is not installed. Install it with: ${installCommand('git')}`);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const child = spawn(program, [...INERT, ...args], {
    cwd,
    env: { ...inherited, LC_ALL: 'C', ...INERT_ENV, ...env },
    windowsHide: true,
  });
  const chunks: Buffer[] = [];
  const read = async (): Promise<void> => {
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      if (onOutput) onOutput(chunk);
      else chunks.push(chunk);
    }
  };
  const [closed, written, output, stderr] = await Promise.allSettled([
    once(child, 'close'),
    pipeline(input instanceof Readable ? input : Readable.from(input, { objectMode: false }), child.stdin),
    read().catch((error: unknown) => {
      child.kill();
      throw error;
    }),
    text(child.stderr),
  ]);
  if (closed.status === 'rejected') throw closed.reason;
  if (output.status === 'rejected') throw output.reason;
  // A git that has stopped reading breaks the pipe, and then its own message says more.
  if (written.status === 'rejected' && !hasCode(written.reason, 'EPIPE', 'EOF', 'ERR_STREAM_PREMATURE_CLOSE'))
    throw written.reason;
  if (child.exitCode === 0) return Buffer.concat(chunks);
  const said = stderr.status === 'fulfilled' ? stderr.value.trim() : '';
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  throw new Error(`git ${command} failed in ${cwd}: ${said || (child.signalCode ?? `status ${child.exitCode}`)}`);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
