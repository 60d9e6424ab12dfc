import type { z } from 'zod';
import type { settingsSchema } from './schemas.ts';

/** What the user has decided for one workspace. It is kept under GOMI_HOME, so the project's files cannot set it. */
export type WorkspaceSettings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: WorkspaceSettings = {
  trusted: false,
  copyFiles: [],
  hosts: {},
  allowUnconfined: false,
  concurrency: 4,
};
