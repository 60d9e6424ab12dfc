// Loaded first in each process that Code - OSS forks: the extension hosts, the file watchers and the terminals' host.
import { enableCompileCache, flushCompileCache } from 'node:module';
import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { WINDOW_PRESENCE } from '../common/protocol/window-protocol.ts';
import { giveBackMemory, STARTED_MS } from '../platform/give-back-memory.ts';

/** Time for extensions to deactivate. */
const LAST_WORDS_MS = 5000;

// What an extension forks is its own business.
process.execArgv = process.execArgv.filter((flag) => !flag.includes(import.meta.url));

const cache = new URL(import.meta.url).searchParams.get('cache');
if (cache) enableCompileCache(cache);
// Node writes the cache at a normal exit, but these processes are usually killed.
setTimeout(() => {
  flushCompileCache();
  giveBackMemory();
}, STARTED_MS).unref();

// An extension host whose window closed while it was starting would wait for that window for hours.
process.once('disconnect', () => setTimeout(() => process.kill(process.pid, 'SIGKILL'), LAST_WORDS_MS).unref());

// The server hands an extension host its window's socket, and a new one each time that the window connects again.
if (process.argv.includes('--type=extensionHost')) {
  let window: Socket | undefined;
  const announce = (): void => void (process as EventEmitter).emit(WINDOW_PRESENCE, window !== undefined);
  process.on('newListener', (event) => event === WINDOW_PRESENCE && setImmediate(announce));
  process.on('message', (message: { type?: string }, handle) => {
    if (message.type !== 'VSCODE_EXTHOST_IPC_SOCKET') return;
    const socket = (window = handle as Socket);
    const lost = (): void => {
      if (window === socket) window = undefined;
      announce();
    };
    socket.once('end', lost).once('close', lost);
    announce();
  });
}
