import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { z } from 'zod';
import { messageOf } from '../../common/errors.ts';
import { head } from '../../common/text.ts';
import type { ModelEndpoint } from '../../platform/model-endpoint.ts';
import type { AgentContext } from './agent.ts';

const MAX_SERVER_ERRORS = 3;
const MAX_WAIT_MS = 10 * 60_000;

/** The provider has refused this one request, such as for its length. The agent may be able to send a better one. */
export class RequestRefused extends Error {
  readonly status: number;
  readonly body: string;
  constructor(message: string, status: number, body: string) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/**
 * Posts to a model's API and returns its successful response. Waits out rate limits and server errors, visibly, and
 * throws the cause and the next step for anything else.
 */
export async function requestModel(
  endpoint: ModelEndpoint,
  request: { path: string; body: string; signal: AbortSignal },
  { env, reporter }: Pick<AgentContext, 'env' | 'reporter'>,
): Promise<Response> {
  let serverErrors = 0;
  let waited = 0;
  for (let attempt = 0; ; attempt++) {
    const response = await post(endpoint, request, env);
    if (response.ok) return response;
    const body = withoutKey(await response.text(), endpoint);
    const { status } = response;
    const limited = status === 429 && !isOutOfQuota(body);
    const passing = limited || ((status >= 500 || status === 408) && ++serverErrors <= MAX_SERVER_ERRORS);
    const delay = retryAfter(response) ?? Math.min(500 * 2 ** attempt, 30_000) * (1 + Math.random() / 2);
    waited += delay;
    if (!passing || waited > MAX_WAIT_MS) throw failure(endpoint, status, body);

    const title = `${limited ? 'Rate limited' : `Server error ${status}`}: trying again in ${Math.ceil(delay / 1000)} s`;
    const wait = { callId: randomUUID(), activity: 'waiting', title } as const;
    reporter.tool({ ...wait, status: 'running' });
    await sleep(delay, undefined, { signal: request.signal });
    reporter.tool({ ...wait, status: 'done' });
  }
}

const dispatchers = new Map<string, EnvHttpProxyAgent>();

/** One pool of connections for each set of proxy variables. They are the client's, not the engine's own. */
function dispatcherFor(env: AgentContext['env']): EnvHttpProxyAgent {
  const variable = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const proxies = {
    httpProxy: variable('http_proxy'),
    httpsProxy: variable('https_proxy'),
    noProxy: variable('no_proxy'),
  };
  const key = JSON.stringify(proxies);
  // A slow model is the watchdog's business, so there is no time limit here once the connection stands.
  const dispatcher = dispatchers.get(key) ?? new EnvHttpProxyAgent({ ...proxies, headersTimeout: 0, bodyTimeout: 0 });
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

async function post(
  endpoint: ModelEndpoint,
  { path, body, signal }: { path: string; body: string; signal: AbortSignal },
  env: AgentContext['env'],
): Promise<Response> {
  const headers = {
    'content-type': 'application/json',
    ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
  };
  try {
    const dispatcher = dispatcherFor(env);
    return await fetch(endpoint.baseUrl + path + endpoint.query, { method: 'POST', headers, body, signal, dispatcher });
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const reason = withoutKey(
      cause instanceof AggregateError ? messageOf(cause.errors[0]) : messageOf(cause),
      endpoint,
    );
    throw new Error(
      endpoint.contextProxy
        ? `Cannot reach the billion-context proxy at ${endpoint.contextProxy} (${reason}). Start it, or remove the setting.`
        : `Cannot reach the model at ${endpoint.baseUrl} (${reason}). Check the endpoint, and that its server is running.`,
    );
  }
}

function retryAfter(response: Response): number | undefined {
  const value = response.headers.get('retry-after');
  if (!value) return undefined;
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(delay, 250);
}

const isOutOfQuota = (body: string): boolean =>
  /insufficient_quota|exceeded your current quota|credit balance|billing/i.test(body);

/** Providers quote a wrong key back. */
export const withoutKey = (text: string, { apiKey }: ModelEndpoint): string =>
  apiKey ? text.replaceAll(apiKey, '[key]') : text;

export const providerErrorSchema = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

function failure(endpoint: ModelEndpoint, status: number, body: string): Error {
  const said = (cause: string, next: string): string =>
    `${cause} (HTTP ${status}: ${head(detailOf(body), 500)}). ${next}`;
  if (status === 402 || isOutOfQuota(body)) {
    return new Error(said("The account's quota is used up", 'Add credit with the provider, or use another route.'));
  }
  if (status === 401 || status === 403) return new Error(said('The provider refused the API key', 'Check the key.'));
  if (status === 404) {
    return new Error(
      said(`${endpoint.baseUrl} has no model "${endpoint.model}"`, "Check the model's name and the endpoint."),
    );
  }
  if (status === 429)
    return new Error(said('The provider is still rate limiting', 'Retry later, or lower the concurrency.'));
  if (status >= 500) return new Error(said("The model's server keeps failing", 'Retry later, or see its log.'));
  return new RequestRefused(
    said('The provider refused the request', 'Check that the model exists and takes tools.'),
    status,
    body,
  );
}

function detailOf(body: string): string {
  try {
    return z.object({ error: providerErrorSchema }).parse(JSON.parse(body)).error;
  } catch {
    return body.trim() || 'no details';
  }
}
