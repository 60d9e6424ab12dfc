import type { Response } from 'undici';
import type { ModelEndpoint } from './model-endpoint.ts';
import { callServer, proxyFor } from './model-http.ts';
import { chatWithOllama } from './ollama.ts';

const reached = new Set<string>();

/** Posts one streaming request in OpenAI's chat format, and answers in that format, whichever API the endpoint has. */
export async function postChat(
  endpoint: ModelEndpoint,
  { body, signal }: { body: string; signal: AbortSignal },
  env: NodeJS.ProcessEnv,
): Promise<Response> {
  if (endpoint.api === 'ollama') return chatWithOllama(endpoint, body, signal, env);
  const via = endpoint.own ? {} : env;
  // A proxy that stalls looks like a model that thinks, so the way is first tried with a request that takes no thought.
  const proxy = proxyFor(endpoint.baseUrl, via);
  const way = `${proxy} ${endpoint.baseUrl}`;
  if (proxy && !reached.has(way)) {
    await (await callServer(endpoint, { path: '/models', signal, quick: true }, env)).body?.cancel();
    reached.add(way);
  }
  return callServer(endpoint, { path: '/chat/completions', body, signal }, via);
}
