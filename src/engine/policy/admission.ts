// Who may run where. Every client's runs pass through here, whatever that client has checked itself.
import { UNTRUSTED } from '../../common/text/errors.ts';
import type { RunOptions } from '../../common/run/events.ts';
import { DEMO_ROUTE, ROUTES, transportOf, type Route } from '../../common/routes/routes.ts';
import type { Run } from '../../common/run/state.ts';
import { changeUserSettings } from '../../settings/change-settings.ts';
import { requireAllowed } from '../../settings/machine-policy.ts';
import { transportIsOff } from '../../models/model-endpoint.ts';
import { defaultRouteName, resolveRoute, type ResolvedRoute } from '../../settings/resolve-route.ts';
import { readUserSettings, type UserSettings } from '../../settings/user-settings.ts';

type Environment = Readonly<Record<string, string>>;
export type Routing = Pick<Run, 'options' | 'defaultRoute'>;

/** The routes of a new run. Under the demo-only policy, everyone's is the demo. */
export function routingFor(options: RunOptions, env: Environment): Routing {
  const settings = readUserSettings(env);
  return {
    options: settings.policy === 'demo-only' ? { ...options, route: { name: DEMO_ROUTE } } : options,
    defaultRoute: { name: defaultRouteName(settings, env) },
  };
}

/** Throws if the route may not run anywhere, whatever the user allows for one workspace or one run. */
export function requirePermitted(route: ResolvedRoute, { policy, policies, routes }: UserSettings): void {
  const transport = transportOf(route);
  if (!transport) return;
  requireAllowed(policies, { route: route.name });
  for (const { file, ...fixed } of policies) {
    if (fixed.policy === 'demo-only') throw new Error(`${file} allows only the demo on this machine.`);
    if (fixed.transports[transport] === false)
      throw new Error(`${file} has switched off the ${transport.toUpperCase()} transport, which ${route.title} needs.`);
    // Any program could otherwise run under an allowed name.
    if (fixed.routes && Object.hasOwn(ROUTES, route.name) && routes[route.name]?.command)
      throw new Error(
        `${file} allows the route ${route.name} only with its own command. Remove yours from the settings.`,
      );
  }
  if (policy === 'demo-only')
    throw new Error(
      `The policy is demo-only, so ${route.title} cannot run. Change it with \`gomi config policy trusted-workspaces\`.`,
    );
}

/** A transport that the user has not switched either way is on only for a route that their variables set up. */
export function hasTransport(route: ResolvedRoute, { transports }: UserSettings): boolean {
  const transport = transportOf(route);
  return !transport || (transports[transport] ?? (transport === 'http' && route.fixedBy.length > 0));
}

interface Consent {
  env: Environment;
  trusted: boolean;
  /** The user has named the route for this run, which connects it for that run. */
  named: boolean;
  /** They have also allowed it outright, so that it runs even if they had switched its transport off. */
  allowed?: boolean;
}

/** Throws unless the user has consented to this route in this workspace. */
export function admit({ name }: Route, { env, trusted, named, allowed = named }: Consent): void {
  const settings = readUserSettings(env);
  const route = resolveRoute(name, settings, env);
  const transport = transportOf(route);
  if (!transport) return;
  requirePermitted(route, settings);
  if (!trusted && settings.policy !== 'allow-all') throw new Error(UNTRUSTED);
  const isConnected = named && (allowed || settings.transports[transport] !== false);
  if (!isConnected && !hasTransport(route, settings)) throw new Error(transportIsOff(transport, route.title));
}

/** Choosing a route for a member connects it: its transport comes on, unless the user has switched that off. */
export function chooseRoute({ name }: Route, env: Environment): void {
  const settings = readUserSettings(env);
  const route = resolveRoute(name, settings, env);
  const transport = transportOf(route);
  requireAllowed(settings.policies, { route: transport && name });
  if (transport && settings.transports[transport] === undefined)
    changeUserSettings([[['transports', transport], true]], env);
}

/** How many tasks a route takes at once. */
export function concurrencyOf({ name }: Route, env: NodeJS.ProcessEnv): number {
  try {
    return resolveRoute(name, readUserSettings(env), env).concurrency ?? Infinity;
  } catch {
    // The task itself fails with the reason.
    return Infinity;
  }
}
