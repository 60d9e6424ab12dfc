// The processes that the reaper chooses from, without the zombies.

export interface Running {
  pid: number;
  parent: number;
  /** The session on Linux, and the process group elsewhere. */
  leader: number;
  environment: string;
}

/** From Linux's `/proc/PID/stat`, in which the name stands in brackets and may hold any character. */
export function processInStat(stat: string): Omit<Running, 'environment'> | undefined {
  const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return state && state !== 'Z' ? { pid: parseInt(stat), parent: Number(parent), leader: Number(session) } : undefined;
}

export const PS_ARGUMENTS = ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,command='];

/** From what `ps` prints with those arguments. */
export function processesInPs(table: string): Running[] {
  return table.split('\n').flatMap((row) => {
    const [, pid, parent, group, environment = ''] = /^ *(\d+) +(\d+) +(\d+) +[^Z\s](.*)$/s.exec(row) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), leader: Number(group), environment } : [];
  });
}
