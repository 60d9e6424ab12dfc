import { z } from 'zod';

export const LAUNCH_VARIABLE = 'GOMI_OMP_LAUNCH';
export const GOMI_PROVIDER = 'gomi';

/** What `gomi omp` tells the plugin. In a user's own OMP there is none of it. */
const launchSchema = z.object({
  model: z.object({ baseUrl: z.string(), query: z.string(), id: z.string(), hasKey: z.boolean() }).optional(),
  contextProxy: z.string().optional(),
  /** The project's folder, when it is not trusted and OMP therefore runs in another. */
  untrustedFolder: z.string().optional(),
  acceptEdits: z.boolean().optional(),
});
export type LaunchOptions = z.infer<typeof launchSchema>;

export const launchOptions = (): LaunchOptions => launchSchema.parse(JSON.parse(process.env[LAUNCH_VARIABLE] || '{}'));
