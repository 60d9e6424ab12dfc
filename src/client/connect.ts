import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { createMessageConnection, ResponseError, SocketMessageReader, SocketMessageWriter } from 'vscode-jsonrpc/node';
import type { UnsavedBuffer } from '../common/run/changes.ts';
import type { Editor, EngineCall, EngineInfo, EventsNotification } from '../common/protocol/engine-api.ts';
import type { GomiEvent } from '../common/run/events.ts';
import { reachOrStart } from '../platform/daemon.ts';
import { engineAddress, gomiHome, resolveWorkspace, workspaceStateDir } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';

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
  const log = { file: path.join(stateDir, 'engine.log') };
  const argv = [install.node, ...install.nodeArguments('engine'), workspace] as const;
  const socket = await reachOrStart({ name: 'The engine', argv, home, env, log }, () => {
    const tried = net.connect(engineAddress(stateDir));
    return once(tried, 'connect').then(
      () => tried,
      () => undefined,
    );
  });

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
      throw new EngineStopped(`The engine stopped. Try again; its log is ${log.file}.`, { cause: error });
    }
  };
  // Windows spells it `Path`, and only `process.env` itself finds a name in any case.
  const spelt = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name);
  const defined = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : [[spelt(name), value] as const],
  );
  const hello = { env: Object.fromEntries(defined), editor: editor !== undefined, unattended };
  const info = await call('hello', hello).catch((error: unknown) => {
    // Left open, the connection would keep this process and the engine running.
    socket.destroy();
    throw error;
  });
  return {
    info,
    call,
    onEvents: (listener) =>
      void connection.onNotification('events', ({ events }: EventsNotification) => listener(events)),
    closed,
    close: () => void socket.destroy(),
  };
}
