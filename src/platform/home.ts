import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The folder that holds all of Gomi's state, created for the user alone if it is missing. */
export function gomiHome(env: NodeJS.ProcessEnv = process.env): string {
  const home = path.resolve(env.GOMI_HOME || path.join(os.homedir(), '.gomi-ide'));
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return realpathSync(home);
}

/** The real path of a workspace folder, so that every spelling of it reaches the same engine. */
export function resolveWorkspace(dir: string): string {
  const absolute = path.resolve(dir);
  const stats = statSync(absolute, { throwIfNoEntry: false });
  if (!stats) throw new Error(`The folder ${absolute} does not exist. Check the path, or create the folder first.`);
  if (!stats.isDirectory()) throw new Error(`${absolute} is a file. Name the project's folder instead.`);
  return realpathSync.native(absolute);
}

/** Where one workspace's event log, git store and copies live. */
export function workspaceStateDir(home: string, workspace: string): string {
  return path.join(home, 'workspaces', createHash('sha256').update(workspace).digest('hex').slice(0, 16));
}

/** The longest socket path that every Unix accepts. */
const MAX_SOCKET_PATH = 103;

/** Where a workspace's engine listens: in its state folder, which no sandbox can see, if the path fits a socket. */
export function engineAddress(stateDir: string): string {
  const name = `gomi-${createHash('sha256').update(stateDir).digest('hex').slice(0, 24)}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const address = path.join(stateDir, 'engine.sock');
  if (Buffer.byteLength(address) <= MAX_SOCKET_PATH) return address;
  const dir = path.join('/tmp', name);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const { uid, mode } = lstatSync(dir);
  if (uid !== process.getuid?.() || mode & 0o077)
    throw new Error(`${dir} is open to other users. Remove it and try again.`);
  return path.join(dir, 'engine.sock');
}
