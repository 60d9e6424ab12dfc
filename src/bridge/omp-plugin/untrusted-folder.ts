// In an untrusted project OMP runs in an empty folder (see launch-omp.ts). This makes its tools work on the project.
import path from 'node:path';
import type { Input, Omp } from './omp-api.ts';
import { PATCH_PATH, textOf } from './tool-kinds.ts';

const SEARCHES = ['grep', 'glob', 'ast_grep'];
/** OMP also takes a patch's header, `[file#TAG]`, and a list in JSON for a path. */
const NOT_RELATIVE = /^~|^\[.*\]$|:\/\//;

export function inUntrustedFolder(folder: string, name: string, input: Input): Input {
  const anchor = (file: string): string => (NOT_RELATIVE.test(file) ? file : path.resolve(folder, file));
  if (name === 'bash') return { ...input, cwd: anchor(textOf(input.cwd)) };
  if (name === 'edit' && typeof input.input === 'string') return { input: input.input.replace(PATCH_PATH, anchor) };
  if (SEARCHES.includes(name)) {
    const paths = textOf(input.path).split(';');
    return { ...input, path: paths.map((file) => anchor(file.trim())).join(';') };
  }
  return ['read', 'write', 'edit'].includes(name) ? { ...input, path: anchor(textOf(input.path)) } : input;
}

export function explainUntrustedFolder(omp: Omp, folder: string): void {
  omp.on('session_start', (_, { ui }) =>
    ui.notify(
      `${folder} is not trusted, so its OMP configuration is not loaded. To load it: gomi omp --trust`,
      'warning',
    ),
  );
  omp.on('before_agent_start', ({ systemPrompt }) => ({
    systemPrompt: [...systemPrompt, `The user's project is ${folder}, not the working directory. Use absolute paths.`],
  }));
}
