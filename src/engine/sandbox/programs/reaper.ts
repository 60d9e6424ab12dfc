// Where there is no process namespace, this ends a sandbox's processes once its input closes, which also happens when
// the engine is killed. Each line of input is a session that the engine has started (+PID) or seen vanish (-PID).
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesInPs, processInStat, PS_ARGUMENTS, type Running } from './process-table.ts';

process.title = 'gomi-reaper';
const mark = `GOMI_SANDBOX=${process.env.GOMI_REAP}`;
const leaders = new Set<number>();

function readProc(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

function running(): Running[] {
  if (process.platform === 'linux') {
    return readdirSync('/proc').flatMap((pid) => {
      const found = /^\d+$/.test(pid) && processInStat(readProc(pid, 'stat'));
      return found ? { ...found, environment: readProc(pid, 'environ') } : [];
    });
  }
  return processesInPs(execFileSync('/bin/ps', PS_ARGUMENTS, { maxBuffer: 1 << 28 }).toString());
}

/** Those that carry the mark or are in one of the sessions, and all their descendants. */
function members(): Set<number> {
  const all = running();
  const children = Map.groupBy(all, ({ parent }) => parent);
  const found = new Set(all.filter((one) => leaders.has(one.leader) || one.environment.includes(mark)).map(pidOf));
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child.pid);
  return found;
}

function pidOf({ pid }: Running): number {
  return pid;
}

for await (const line of createInterface({ input: process.stdin })) {
  const pid = Number(line);
  if (pid > 0) leaders.add(pid);
  else leaders.delete(-pid);
}

if (process.platform === 'win32') {
  for (const pid of leaders) spawnSync('taskkill', ['/T', '/F', '/PID', String(pid)], { windowsHide: true });
} else {
  // Again and again, as a process can fork while the list is read. One that has become root's cannot be ended.
  for (let round = 0, left = members(); left.size > 0 && round < 200; round++, left = members()) {
    for (const pid of left) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has ended by itself.
      }
    }
    await sleep(10);
  }
}
