// Runs inside the sandbox, where a link that an agent has left cannot lead a removal to any file of the user's.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesIn } from '../real-paths.ts';
import { mountPointsIn } from './proc-tables.ts';

const MAX_ROUNDS = 400;

/** Ends every process but these. False if some would not end. */
export async function endProcessesExcept(spared: readonly (number | undefined)[]): Promise<boolean> {
  // Again and again, as a process can fork while the list is read.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const left = fs
      .readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && !spared.includes(pid) && isRunning(pid));
    if (left.length === 0) return true;
    for (const pid of left) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has ended by itself.
      }
    }
    await sleep(5);
  }
  return false;
}

function isRunning(pid: number): boolean {
  try {
    const status = fs.readFileSync(`/proc/${pid}/status`, 'latin1');
    // A process whose first thread has ended looks like a zombie while the others work on.
    return !/^State:\tZ/m.test(status) || !/^Threads:\t1$/m.test(status);
  } catch {
    return false;
  }
}

/**
 * Notes what the writable `places` hold now. The function that it returns removes all that has been added since, but for
 * `kept`, and says whether that has brought the first state back.
 */
export function rememberFiles(places: readonly string[], kept: string): () => boolean {
  const mounts = mountTable();
  const mountPoints = new Set(mountPointsIn(mounts));
  const known = new Map<string, string>();
  const folders: string[] = [];
  const note = (file: string): void => {
    known.set(file, identity(file));
    if (!fs.lstatSync(file).isDirectory()) return;
    folders.push(file);
    for (const inner of filesIn(file)) if (!mountPoints.has(inner)) note(inner);
  };
  places.forEach(note);

  const isChanged = (): boolean => [...known].some(([file, was]) => identity(file) !== was);
  const added = (): string[] =>
    folders.flatMap(filesIn).filter((file) => !known.has(file) && !mountPoints.has(file) && file !== kept);
  return () => {
    if (mountTable() !== mounts || isChanged() || hasSharedMemory()) return false;
    for (const file of added()) remove(file);
    return added().length === 0;
  };
}

function mountTable(): string {
  return fs.readFileSync('/proc/self/mountinfo', 'utf8');
}

function identity(file: string): string {
  const stats = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.ino, stats.mode, stats.isDirectory() ? 0 : stats.ctimeNs].join() : '';
}

/** System V's objects outlive the process that made them. Each table has one line of headings. */
function hasSharedMemory(): boolean {
  return filesIn('/proc/sysvipc').some((table) => fs.readFileSync(table, 'latin1').trim().includes('\n'));
}

function remove(file: string): void {
  try {
    fs.rmSync(file, { recursive: true });
  } catch {
    // Go makes its module cache read-only.
    spawnSync('/bin/sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', file], { stdio: 'ignore' });
  }
}
