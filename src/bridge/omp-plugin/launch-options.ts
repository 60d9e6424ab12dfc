import { z } from 'zod';

export const LAUNCH_VARIABLE = 'GOMI_OMP_LAUNCH';
export const GOMI_PROVIDER = 'gomi';

/** Where the `gomi omp` process listens. See omp-host.ts. */
const hostSchema = z.object({ url: z.string(), token: z.string() });
export type Host = z.infer<typeof hostSchema>;

/** What `gomi omp` tells the plugin. In a user's own OMP there is none of it. */
const launchSchema = z.object({
  host: hostSchema.optional(),
  model: z
    .object({ model: z.string(), contextTokens: z.number().optional(), providerHost: z.string().optional() })
    .optional(),
  hasMemory: z.boolean().optional(),
  /** The policy file that forbids the providers of the user's own OMP. */
  onlyGomiModel: z.string().optional(),
  contextProxy: z.string().optional(),
  /** The project's folder, when it is not trusted and OMP therefore runs in another. */
  untrustedFolder: z.string().optional(),
  acceptEdits: z.boolean().optional(),
});
export type LaunchOptions = z.infer<typeof launchSchema>;

export const launchOptions = (): LaunchOptions => launchSchema.parse(JSON.parse(process.env[LAUNCH_VARIABLE] || '{}'));
