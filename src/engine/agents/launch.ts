// What the routes that start a program have in common.
import { requireAllowed } from '../../settings/machine-policy.ts';
import { findOnPath } from '../../platform/programs.ts';
import type { ResolvedRoute } from '../../settings/resolve-route.ts';
import type { UserSettings } from '../../settings/user-settings.ts';
import type { AgentSetting } from '../desks/agent.ts';
import type { Furnishing } from '../desks/desk.ts';

export const passed = (names: readonly string[] = [], env: AgentSetting['env']): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));

/** Why the route's program cannot be started, if it cannot. */
export function notInstalled({ title, command, install }: ResolvedRoute, env: AgentSetting['env']): string | undefined {
  const [program] = command ?? [];
  if (!program) return `${title} has no command. Give it one in the settings.`;
  if (/[\\/]/.test(program) || findOnPath([program], env)) return undefined;
  return `${title} cannot start: there is no ${program} on the PATH.${install ? ` ${install}` : ''}`;
}

/** The program's command line and variables, with each `{name}` filled in. */
export function launchOf(
  route: ResolvedRoute,
  { env, readOnly }: AgentSetting,
  values: Record<string, string> = {},
): { argv: string[]; env: Record<string, string> } {
  const known = new Map(Object.entries({ model: route.model, ...values }));
  const fill = (text: string): string => text.replace(/\{(\w+)\}/g, (whole, name: string) => known.get(name) ?? whole);
  const own = Object.entries(route.env ?? {}).map(([name, value]) => [name, fill(value)] as const);
  return {
    argv: [route.command, route.model && route.modelArgs, readOnly && route.readOnlyArgs]
      .flatMap((args) => args || [])
      .map(fill),
    env: { ...passed(route.passEnv, env), ...Object.fromEntries(own) },
  };
}

/** The login and the hosts that the program needs. A variable such as ANTHROPIC_BASE_URL adds its own. */
export function furnishingOf(route: ResolvedRoute, setting: AgentSetting, { policies }: UserSettings): Furnishing {
  const endpoints = Object.entries(launchOf(route, setting).env).flatMap(([name, value]) =>
    /_(URL|BASE|ENDPOINT)$/.test(name) && /^https?:/.test(value) ? (URL.parse(value) ?? []) : [],
  );
  for (const { href } of endpoints) requireAllowed(policies, { endpoint: href });
  requireAllowed(policies, { model: route.model ?? `that ${route.title} picks for itself` });
  return {
    login: route.login,
    needlessHosts: route.needlessHosts,
    providerHosts: [...(route.hosts ?? []), ...endpoints.map(({ origin }) => origin)],
  };
}
