import { execa } from 'execa';
import { z } from 'zod';
import type { Install } from '../src/platform/install.ts';

const launchedSchema = z.object({
  url: z.url(),
  /** An open window has taken the target. */
  reused: z.boolean(),
  /** That window is a browser's, and has been raised. */
  opened: z.boolean(),
});
export type Launched = z.infer<typeof launchedSchema>;

/** Hands a target, or none for the last folder, to the server that `gomi` uses, which starts if it is not running. */
export async function askServer(install: Install, env: NodeJS.ProcessEnv, target?: string): Promise<Launched> {
  const args = [...install.nodeArguments('cli'), 'open', '--json', '--no-window'];
  const result = await execa(install.node, [...args, ...(target ? ['--', target] : ['--last'])], {
    env,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  if (result.failed) throw new Error(result.stderr.replace(/^gomi: /, '') || result.shortMessage);
  return launchedSchema.parse(JSON.parse(result.stdout));
}
