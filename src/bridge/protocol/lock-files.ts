// How a client finds an IDE: each window keeps `~/.omp/ide/<port>.lock`.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { isInside, realPath } from '../../platform/real-path.ts';
import { replacePrivateFile } from '../../platform/replace-file.ts';

const lockSchema = z.object({
  pid: z.number().int().positive(),
  workspaceFolders: z.array(z.string()),
  ideName: z.string(),
  transport: z.literal('ws'),
  runningInWindows: z.boolean().optional(),
  authToken: z.string().min(1),
  /** Gomi's addition: the user trusts these folders. */
  trusted: z.boolean().optional(),
});
type Lock = z.infer<typeof lockSchema>;
export type FoundIde = Lock & { port: number; modified: number };

export const defaultLockDir = (): string => path.join(os.homedir(), '.omp', 'ide');

export function writeLock(dir: string, port: number, lock: Lock): void {
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  fs.chmodSync(dir, 0o700);
  // Other clients delete a lock file that they cannot parse, so it must never be seen half written.
  replacePrivateFile(path.join(dir, `${port}.lock`), JSON.stringify(lock), { flush: false });
}

export function removeLock(dir: string, port: number): void {
  fs.rmSync(path.join(dir, `${port}.lock`), { force: true });
}

/** The running IDEs, newest first. Deletes the lock files of dead ones. */
export function findIdes(dir: string): FoundIde[] {
  const found: FoundIde[] = [];
  for (const name of fs.existsSync(dir) ? fs.readdirSync(dir) : []) {
    const port = Number(/^(\d+)\.lock$/.exec(name)?.[1]);
    if (!port) continue;
    try {
      const file = path.join(dir, name);
      const lock = lockSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
      if (isAlive(lock.pid)) found.push({ ...lock, port, modified: fs.statSync(file).mtimeMs });
      else removeLock(dir, port);
    } catch {
      // Its IDE may be writing or removing it just now.
    }
  }
  return found.sort((a, b) => b.modified - a.modified);
}

export function holds(ide: FoundIde, dir: string): boolean {
  return ide.workspaceFolders.some((folder) => isInside(realPath(folder), realPath(dir)));
}

/** The window whose terminal this is, or else the newest that has the working directory open. */
export function chooseIde(ides: FoundIde[], cwd: string, preferredPort?: number): FoundIde | undefined {
  return ides.find(({ port }) => port === preferredPort) ?? ides.find((ide) => holds(ide, cwd));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
