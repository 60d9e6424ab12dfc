// The policy that an organisation sets for everyone on a machine.
import path from 'node:path';
import type { z } from 'zod';
import { parseAs } from '../common/text/parse.ts';
import { machinePolicySchema } from '../common/routes/user-settings-schema.ts';
import { readJsoncFile } from '../platform/jsonc.ts';

export type MachinePolicy = z.infer<typeof machinePolicySchema> & { file: string };

const MACHINE_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/Gomi IDE',
  win32: String.raw`C:\Program Files\Gomi IDE`,
};

/** GOMI_POLICY_FILE names a second policy. It holds beside the machine's, so that no variable can lift that one. */
export function readPolicies(env: NodeJS.ProcessEnv): MachinePolicy[] {
  const machine = path.join(MACHINE_FOLDERS[process.platform] ?? '/etc/gomi-ide', 'policy.json');
  return [machine, ...(env.GOMI_POLICY_FILE ? [env.GOMI_POLICY_FILE] : [])].flatMap((file) => {
    const value = readJsoncFile(file);
    if (value !== undefined) return { ...parseAs(machinePolicySchema, value, file), file };
    if (file !== machine) throw new Error(`GOMI_POLICY_FILE names ${file}, which is missing or empty.`);
    return [];
  });
}

interface Use {
  route?: string;
  endpoint?: string;
  model?: string;
}

/** Throws if a policy forbids one of these. */
export function requireAllowed(policies: readonly MachinePolicy[], { route, endpoint, model }: Use): void {
  for (const { file, routes, endpoints, models } of policies) {
    const check = (kind: string, value: string | undefined, allowed: string[] | undefined, fits: Fits): void => {
      if (value === undefined || !allowed || allowed.some((entry) => fits(value, entry))) return;
      throw new Error(`${file} does not allow the ${kind} ${value}. It allows ${allowed.join(', ') || 'none'}.`);
    };
    check('route', route, routes, matches);
    check('endpoint', endpoint, endpoints, liesUnder);
    check('model', model, models, matches);
  }
}

type Fits = (value: string, entry: string) => boolean;

const matches: Fits = (name, entry) => (entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : name === entry);

const liesUnder: Fits = (endpoint, entry) => asFolder(endpoint).startsWith(asFolder(entry));

function asFolder(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/*$/, '/');
}
