// Where there is no process namespace, this ends a sandbox's processes once its input closes, which also happens when
// the engine is killed. Each line of input is a session that the engine has started (+PID) or seen vanish (-PID).
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

interface Running {
  pid: number;
  parent: number;
  /** The session on Linux, and the process group elsewhere. */
  leader: number;
  environment: string;
}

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
      const stat = /^\d+$/.test(pid) ? readProc(pid, 'stat') : '';
      const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (!state || state === 'Z') return [];
      return { pid: +pid, parent: Number(parent), leader: Number(session), environment: readProc(pid, 'environ') };
    });
  }
  const table = execFileSync('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,command='], { maxBuffer: 1 << 28 });
  return [...table.toString().matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s](.*)$/gm)].map(
    ([, pid, parent, group, environment = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      leader: Number(group),
      environment,
    }),
  );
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
