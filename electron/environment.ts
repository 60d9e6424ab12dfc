import { setTimeout as sleep } from 'node:timers/promises';
import { shellEnv } from 'shell-env';

const SHELL_TIMEOUT_MS = 10_000;

/**
 * The environment for the server, and so for terminals and agents. Started from a launcher instead of a terminal, the
 * app has neither the PATH nor the keys that the user's shell sets up, so it asks that shell.
 */
export async function serverEnvironment(own: NodeJS.ProcessEnv, app: string | undefined): Promise<NodeJS.ProcessEnv> {
  const fromShell = own.TERM ? {} : await Promise.race([shellEnv(), sleep(SHELL_TIMEOUT_MS, {}, { ref: false })]);
  return { ...own, ...fromShell, GOMI_DESKTOP_APP: app };
}
