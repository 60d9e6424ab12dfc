import fs from 'node:fs';
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { isJson } from '../../common/text/parse.ts';
import { messageOf } from '../../common/text/errors.ts';
import { replacePrivateFile } from '../../platform/replace-file.ts';
import { filesIn, isWithin, existingPath } from './real-paths.ts';
import type { Login } from './sandbox.ts';

const MAX_TOKEN_BYTES = 1 << 20;

/**
 * Copies a route's login into the sandbox's home folder, and carries changed tokens back. Mounting a token file would
 * not do, as programs replace it by renaming.
 */
export async function lendLogin(
  { config, tokens }: Login,
  homes: { user: string; sandbox: string },
  cleanup: AsyncDisposableStack,
): Promise<void> {
  for (const name of [...config, ...tokens]) {
    const original = path.resolve(homes.user, name);
    if (original === homes.user || !isWithin(original, homes.user)) {
      throw new Error(`A route's login must lie inside the home folder, and "${name}" does not.`);
    }
    const lent = path.join(homes.sandbox, path.relative(homes.user, original));
    fs.mkdirSync(path.dirname(lent), { recursive: true });
    // Dotfile managers make these files links. Sockets and links that lead nowhere cannot be copied.
    await cp(original, lent, { recursive: true, dereference: true, filter: isCopyable });
  }
  for (const name of tokens) {
    const original = path.resolve(homes.user, name);
    const lent = path.join(fs.realpathSync(homes.sandbox), path.relative(homes.user, original));
    let known = readToken(lent);
    const carryBack = (): void => {
      const now = readToken(lent);
      // Half a file, or one that the agent has emptied, must not log the user out.
      if (!now || now === known || (known && isJson(known) && !isJson(now))) return;
      try {
        replacePrivateFile(original, Buffer.from(now, 'latin1'));
        known = now;
      } catch (error) {
        console.error(`Could not keep the refreshed login in ${original}: ${messageOf(error)}`);
      }
    };
    // At once, not only at the end: the old token may be void by now, and the engine may be killed.
    const timer = setInterval(carryBack, 250).unref();
    cleanup.defer(() => {
      clearInterval(timer);
      carryBack();
    });
  }
}

/** A text that changes whenever one of the login's files does. */
export function loginVersion(login: Login | undefined, user: string): string {
  const version = (file: string): string => {
    const stats = existingPath(file) && fs.statSync(file, { bigint: true });
    if (!stats) return '';
    return [stats.ino, stats.ctimeNs, ...filesIn(file).map(version)].join();
  };
  return [...(login?.config ?? []), ...(login?.tokens ?? [])].map((name) => version(path.resolve(user, name))).join();
}

function isCopyable(file: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats !== undefined && (stats.isFile() || stats.isDirectory());
}

/** The agent controls this path, so anything but a small plain file, reached through no link, counts as missing. */
function readToken(file: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(fd);
    const opened = existingPath(process.platform === 'linux' ? `/proc/self/fd/${fd}` : file);
    return stats.isFile() && stats.size <= MAX_TOKEN_BYTES && opened === file
      ? fs.readFileSync(fd, 'latin1')
      : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
