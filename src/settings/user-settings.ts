// The settings that hold for all of a user's workspaces. They lie under GOMI_HOME, where no project can set them.
import path from 'node:path';
import type { z } from 'zod';
import { parseAs } from '../common/text/parse.ts';
import { planApprovalSchema, policySchema, userSettingsSchema } from '../common/routes/user-settings-schema.ts';
import { gomiHome } from '../platform/home.ts';
import { readJsoncFile } from '../platform/jsonc.ts';
import { readPolicies, type MachinePolicy } from './machine-policy.ts';

/** Tokens count again with each request that carries them, so a long task reaches millions. */
const DEFAULT_LIMITS = {
  task: { tokens: 20_000_000, costUsd: 15, minutes: 60, repeatedToolCalls: 12, silentMinutes: 10 },
  run: { tokens: 100_000_000, costUsd: 50, minutes: 240, repeatedToolCalls: 300 },
};

/** Infinity stands for no limit. */
export type Limits = typeof DEFAULT_LIMITS;

export interface UserSettings extends Omit<z.infer<typeof userSettingsSchema>, 'limits'> {
  limits: Limits;
  /** The most that the machine's policies allow, which also binds a limit that is given for one run. */
  ceilings: Limits;
  policies: MachinePolicy[];
}

export const userSettingsFile = (env: NodeJS.ProcessEnv): string => path.join(gomiHome(env), 'settings.json');

/** The settings as the file has them now, with their defaults, and within the machine's policies. */
export function readUserSettings(env: NodeJS.ProcessEnv): UserSettings {
  const file = userSettingsFile(env);
  const chosen = parseAs(userSettingsSchema, readJsoncFile(file) ?? {}, file);
  const policies = readPolicies(env);
  const all = [chosen, ...policies];
  const transport = (name: 'cli' | 'http'): boolean | undefined =>
    policies.some(({ transports }) => transports[name] === false) ? false : chosen.transports[name];
  const ceiling = (of: LimitOf): number => Math.min(...policies.map(({ limits }) => of(limits) ?? Infinity));

  return {
    ...chosen,
    policies,
    policy: policySchema.options.find((option) => all.some(({ policy }) => policy === option)) ?? chosen.policy,
    planApproval:
      planApprovalSchema.options.find((option) => all.some(({ planApproval }) => planApproval === option)) ??
      chosen.planApproval,
    transports: { cli: transport('cli'), http: transport('http') },
    mcpServers: policies.some(({ mcpServers }) => mcpServers === false) ? {} : chosen.mcpServers,
    memory: { ...chosen.memory, strict: chosen.memory.strict || policies.some(({ strictMemory }) => strictMemory) },
    ceilings: eachLimit(ceiling),
    limits: eachLimit((of, fallback) => {
      const own = of(chosen.limits);
      return Math.min(own === null ? Infinity : (own ?? fallback), ceiling(of));
    }),
  };
}

type LimitOf = (limits: Record<keyof Limits, Record<string, number | null | undefined>>) => number | null | undefined;

function eachLimit(value: (of: LimitOf, fallback: number) => number): Limits {
  const scope = <Scope extends keyof Limits>(name: Scope): Limits[Scope] =>
    Object.fromEntries(
      Object.entries(DEFAULT_LIMITS[name]).map(([key, fallback]) => [key, value((of) => of[name][key], fallback)]),
    ) as Limits[Scope];
  return { task: scope('task'), run: scope('run') };
}
