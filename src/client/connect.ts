import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMessageConnection, ResponseError, SocketMessageReader, SocketMessageWriter } from 'vscode-jsonrpc/node';
import type { UnsavedBuffer } from '../common/changes.ts';
import type { Editor, EngineCall, EngineInfo, EventsNotification } from '../common/engine-api.ts';
import type { GomiEvent } from '../common/events.ts';
import { engineAddress, gomiHome, resolveWorkspace, workspaceStateDir } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';

const START_TIMEOUT_MS = 60_000;

export interface ConnectOptions {
  install: Install;
  dir: string;
  env?: NodeJS.ProcessEnv;
  editor?: Editor;
  /** Nobody can answer this client's questions. */
  unattended?: boolean;
}

export interface EngineClient {
  info: EngineInfo;
  call: EngineCall;
  /** Sets the one listener for the events that follow a `subscribe` call. */
  onEvents(listener: (events: GomiEvent[]) => void): void;
  /** Settles when the connection has ended, from either side. */
  closed: Promise<void>;
  close(): void;
}

/** Connects to the workspace's engine, and starts it if none is running. */
export function connectEngine(options: ConnectOptions): Promise<EngineClient> {
  // An engine that is on its way out still takes a connection, and then drops it.
  return greetEngine(options).catch((error: unknown) =>
    error instanceof EngineStopped ? greetEngine(options) : Promise.reject(error),
  );
}

class EngineStopped extends Error {}

async function greetEngine({
  install,
  dir,
  env = process.env,
  editor,
  unattended = false,
}: ConnectOptions): Promise<EngineClient> {
  const workspace = resolveWorkspace(dir);
  const home = gomiHome(env);
  const stateDir = workspaceStateDir(home, workspace);
  const socket = await connectOrSpawn(stateDir, (log) =>
    spawn(install.node, [...install.nodeArguments('engine'), workspace], {
      cwd: home,
      env: { ...env, GOMI_HOME: home },
      detached: true,
      windowsHide: true,
      stdio: ['ignore', log, log],
    }),
  );

  const connection = createMessageConnection(new SocketMessageReader(socket), new SocketMessageWriter(socket));
  const closed = new Promise<void>((resolve) => socket.once('close', resolve)).then(() => connection.dispose());
  if (editor) {
    connection.onRequest('editor.buffers', () => editor.buffers());
    connection.onRequest('editor.liveWorkspace', async () => (await editor.liveWorkspace?.()) ?? null);
    connection.onRequest<boolean, void>('editor.editBuffers', ({ edits }: { edits: UnsavedBuffer[] }) =>
      editor.editBuffers(edits),
    );
  }
  connection.listen();

  const call: EngineCall = async (method, params) => {
    try {
      return await connection.sendRequest(method, params);
    } catch (error) {
      if (error instanceof ResponseError && !socket.destroyed) throw new Error(error.message);
      throw new EngineStopped(`The engine stopped. Try again; its log is ${logFile(stateDir)}.`, { cause: error });
    }
  };
  // Windows spells it `Path`, and only `process.env` itself finds a name in any case.
  const spelt = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name);
  const defined = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : [[spelt(name), value] as const],
  );
  return {
    info: await call('hello', { env: Object.fromEntries(defined), editor: editor !== undefined, unattended }),
    call,
    onEvents: (listener) =>
      void connection.onNotification('events', ({ events }: EventsNotification) => listener(events)),
    closed,
    close: () => void socket.destroy(),
  };
}

const logFile = (stateDir: string): string => path.join(stateDir, 'engine.log');

async function connectOrSpawn(stateDir: string, start: (log: number) => ReturnType<typeof spawn>): Promise<net.Socket> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  let engine: ReturnType<typeof spawn> | undefined;
  while (Date.now() < deadline) {
    const socket = net.connect(engineAddress(stateDir));
    if (await once(socket, 'connect').catch(() => false)) return socket;
    // An engine exits with 0 when another holds the lock. That one may be on its way out, so start one again.
    if (engine && (engine.exitCode || engine.signalCode)) {
      const reason = readFileSync(logFile(stateDir), 'utf8').trim().split('\n').at(-1);
      throw new Error(
        `The engine could not start: ${reason || `it could write no reason to ${logFile(stateDir)}. Is the disk full?`}`,
      );
    }
    if (!engine || engine.exitCode === 0) {
      mkdirSync(stateDir, { recursive: true, mode: 0o700 });
      const log = openSync(logFile(stateDir), 'a', 0o600);
      engine = start(log);
      closeSync(log);
      await once(engine, 'spawn');
      engine.unref();
    }
    await sleep(15);
  }
  throw new Error(`The engine did not answer within ${START_TIMEOUT_MS / 1000} s. See ${logFile(stateDir)}.`);
}
