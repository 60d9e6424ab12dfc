// The first program in a bubblewrap sandbox. It starts the others, so that they share its mounts and its network.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { endProcessesExcept, rememberFiles } from '../linux/fresh-state.ts';
import { listeningPorts } from '../linux/listening-ports.ts';
import type { Order, Report } from '../linux/messages.ts';
import { closableServer, join, listenOn, LOOPBACK } from '../network/sockets.ts';

// Agents stop their dev servers with `pkill node`.
process.title = 'gomi-sandbox';

const children = new Map<number, ChildProcess>();
let doors = '';
let restoreFiles = (): boolean => false;

function report(message: Report): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

function enter(door: string): net.Socket {
  return net.connect({ path: path.join(doors, door), allowHalfOpen: true });
}

async function start(order: Extract<Order, { type: 'start' }>): Promise<void> {
  doors = order.doors;
  restoreFiles = rememberFiles(order.places, '/tmp/agent');
  for (const { port, door } of order.forwards) {
    for (const host of ['127.0.0.1', '::1']) {
      await listenOn(closableServer((socket) => join(socket, enter(door))).server, port, host);
    }
  }
  if (order.watchPorts) {
    let last = '';
    setInterval(() => {
      const ports = listeningPorts().filter((port) => !order.forwards.some((forward) => forward.port === port));
      if (ports.join() !== last) report({ type: 'listening', ports });
      last = ports.join();
    }, 200);
  }
  report({ type: 'ready' });
}

async function run({ id, argv: [file = '', ...args], cwd, env }: Extract<Order, { type: 'spawn' }>): Promise<void> {
  // Paused, so that no input is read here: the program gets the sockets themselves.
  const stdio = [0, 1, 2].map((fd) => enter(`${id}-${fd}`).pause());
  try {
    await Promise.all(stdio.map((socket) => once(socket, 'connect')));
    const child = spawn(file, args, { cwd, env, stdio, detached: true });
    await once(child, 'spawn');
    children.set(id, child);
    report({ type: 'spawned', id });
    child.on('exit', (code, signal) => {
      children.delete(id);
      report({ type: 'exited', id, code, signal });
    });
  } catch (error) {
    report({ type: 'failed', id, code: (error as NodeJS.ErrnoException).code ?? 'EINVAL' });
  } finally {
    for (const socket of stdio) socket.destroy();
  }
}

/** The whole group, so that a shell takes the commands that it runs with it. */
function kill({ id, signal }: Extract<Order, { type: 'kill' }>): void {
  const pid = children.get(id)?.pid;
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // It has just ended by itself.
  }
}

async function reset(keep: number | undefined): Promise<boolean> {
  const kept = keep === undefined ? undefined : children.get(keep);
  // The first process is bubblewrap's.
  const ended = await endProcessesExcept([1, process.pid, kept?.pid]);
  return ended && restoreFiles() && (keep === undefined || children.has(keep));
}

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line) as Order;
  if (order.type === 'start') await start(order);
  else if (order.type === 'spawn') await run(order);
  else if (order.type === 'kill') kill(order);
  else if (order.type === 'reset') report({ type: 'reset', fresh: await reset(order.keep).catch(() => false) });
  else join(enter(order.door), net.connect({ ...LOOPBACK, port: order.port, allowHalfOpen: true }));
}
process.exit();
