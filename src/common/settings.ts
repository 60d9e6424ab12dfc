import { z } from 'zod';

/** What the user has decided for one workspace. It is kept under GOMI_HOME, so the project's files cannot set it. */
export const settingsSchema = z.object({
  /** Agents may work here. */
  trusted: z.boolean(),
  /** The confirmed check command; null for none; missing until the user has been asked. */
  check: z.string().trim().min(1).max(10_000).nullable().optional(),
  /** Secret or ignored files that copies get all the same. They still never enter a proposal. */
  copyFiles: z.array(z.string().min(1)).max(1000),
  /** The answer for each `host:port` that a sandbox has asked to reach. */
  hosts: z.record(z.string(), z.boolean()),
  /** Where no sandbox works, programs other than the bundled OMP may run all the same. */
  allowUnconfined: z.boolean(),
  /** Tasks at once. */
  concurrency: z.number().int().min(1).max(64),
});
export type WorkspaceSettings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: WorkspaceSettings = {
  trusted: false,
  copyFiles: [],
  hosts: {},
  allowUnconfined: false,
  concurrency: 4,
};
