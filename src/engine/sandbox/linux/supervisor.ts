import { spawn, type ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { CLOSED } from '../host-processes.ts';
import type { Doors } from './doors.ts';
import { startInner, type InnerProcess } from './inner-process.ts';
import { reportSchema, type Order, type Report } from './messages.ts';

/** The engine's end of the sandbox's first program. */
export interface Supervisor extends AsyncDisposable {
  send(order: Order): void;
  spawn(argv: readonly string[], cwd: string, env: Record<string, string>): InnerProcess['child'];
  reset(keep: ChildProcess | undefined): Promise<boolean>;
  onListening(listener: (ports: number[]) => void): void;
}

const START_LIMIT_MS = 60_000;
/** bubblewrap reads the whole mount table again for each mount, which counts where there are thousands. */
const START_MS_PER_ARGUMENT = 20;
/** An agent can stop the first program with a signal, and then no answer comes. */
const RESET_LIMIT_MS = 15_000;
const infoSchema = z.object({ 'child-pid': z.number().int().min(2) });

export async function startSupervisor(
  bwrap: string,
  args: readonly string[],
  doors: Doors,
  start: Extract<Order, { type: 'start' }>,
): Promise<Supervisor> {
  // No environment: processes inside can read that of bubblewrap's own first process.
  const outer = spawn(bwrap, ['--info-fd', '3', ...args], { env: {}, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
  const firstPid = json(outer.stdio[3] as Readable)
    .then((info) => infoSchema.parse(info)['child-pid'])
    .catch(() => undefined);
  const processes = new Map<number, InnerProcess>();
  const ready = Promise.withResolvers<void>();
  let onListening: ((ports: number[]) => void) | undefined;
  const resets: ((fresh: boolean) => void)[] = [];
  let lastId = 0;
  let ended = false;
  let complaint = '';

  const send = (order: Order): void => void outer.stdin.write(`${JSON.stringify(order)}\n`);
  outer.stdin.on('error', () => outer.stdin.destroy());
  outer.on('error', (error) => (complaint = error.message));
  outer.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-2000)));
  createInterface({ input: outer.stdout }).on('line', (line) => {
    const report = parseReport(line);
    if (report?.type === 'ready') ready.resolve();
    else if (report?.type === 'listening') onListening?.(report.ports);
    else if (report?.type === 'reset') resets.shift()?.(report.fresh);
    else if (report) processes.get(report.id)?.receive(report);
  });
  const closed = new Promise<void>((resolve) => {
    outer.on('close', () => {
      ended = true;
      ready.reject(new Error(`The sandbox did not start: ${complaint.trim() || 'bubblewrap gave no reason'}`));
      for (const inner of processes.values()) inner.abandon();
      for (const answer of resets) answer(false);
      resolve();
    });
  });
  // The kernel lets a namespace's first process finish only after all the others, and bubblewrap waits for that one.
  const stop = async (): Promise<void> => {
    const pid = await firstPid;
    try {
      if (pid && outer.exitCode === null && outer.signalCode === null) process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
    await closed;
  };

  send(start);
  const allowedMs = START_LIMIT_MS + args.length * START_MS_PER_ARGUMENT;
  const limit = setTimeout(() => {
    complaint ||= `it took more than ${Math.round(allowedMs / 1000)} s. Try again when the machine is less busy.`;
    outer.kill('SIGKILL');
  }, allowedMs);
  await ready.promise.finally(() => clearTimeout(limit));
  return {
    send,
    spawn(argv, cwd, env) {
      if (ended) throw new Error(CLOSED);
      const id = ++lastId;
      const inner = startInner({ type: 'spawn', id, argv, cwd, env }, doors, send);
      processes.set(id, inner);
      return inner.child.on('close', () => processes.delete(id));
    },
    async reset(keep) {
      const kept = [...processes].find(([, { child }]) => child === keep)?.[0];
      if (ended || (keep && kept === undefined)) return false;
      const answer = Promise.withResolvers<boolean>();
      resets.push(answer.resolve);
      send({ type: 'reset', keep: kept });
      const silence = setTimeout(answer.resolve, RESET_LIMIT_MS, false);
      return answer.promise.finally(() => clearTimeout(silence));
    },
    onListening: (listener) => (onListening = listener),
    [Symbol.asyncDispose]: stop,
  };
}

function parseReport(line: string): Report | undefined {
  try {
    return reportSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
