// The engine's process: one for each workspace, started by the first client that finds none.
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, watch } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../common/text/errors.ts';
import { giveBackMemory, STARTED_MS } from '../platform/give-back-memory.ts';
import { engineAddress, gomiHome, workspaceStateDir } from '../platform/home.ts';
import { thisInstall } from '../platform/install.ts';
import { keepLogShort } from '../platform/log-file.ts';
import { requirePrograms } from '../platform/programs.ts';
import { openEngine } from './engine.ts';
import { createRpcServer } from './server/rpc-server.ts';
import { openEventLog } from './log/event-log.ts';

/** A command is often followed by another, which finds the engine warm. */
const IDLE_MS = 60_000;
/** After a window, only long enough for a reload: closing the IDE should leave nothing running. */
const AFTER_WINDOW_MS = 8000;

async function main(workspace: string): Promise<void> {
  const home = gomiHome();
  const stateDir = workspaceStateDir(home, workspace);
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  keepLogShort(path.join(stateDir, 'engine.log'));
  const logFile = path.join(stateDir, 'events.db');
  const log = openEventLog(logFile);
  if (!log) return;
  requirePrograms(['git']);

  const engine = await openEngine({ install: thisInstall(), home, workspace, stateDir, log });
  const server = createRpcServer((peer) => engine.connect(peer));
  const address = engineAddress(stateDir);
  // The log's lock is held, so a socket that is there belongs to a dead engine.
  if (process.platform !== 'win32') rmSync(address, { force: true });
  await once(server.listen(address), 'listening');

  const exit = (): never => {
    server.close();
    log.close();
    process.exit(0);
  };
  const idle = setTimeout(() => (engine.isIdle() ? exit() : idle.refresh()), IDLE_MS);
  const afterWindow = setTimeout(() => engine.wasLeftByWindow() && engine.isIdle() && exit(), AFTER_WINDOW_MS);
  server.on('connection', (socket) => socket.once('close', () => [idle, afterWindow].map((timer) => timer.refresh())));
  const quiet = setTimeout(giveBackMemory, STARTED_MS);
  log.listen(() => quiet.refresh());
  process.on('SIGTERM', exit);
  watch(stateDir, (event) => event === 'rename' && !existsSync(logFile) && process.exit(0));
}

// This is a file, and a line that a full disk does not take must not end the engine.
process.stderr.on('error', () => {});

await main(process.argv[2] ?? '').catch((error: unknown) => {
  // The client shows the last line of this log.
  console.error(error, `\n${messageOf(error).replaceAll('\n', ' ')}`);
  process.exit(1);
});
