// What set-up finds on this machine.
import { messageOf } from '../../common/text/errors.ts';
import { COMMAND_ROUTE, PROVIDERS, transportOf } from '../../common/routes/routes.ts';
import type { KeyStatus, ListedRoute, RouteChoice, RouteStatus, SetUp } from '../../common/protocol/set-up.ts';
import { plural } from '../../common/text/text.ts';
import { transportIsOff } from '../../models/model-endpoint.ts';
import { keysFile, storedKeys } from '../../settings/key-store.ts';
import { defaultRouteName, resolveRoute, routeNames, type ResolvedRoute } from '../../settings/resolve-route.ts';
import { readUserSettings, userSettingsFile, type UserSettings } from '../../settings/user-settings.ts';
import { notInstalled } from '../agents/launch.ts';
import type { AgentSetting } from '../desks/agent.ts';
import { hasTransport, requirePermitted } from '../policy/admission.ts';
import { listModels } from './list-models.ts';

type Client = Pick<AgentSetting, 'install' | 'env'>;

/** Without the route's variables, command and query, which may hold secrets. */
const choiceOf = ({ name, title, runner, api, endpoint, model }: ResolvedRoute): RouteChoice => ({
  name,
  title,
  runner,
  api,
  endpoint: endpoint?.replace(/\?.*/, ''),
  model,
});

export function listRoutes(env: Client['env']): ListedRoute[] {
  const settings = readUserSettings(env);
  return routeNames(settings).map((name) => {
    const route = resolveRoute(name, settings, env);
    return { ...choiceOf(route), lacks: lackOf(route, settings, env) };
  });
}

function lackOf(route: ResolvedRoute, settings: UserSettings, env: Client['env']): string | undefined {
  const { name, title, api, endpoint, model } = route;
  const transport = transportOf(route);
  if (!transport) return undefined;
  try {
    requirePermitted(route, settings);
  } catch (error) {
    return messageOf(error);
  }
  if (settings.transports[transport] === false) return transportIsOff(transport, title);
  const missing = name !== COMMAND_ROUTE && (route.command || !api) && notInstalled(route, env);
  if (missing) return missing;
  // Only OMP knows whether it is signed in, and it is slow to ask.
  const isWhole =
    api === 'omp' ? name in settings.routes || name === settings.defaultRoute : !api || (endpoint && model);
  return isWhole ? undefined : `${title} has not been connected yet.`;
}

export async function findSetUp(client: Client): Promise<SetUp> {
  const { env } = client;
  const settings = readUserSettings(env);
  const { policy, planApproval, transports, policies } = settings;
  const defaultRoute = defaultRouteName(settings, env);
  const routes = routeNames(settings).flatMap((name) =>
    name === COMMAND_ROUTE ? [] : resolveRoute(name, settings, env),
  );
  const statusOf = async (route: ResolvedRoute): Promise<RouteStatus> => {
    const described = { ...choiceOf(route), fixedBy: route.fixedBy };
    try {
      requirePermitted(route, settings);
    } catch (error) {
      return { ...described, state: 'blocked', detail: messageOf(error) };
    }
    try {
      const detail = await look(route, settings, client);
      const isChosen = route.name === defaultRoute || route.name in settings.routes || route.runner === 'demo';
      const isWhole = !route.api || route.api === 'omp' || Boolean(route.endpoint && route.model);
      return {
        ...described,
        detail,
        state: isChosen && isWhole && hasTransport(route, settings) ? 'connected' : 'found',
      };
    } catch (error) {
      return { ...described, state: 'missing', detail: messageOf(error) };
    }
  };
  return {
    routes: await Promise.all(routes.map(statusOf)),
    keys: keysOf(routes, env),
    settingsFile: userSettingsFile(env),
    policyFiles: policies.map(({ file }) => file),
    defaultRoute,
    policy,
    planApproval,
    transports,
  };
}

/** Says what there is of a route, or throws what is missing. */
async function look(route: ResolvedRoute, settings: UserSettings, client: Client): Promise<string> {
  const { api, endpoint, model } = route;
  if (route.runner === 'demo') return 'Knows one request, on the sample project.';
  const missing = (route.command || !api) && notInstalled(route, client.env);
  if (missing) throw new Error(missing);
  if (api === 'ollama' || api === 'omp') {
    const { length } = await listModels(route, settings, client);
    if (api === 'omp' && length === 0) throw new Error(`Not signed in. ${route.signIn}`);
    if (length === 0) return `Runs at ${endpoint}, with no model yet. Get one with \`ollama pull\`.`;
    return `${api === 'omp' ? 'Signed in' : `Runs at ${endpoint}`}, with ${plural(length, 'model')}.`;
  }
  if (!api) return `${route.command?.[0]} is installed.`;
  if (endpoint) return `${model ?? 'No model chosen'} at ${endpoint.replace(/\?.*/, '')}.`;
  const variables = PROVIDERS.flatMap(({ variable }) => (client.env[variable] ? variable : []));
  if (variables.length > 0) return `There is a key in ${variables.join(' and ')}.`;
  throw new Error("Needs an endpoint, and usually a key: a provider's, or your own server's.");
}

/** In the order in which they count for an origin. */
function keysOf(routes: readonly ResolvedRoute[], env: Client['env']): KeyStatus[] {
  const inVariable = (endpoint: string | undefined, variable: string | undefined): KeyStatus[] =>
    endpoint && variable && env[variable] ? [{ origin: new URL(endpoint).origin, place: variable, stored: false }] : [];
  const own = routes.flatMap(({ endpoint, variables, keyVariable, fixedBy }) => [
    ...inVariable(endpoint, fixedBy.includes(`${variables}_ENDPOINT`) ? `${variables}_API_KEY` : undefined),
    ...inVariable(endpoint, keyVariable),
  ]);
  const stored = storedKeys(env).map(({ origin, place }) => ({ origin, place: placeName(place, env), stored: true }));
  const all = [...own, ...stored, ...PROVIDERS.flatMap(({ endpoint, variable }) => inVariable(endpoint, variable))];
  return [...new Map(all.map((key) => [`${key.origin} ${key.place}`, key])).values()];
}

export const placeName = (place: 'keyring' | 'file', env: Client['env']): string =>
  place === 'keyring' ? 'the system keyring' : keysFile(env);
