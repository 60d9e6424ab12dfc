// Runs a script in mount and process namespaces of its own. There it can fill small disks, every process that it sees
// is one that it has started, and all of that ends with it.
import assert from 'node:assert/strict';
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

/** From inside: an empty folder. */
export function scratchFolder(name: string) {
  if (!process.env.SCRATCH || process.ppid !== 1) throw new Error('This script runs only through runIsolated.');
  const dir = path.join(process.env.SCRATCH, name);
  fs.mkdirSync(dir, { recursive: true });
  return dir;
}

/** From inside: an empty folder on a disk of its own, which is filled by shrinking it. */
export function smallDisk(name: string) {
  const dir = scratchFolder(name);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=2g', 'tmpfs', dir]);
  const resize = (size: number | string) => spawnSync('mount', ['-o', `remount,size=${size}`, dir]).status === 0;
  return {
    dir,
    free: () => assert.ok(resize('2g')),
    /** Leaves room for so many pages. */
    fill(pages: number) {
      // It fails if another process has written more meanwhile.
      for (let tries = 0; tries < 100; tries++) {
        const { blocks, bfree, bsize } = fs.statfsSync(dir);
        if (resize((blocks - bfree + pages) * bsize)) return;
      }
      assert.fail(`${dir} could not be filled.`);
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
