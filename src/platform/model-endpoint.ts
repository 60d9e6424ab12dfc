import { readUserSettings } from './user-settings.ts';

export interface ModelEndpoint {
  /** Where requests go, without `/chat/completions` or a final slash. It includes the context proxy, if one is set. */
  baseUrl: string;
  /** With its `?`, or empty. Some providers take an API version there. */
  query: string;
  model: string;
  apiKey?: string;
  contextProxy?: string;
}

/** The OpenAI-compatible model that the user has set up, or undefined if there is none. */
export function modelEndpoint(env: NodeJS.ProcessEnv): ModelEndpoint | undefined {
  const endpoint = env.GOMI_CLOUD_LLM_ENDPOINT?.trim();
  if (!endpoint) return undefined;
  const url = httpUrl(endpoint, 'GOMI_CLOUD_LLM_ENDPOINT', 'https://api.example.com/v1');
  const model = env.GOMI_CLOUD_LLM_MODEL?.trim();
  if (!model)
    throw new Error('GOMI_CLOUD_LLM_MODEL is not set. Set it to the name of a model that the endpoint serves.');
  const direct = url.origin + url.pathname.replace(/\/+$/, '').replace(/\/chat\/completions$/, '');
  const proxy = contextProxy(env);
  return {
    baseUrl: proxy ? throughContextProxy(proxy, direct) : direct,
    query: url.search,
    model,
    apiKey: env.GOMI_CLOUD_LLM_API_KEY?.trim() || undefined,
    contextProxy: proxy,
  };
}

/** The origin of the billion-context proxy, if the user has set one. */
export function contextProxy(env: NodeJS.ProcessEnv): string | undefined {
  const proxy = env.GOMI_CONTEXT_PROXY?.trim() || readUserSettings(env).contextProxy;
  return proxy && httpUrl(proxy, 'GOMI_CONTEXT_PROXY', 'http://127.0.0.1:8787').origin;
}

export const throughContextProxy = (proxy: string, baseUrl: string): string => `${proxy}/bili/${baseUrl}`;

function httpUrl(value: string, name: string, example: string): URL {
  const url = URL.parse(value);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`${name} must be an http or https URL, such as ${example}.`);
  if (url.username || url.password) throw new Error(`${name} must not hold a user name or password.`);
  return url;
}
