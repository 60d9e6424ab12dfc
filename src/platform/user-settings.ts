import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { parseAs } from '../common/parse.ts';
import { gomiHome } from './home.ts';
import { parseJsonc } from './jsonc.ts';

const userSettingsSchema = z.strictObject({
  /** A running billion-context proxy, through which all model traffic goes. */
  contextProxy: z.url({ protocol: /^https?$/ }).optional(),
});
export type UserSettings = z.infer<typeof userSettingsSchema>;

export const userSettingsFile = (env: NodeJS.ProcessEnv): string => path.join(gomiHome(env), 'settings.json');

/** The settings that hold for all of the user's workspaces, as the file has them now. */
export function readUserSettings(env: NodeJS.ProcessEnv): UserSettings {
  const file = userSettingsFile(env);
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';
  return parseAs(userSettingsSchema, parseJsonc(text, file) ?? {}, file);
}
