import { rm } from 'node:fs/promises';
import { execa } from 'execa';

/** Runs one of the system's own tools, whatever the user has put first on the PATH. */
export async function runTool(
  name: string,
  args: readonly string[],
  cwd?: string,
): Promise<{ failed: boolean; stdout: string; stderr: string }> {
  const env = { PATH: '/usr/bin:/bin:/usr/sbin:/run/current-system/sw/bin', LC_ALL: 'C' };
  return execa(name, args, { cwd, env, extendEnv: false, reject: false, stdin: 'ignore' });
}

/**
 * Removes a folder that a sandbox has written to, without following links. A plain removal is not enough: an overlay's
 * work folder has mode 000, and Go makes its module cache read-only.
 */
export async function removeFolder(dir: string): Promise<void> {
  // On Windows a process holds its folder for a moment after its end.
  if (process.platform === 'win32') return rm(dir, { recursive: true, force: true, maxRetries: 10 });
  if (!(await runTool('rm', ['-rf', '--', dir])).failed) return;
  await runTool('chmod', ['-R', 'u+rwX', dir]);
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
}
