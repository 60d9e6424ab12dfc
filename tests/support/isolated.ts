// Runs a script in mount and process namespaces of its own. There it can fill small disks, every process that it sees
// is one that it has started, and all of that ends with it.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

const UNSHARE = [...(process.getuid?.() === 0 ? [] : ['--map-root-user']), '--pid', '--kill-child', '--mount-proc'];

export const canIsolate = () => spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

/** The script gets an empty folder in SCRATCH. */
export async function runIsolated(script: string, args: string[] = [], { show = false } = {}) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-isolated-')));
  // The shell stays as the first process, and collects the orphans.
  const command = [...UNSHARE, 'sh', '-c', '"$@"; exit $?', 'sh', process.execPath, script, ...args];
  const output = show ? 'inherit' : 'pipe';
  try {
    return await execa('unshare', command, {
      env: { SCRATCH: scratch },
      stdout: output,
      stderr: output,
      all: true,
      reject: false,
      // unshare ignores gentler signals.
      killSignal: 'SIGKILL',
    });
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}

function scratchFolder(name: string) {
  if (!process.env.SCRATCH || process.ppid !== 1) throw new Error('This script runs only through runIsolated.');
  const dir = path.join(process.env.SCRATCH, name);
  fs.mkdirSync(dir, { recursive: true });
  return dir;
}

/** From inside: a small disk, with an empty folder on it. */
export function smallDisk(name: string, megabytes: number) {
  const top = scratchFolder(name);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'tmpfs', top]);
  const [dir, filler] = [path.join(top, name), path.join(top, 'filler')];
  fs.mkdirSync(dir);
  const free = () => fs.rmSync(filler, { force: true });
  return {
    dir,
    free,
    /** Leaves room for so many pages. */
    fill(pages: number) {
      free();
      const { bavail, bsize } = fs.statfsSync(top);
      // Another process may take some of the room first, which fills the disk just as well.
      spawnSync('fallocate', ['--length', String(Math.max(1, bavail - pages) * bsize), filler]);
    },
  };
}

/** From inside: a clean environment for Gomi. */
export const envWithHome = (home: string) => ({ PATH: process.env.PATH, HOME: scratchFolder('user'), GOMI_HOME: home });

/** From inside: the living processes, but for this script and its shell. */
export function otherProcesses() {
  scratchFolder('');
  const pids = fs.readdirSync('/proc').map(Number);
  return pids.flatMap((pid) => {
    try {
      const command = pid > 1 && pid !== process.pid && fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return command ? [{ pid, command: command.replaceAll('\0', ' ').trim() }] : [];
    } catch {
      return [];
    }
  });
}
