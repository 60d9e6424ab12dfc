// What `gomi TARGET` asks for, and the address of a window that shows it.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { cp, mkdtemp, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ERRAND_FRAGMENT, type Errand } from '../common/protocol/window-protocol.ts';
import { isGomiLink, parseGomiLink } from '../platform/gomi-link.ts';
import { resolveWorkspace } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import { realPath } from '../platform/real-path.ts';

export interface Target extends Errand {
  /** A folder or a `.code-workspace` file. Without it, the server chooses the window. */
  project?: string;
}

const WORKSPACE_FILE = '.code-workspace';

/** Reads a folder, `FILE[:LINE[:COLUMN]]`, a workspace file or a `gomi://` link. */
export function resolveTarget(argument: string): Target {
  if (isGomiLink(argument)) {
    const { folder, request } = parseGomiLink(argument);
    return { project: folder && resolveWorkspace(folder), request };
  }
  // File managers pass a folder in this form.
  if (argument.startsWith('file://')) return resolveTarget(fileURLToPath(argument));
  // A file may have a name that looks like a position. Compilers and grep end a position with a colon.
  const position = existsSync(argument) ? null : /^(.+?):(\d{1,9})(?::(\d{1,9}))?:?$/s.exec(argument);
  const [, name = argument, line, column] = position ?? [];
  if (!existsSync(name))
    throw new Error(`${path.resolve(name)} does not exist. Check the path, or see \`gomi --help\`.`);
  const real = realpathSync.native(name);
  if (statSync(real).isDirectory() || (!line && real.endsWith(WORKSPACE_FILE))) return { project: real };
  return { file: { path: real, line: Number(line) || undefined, column: Number(column) || undefined } };
}

/** The nearest folder above a file that has a `.git`. */
export function repositoryOf(file: string): string | undefined {
  const dir = path.dirname(file);
  if (dir === file) return undefined;
  return existsSync(path.join(dir, '.git')) ? dir : repositoryOf(dir);
}

/** The user's own copy of the sample, kept between launches with whatever they did to it. */
export async function sampleCopy(install: Install, home: string): Promise<string> {
  const copy = path.join(home, 'sample');
  if (existsSync(copy)) return copy;
  const draft = await mkdtemp(`${copy}.`);
  await cp(path.join(install.resources, 'sample'), draft, { recursive: true });
  await rename(draft, copy).catch((error: unknown) => {
    if (!existsSync(copy)) throw error;
    return rm(draft, { recursive: true });
  });
  return copy;
}

/** The address that signs in, opens the project and runs the errand. */
export function windowUrl(origin: string, token: string, { project, ...errand }: Target): string {
  const query = new URLSearchParams();
  if (project) {
    const isFile = statSync(project, { throwIfNoEntry: false })?.isFile();
    query.set(isFile ? 'workspace' : 'folder', decodeURIComponent(pathToFileURL(project).pathname));
  } else query.set('ew', 'true');
  query.set('token', token);
  const fragment = hasErrand(errand) ? ERRAND_FRAGMENT + encodeURIComponent(JSON.stringify(errand)) : '';
  return `${origin}/?${query.toString()}${fragment}`;
}

export const hasErrand = (errand: Errand): boolean => Object.values(errand).some(Boolean);

/** The project that a window's address names, whether `windowUrl` or the workbench wrote it. */
export function projectOf(address: string): string | undefined {
  const query = URL.parse(address, 'http://localhost')?.searchParams;
  const name = query?.get('folder') ?? query?.get('workspace');
  // A drive letter comes after a slash.
  return name?.startsWith('/') ? realPath(process.platform === 'win32' ? name.slice(1) : name) : undefined;
}
