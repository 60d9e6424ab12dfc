import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { spawn as crossSpawn } from 'cross-spawn';

const CMD = ['cmd.exe', '/d', '/s', '/c'];

/** The arguments that have the system's shell run a line. */
export const shellLine = (line: string): string[] =>
  process.platform === 'win32' ? [...CMD, line] : ['/bin/sh', '-c', line];

/** Starts a program with pipes, as the leader of a process group where the system has those. */
export function startProgram(
  argv: readonly string[],
  place: { cwd: string; env: NodeJS.ProcessEnv },
): ChildProcessWithoutNullStreams {
  const [file = '', ...args] = argv;
  if (process.platform !== 'win32') return spawn(file, args, { ...place, detached: true });
  // Not detached: a program without a console gives each of its children a window.
  const options = { ...place, windowsHide: true };
  // cmd.exe does not read quotes as other programs do, and Node writes them its way only for `shell`.
  if (CMD.every((word, index) => argv[index] === word))
    return spawn(argv.slice(CMD.length).join(' '), { ...options, shell: true });
  // npm installs every command as a .cmd file, which Node neither finds nor starts.
  return crossSpawn(file, args, options);
}
