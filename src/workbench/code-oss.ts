import { Console } from 'node:console';
import { createWriteStream } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { enableCompileCache } from 'node:module';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { giveBackMemory, STARTED_MS } from '../platform/give-back-memory.ts';
import type { Install } from '../platform/install.ts';
import { keepLogShort, openLogFile } from '../platform/log-file.ts';

/** Upstream's server, without a listener or any authentication of its own. */
export interface CodeOssServer {
  handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void>;
  handleUpgrade(request: IncomingMessage, socket: Duplex): void;
  dispose(): void;
}

interface ServerMain {
  loadCodeWithNls(): Promise<{ createServer(address: null, args: object): Promise<CodeOssServer> }>;
}

/** Loads Code - OSS into this process, which it then takes over: its console, and its handling of uncaught errors. */
export async function loadCodeOss(install: Install, dir: string): Promise<CodeOssServer> {
  const cache = path.join(dir, 'compile-cache');
  enableCompileCache(cache);
  // Upstream's processes inherit these flags. A variable would also reach the user's terminals.
  const child = pathToFileURL(install.program('workbench-child'));
  child.searchParams.set('cache', cache);
  process.execArgv.push(`--import=${child.href}`);
  // Upstream logs to standard output, where `gomi serve` promises one line.
  const log = path.join(dir, 'console.log');
  globalThis.console = new Console(createWriteStream(log, { fd: openLogFile(log, { fresh: true }) }));
  keepLogShort(log);

  // An import of `http` reads all that it exports, and these three would load a whole HTTP client for nothing.
  for (const name of ['WebSocket', 'CloseEvent', 'MessageEvent'])
    Object.defineProperty(process.getBuiltinModule('node:http'), name, { value: undefined });
  setTimeout(giveBackMemory, STARTED_MS).unref();

  // Without this variable, importing the module starts upstream's own listener.
  process.env.CODE_SERVER_PARENT_PID = String(process.pid);
  const main = (await import(pathToFileURL(path.join(install.codeOss, 'out/server-main.js')).href)) as ServerMain;
  delete process.env.CODE_SERVER_PARENT_PID;

  return (await main.loadCodeWithNls()).createServer(null, {
    _: [],
    'user-data-dir': path.join(dir, 'data'),
    'extensions-dir': path.join(dir, 'extensions'),
    'without-connection-token': true,
    'without-browser-env-var': true,
    'accept-server-license-terms': true,
    // Gomi is started from a shell, so it has the user's environment already.
    'force-disable-user-env': true,
    'telemetry-level': 'off',
    'disable-update-check': true,
    'disable-getting-started-override': true,
    'disable-websocket-compression': true,
  });
}
