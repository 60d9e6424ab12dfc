// One request to a model's server: the key, the client's proxy, and errors that say what to do.
import type { EnvHttpProxyAgent, RequestInit, Response } from 'undici';
import { messageOf } from '../common/text/errors.ts';
import type { ModelServer } from './model-endpoint.ts';

/** For requests that no model has to work on. */
const QUICK_SECONDS = 15;
/** The longest reply, streamed a token at a time, takes a third of this. */
const MAX_ANSWER_MIB = 128;

function proxiesOf(env: NodeJS.ProcessEnv): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const variable = (name: string): string => env[name] || env[name.toUpperCase()] || '';
  const url = (name: string): string => variable(name).replace(/^(?!\w+:\/\/|$)/, 'http://');
  return { httpProxy: url('http_proxy'), httpsProxy: url('https_proxy'), noProxy: variable('no_proxy') };
}

const dispatchers = new Map<string, EnvHttpProxyAgent>();

/** A fetch through the proxy that `env` names, which is the client's and not this process's. It has no time limit. */
export async function httpFetch(url: string, init: RequestInit, env: NodeJS.ProcessEnv): Promise<Response> {
  const undici = await import('./http-client.ts');
  const proxies = proxiesOf(env);
  const key = JSON.stringify(proxies);
  const dispatcher =
    dispatchers.get(key) ?? new undici.EnvHttpProxyAgent({ ...proxies, headersTimeout: 0, bodyTimeout: 0 });
  dispatchers.set(key, dispatcher);
  const response = await undici.fetch(url, { ...init, dispatcher });
  const { body, status, headers } = response;
  // A server can send a status that no Response may be made with.
  return body ? new undici.Response(body.pipeThrough(bounded()), { status: Math.min(status, 599), headers }) : response;
}

/** It counts after decompression: a few kilobytes on the wire can hold gigabytes. */
function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_ANSWER_MIB * 1024 ** 2)
        throw new Error(`the server sent over ${MAX_ANSWER_MIB} MiB, which is the limit`);
      controller.enqueue(chunk);
    },
  });
}

/** The host of the proxy that requests to this URL take, unless NO_PROXY exempts it. */
export function proxyFor(url: string, env: NodeJS.ProcessEnv): string | undefined {
  const { httpProxy, httpsProxy } = proxiesOf(env);
  return URL.parse((url.startsWith('https:') && httpsProxy) || httpProxy)?.host;
}

/** For a request with a JSON body, with the key where this server looks for it. */
export function headersFor(url: string, apiKey: string | undefined): Record<string, string> {
  const json = { 'content-type': 'application/json' };
  if (!apiKey) return json;
  // On an Azure deployment's own path, `Bearer` is for a Microsoft Entra token, which is a JSON web token.
  if (url.includes('/openai/deployments/') && !apiKey.startsWith('eyJ')) return { ...json, 'api-key': apiKey };
  // Anthropic's list of models is not part of its OpenAI-compatible API.
  const native = url.includes('https://api.anthropic.com/') && {
    'x-api-key': apiKey,
    'anthropic-version': '2023-06-01',
  };
  return { ...json, authorization: `Bearer ${apiKey}`, ...native };
}

export interface ModelCall {
  path: string;
  /** With none, the request is a GET. */
  body?: string;
  signal?: AbortSignal;
  /** The server can answer at once, so a long wait is a fault. */
  quick?: boolean;
}

/** Resolves with whatever the server answers, and throws the cause and the next step if it cannot be reached. */
export async function callServer(server: ModelServer, call: ModelCall, env: NodeJS.ProcessEnv): Promise<Response> {
  const { baseUrl, apiKey } = server;
  const headers = headersFor(baseUrl, apiKey);
  const timeout = call.quick ? AbortSignal.timeout(QUICK_SECONDS * 1000) : undefined;
  const signal = AbortSignal.any([call.signal, timeout].filter((one) => one !== undefined));
  try {
    // A redirect would take the project's code to an endpoint that neither the user nor a policy has seen.
    const init = { method: call.body ? 'POST' : 'GET', headers, body: call.body, signal, redirect: 'manual' } as const;
    return await httpFetch(baseUrl + call.path + server.query, init, env);
  } catch (error) {
    call.signal?.throwIfAborted();
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const reason = timeout?.aborted
      ? `timed out after ${QUICK_SECONDS} s`
      : withoutKey(messageOf(cause instanceof AggregateError ? cause.errors[0] : cause), server);
    throw new Error(unreachable(server, reason, proxyFor(baseUrl, env)), { cause });
  }
}

function unreachable({ api, baseUrl, contextProxy }: ModelServer, reason: string, proxy: string | undefined): string {
  const next =
    api === 'ollama'
      ? 'Start it with `ollama serve`, or check the endpoint.'
      : 'Check the endpoint, and that its server is running.';
  const text = contextProxy
    ? `Cannot reach the billion-context proxy at ${contextProxy} (${reason}). Start it, or remove the setting.`
    : `Cannot reach ${api === 'ollama' ? 'Ollama' : 'the model'} at ${baseUrl} (${reason}). ${next}`;
  return proxy
    ? `${text} Requests go through the proxy ${proxy}, unless NO_PROXY lists ${new URL(baseUrl).hostname}.`
    : text;
}

/** Providers quote a wrong key back. A stand-in such as "none" is no secret, and replacing it would garble the text. */
export const withoutKey = (text: string, { apiKey }: Pick<ModelServer, 'apiKey'>): string =>
  apiKey && apiKey.length >= 8 ? text.replaceAll(apiKey, '[key]') : text;
