// A route as it is for one client: its row, under the user's settings, under the client's variables.
import { isIPv6 } from 'node:net';
import { parseAs } from '../common/text/parse.ts';
import { DEMO_ROUTE, ROUTES, type RouteDefinition } from '../common/routes/routes.ts';
import { httpUrlSchema } from '../common/routes/user-settings-schema.ts';
import type { UserSettings } from './user-settings.ts';

export interface ResolvedRoute extends RouteDefinition {
  name: string;
  /** The variables that give its endpoint or its model, which the settings then cannot change. */
  fixedBy: string[];
}

export const routeNames = ({ routes }: UserSettings): string[] => Object.keys({ ...ROUTES, ...routes });

export function resolveRoute(name: string, settings: UserSettings, env: NodeJS.ProcessEnv): ResolvedRoute {
  const row = new Map(Object.entries(ROUTES)).get(name);
  const own = new Map(Object.entries(settings.routes)).get(name);
  if (!row && !own) throw new Error(`There is no route "${name}". The routes are ${routeNames(settings).join(', ')}.`);
  // The demo runs without trust or a transport, so nothing may turn it into another program.
  if (row?.runner === 'demo') return { ...row, name, fixedBy: [] };

  const runner = own?.runner ?? row?.runner ?? (own?.endpoint ? 'omp' : undefined);
  if (!runner) {
    throw new Error(
      `The route "${name}" is not built in, so it needs an endpoint, or a runner and a command. ` +
        `The built-in ones are ${Object.keys(ROUTES).join(', ')}.`,
    );
  }
  const route: ResolvedRoute = {
    title: name,
    ...row,
    ...own,
    env: { ...row?.env, ...own?.env },
    name,
    runner,
    fixedBy: [],
  };
  if (row?.api === 'ollama' && !own?.endpoint) route.endpoint = ollamaHost(env) ?? route.endpoint;
  for (const field of ['endpoint', 'model'] as const) {
    const variable = `${route.variables}_${field.toUpperCase()}`;
    const value = route.variables && env[variable]?.trim();
    if (!value) continue;
    route[field] = field === 'endpoint' ? parseAs(httpUrlSchema, value, variable) : value;
    route.fixedBy.push(variable);
  }
  // Ollama's OpenAI-compatible API takes no context size, and cuts what does not fit without a word.
  if (route.endpoint && !own?.api && URL.parse(route.endpoint)?.port === '11434') route.api = 'ollama';
  if (route.endpoint) route.api ??= 'openai';
  return route;
}

/** Ollama's own variable, read as its client reads it: the scheme, the host and the port may each be missing. */
function ollamaHost(env: NodeJS.ProcessEnv): string | undefined {
  const value = env.OLLAMA_HOST?.replace(/^[\s"']+|[\s"']+$/g, '');
  if (!value) return undefined;
  const [, scheme, place = '', path = ''] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(value) ?? [];
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/s.exec(isIPv6(place) ? `[${place}]` : place) ?? [];
  // Where a server listens on every address, a client takes loopback.
  const reached = host.replace(/^(0\.0\.0\.0)?$/, '127.0.0.1').replace('[::]', '[::1]');
  const address = `${scheme ?? 'http'}://${reached}${port ? `:${port}` : scheme ? '' : ':11434'}${path}`;
  return parseAs(httpUrlSchema, value === 'ollama.com' ? 'https://ollama.com' : address, 'OLLAMA_HOST');
}

/** The route of members who have none: the one that the user has chosen, or that variables set up, or else the demo. */
export function defaultRouteName(settings: UserSettings, env: NodeJS.ProcessEnv): string {
  if (settings.policy === 'demo-only') return DEMO_ROUTE;
  const isSetUp = ({ variables }: RouteDefinition): boolean =>
    variables !== undefined && Boolean(env[`${variables}_ENDPOINT`]?.trim() || env[`${variables}_MODEL`]?.trim());
  return settings.defaultRoute ?? Object.entries(ROUTES).find(([, row]) => isSetUp(row))?.[0] ?? DEMO_ROUTE;
}
