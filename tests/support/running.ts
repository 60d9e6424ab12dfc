import fs from 'node:fs';

/** The ids of the processes on this machine whose command line is exactly `argv`, inside a sandbox or not. */
export function processesRunning(argv: string[]) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `${argv.join('\0')}\0`;
    } catch {
      return false;
    }
  });
}
