// Where a route's model answers, and with which key.
import { throughContextProxy } from '../common/routes/context-proxy.ts';
import type { RelayedModel } from '../common/routes/omp-model.ts';
import { parseAs } from '../common/text/parse.ts';
import { CONNECT_A_MODEL, PROVIDERS } from '../common/routes/routes.ts';
import { httpUrlSchema } from '../common/routes/user-settings-schema.ts';
import { readKey } from '../settings/key-store.ts';
import { requireAllowed } from '../settings/machine-policy.ts';
import { defaultRouteName, resolveRoute, type ResolvedRoute } from '../settings/resolve-route.ts';
import { readUserSettings, type UserSettings } from '../settings/user-settings.ts';

export interface ModelServer {
  api: 'openai' | 'ollama';
  /** Where requests go, without the request's own path or a final slash. It includes the context proxy, if one is set. */
  baseUrl: string;
  /** With its `?`, or empty. Some providers take an API version there. */
  query: string;
  apiKey?: string;
  /** What to do if the server refuses the key. */
  keyAdvice: string;
  contextProxy?: string;
  providerHost?: RelayedModel['providerHost'];
}

export interface ModelEndpoint extends ModelServer {
  model: string;
  contextTokens?: number;
  /** Gomi's own gateway, which no proxy can reach. */
  own?: boolean;
}

/** The model of the user's default route, or undefined if that route has no endpoint. Throws if a policy forbids it. */
export function modelEndpoint(env: NodeJS.ProcessEnv): ModelEndpoint | undefined {
  const settings = readUserSettings(env);
  const route = resolveRoute(defaultRouteName(settings, env), settings, env);
  if (route.api !== 'openai' && route.api !== 'ollama') return undefined;
  if (settings.transports.http === false) throw new Error(transportIsOff('http', route.title));
  return endpointOf(route, settings, env);
}

export const transportIsOff = (transport: string, title: string): string =>
  `${title} needs the ${transport.toUpperCase()} transport, which is off. Switch it on with \`gomi config transports.${transport} true\`.`;

export function endpointOf(route: ResolvedRoute, settings: UserSettings, env: NodeJS.ProcessEnv): ModelEndpoint {
  const { name, model, variables, contextTokens } = route;
  const server = serverOf(route, settings, env);
  if (!model) {
    throw new Error(
      `${route.title} has no model. Name one with \`gomi config routes.${name}.model NAME\`${variables ? `, or in ${variables}_MODEL` : ''}.`,
    );
  }
  requireAllowed(settings.policies, { model });
  return { ...server, model, contextTokens };
}

export function serverOf(route: ResolvedRoute, settings: UserSettings, env: NodeJS.ProcessEnv): ModelServer {
  const { name, endpoint, variables } = route;
  if (!endpoint)
    throw new Error(
      `${route.title} has no endpoint${variables ? `, and ${variables}_ENDPOINT is not set` : ''}. ${CONNECT_A_MODEL}`,
    );
  requireAllowed(settings.policies, { route: name, endpoint });
  const { origin, pathname, search, protocol, hostname } = new URL(endpoint);
  const api = route.api === 'ollama' ? 'ollama' : 'openai';
  const base = pathname.replace(/\/+$/, '').replace(/\/chat\/completions$/, '');
  const direct = origin + (api === 'ollama' ? base.replace(/\/(v1|api(\/chat|\/generate)?)$/, '') : base);
  const proxy = contextProxy(env, settings);
  return {
    api,
    baseUrl: proxy ? throughContextProxy(proxy, direct) : direct,
    query: search,
    contextProxy: proxy,
    providerHost: protocol === 'https:' && api === 'openai' ? hostname : undefined,
    ...keyFor(route, origin, env),
  };
}

/** A key goes only to the origin that it was given for, so that a change of endpoint cannot send it elsewhere. */
function keyFor(
  route: ResolvedRoute,
  origin: string,
  env: NodeJS.ProcessEnv,
): Pick<ModelServer, 'apiKey' | 'keyAdvice'> {
  const from = (name: string | false | undefined): Pick<ModelServer, 'apiKey' | 'keyAdvice'> | undefined => {
    const apiKey = name && env[name]?.trim();
    return apiKey ? { apiKey, keyAdvice: `Check the key in ${name}.` } : undefined;
  };
  const named =
    from(route.fixedBy.includes(`${route.variables}_ENDPOINT`) && `${route.variables}_API_KEY`) ??
    from(route.keyVariable);
  if (named) return named;
  const command = `\`gomi config key ${origin}\``;
  const stored = readKey(origin, env);
  if (stored) return { apiKey: stored, keyAdvice: `Replace the key with ${command}.` };
  const provider = PROVIDERS.find(({ endpoint }) => new URL(endpoint).origin === origin);
  return from(provider?.variable) ?? { keyAdvice: `No key is set for it. Give one with ${command}.` };
}

/** The origin of the billion-context proxy, if the user has set one. */
export function contextProxy(env: NodeJS.ProcessEnv, settings = readUserSettings(env)): string | undefined {
  const variable = env.GOMI_CONTEXT_PROXY?.trim();
  const proxy = variable ? parseAs(httpUrlSchema, variable, 'GOMI_CONTEXT_PROXY') : settings.contextProxy;
  return proxy && new URL(proxy).origin;
}
