// The optional embeddings server: which one the user has chosen, and how to ask it.
import { z } from 'zod';
import { messageOf } from '../../common/text/errors.ts';
import { parseAs } from '../../common/text/parse.ts';
import { head } from '../../common/text/text.ts';
import { httpUrlSchema } from '../../common/routes/user-settings-schema.ts';
import { readKey } from '../../settings/key-store.ts';
import { requireAllowed } from '../../settings/machine-policy.ts';
import type { UserSettings } from '../../settings/user-settings.ts';

type Env = Readonly<Record<string, string>>;

const OLLAMA_ENDPOINT = 'http://127.0.0.1:11434';

export interface EmbeddingsServer {
  url: string;
  model: string;
  apiKey?: string;
  /** For the client's proxy variables. */
  env: Env;
}

const variablesSchema = z.object({
  GOMI_EMBEDDINGS_ENABLED: z.stringbool({ error: 'it must be true or false' }).optional(),
  GOMI_EMBEDDINGS_PROVIDER: z.enum(['openai-compatible', 'ollama-embeddings']).optional(),
  GOMI_EMBEDDINGS_ENDPOINT: httpUrlSchema.optional(),
  GOMI_EMBEDDINGS_MODEL: z.string().optional(),
  GOMI_EMBEDDINGS_API_KEY: z.string().optional(),
});

/** Undefined while embeddings are off. Throws if they are on and cannot be used. Variables outrank settings. */
export function chooseServer(env: Env, { memory, policies }: UserSettings): EmbeddingsServer | undefined {
  const given = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value.trim() || undefined]));
  const switchSchema = variablesSchema.pick({ GOMI_EMBEDDINGS_ENABLED: true });
  if (!(parseAs(switchSchema, given, 'Wrong variable').GOMI_EMBEDDINGS_ENABLED ?? memory.embeddings.enabled)) return;

  const variables = parseAs(variablesSchema, given, 'Wrong variable');
  const isOllama = (variables.GOMI_EMBEDDINGS_PROVIDER ?? memory.embeddings.provider) === 'ollama-embeddings';
  const endpoint = variables.GOMI_EMBEDDINGS_ENDPOINT ?? memory.embeddings.endpoint ?? (isOllama && OLLAMA_ENDPOINT);
  const model = variables.GOMI_EMBEDDINGS_MODEL ?? memory.embeddings.model;
  if (!endpoint) throw new Error('Set GOMI_EMBEDDINGS_ENDPOINT or memory.embeddings.endpoint.');
  if (!model) throw new Error('Set GOMI_EMBEDDINGS_MODEL or memory.embeddings.model.');
  requireAllowed(policies, { endpoint, model });

  const url = new URL(endpoint);
  if (memory.strict && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new Error(`Strict mode allows only a server on this machine, and ${url.host} is not.`);
  }
  // People give the server's address, its API's base or the whole URL.
  const base = url.pathname.replace(/(\/embed(dings)?)?\/*$/, '');
  url.pathname = isOllama ? `${base.replace(/\/(api|v1)$/, '')}/api/embed` : `${base || '/v1'}/embeddings`;
  return {
    url: url.href,
    model,
    apiKey: variables.GOMI_EMBEDDINGS_API_KEY ?? readKey(url.origin, env),
    // A proxy would carry the text off the machine.
    env: memory.strict ? {} : env,
  };
}

const vectorSchema = z.array(z.number()).min(1);
const answerSchema = z.union([
  z.object({ embeddings: z.array(vectorSchema) }).transform(({ embeddings }) => embeddings),
  z
    .object({ data: z.array(z.object({ index: z.number().default(0), embedding: vectorSchema })) })
    .transform(({ data }) => data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding)),
]);

/** One vector for each text, in one request. OpenAI's API and Ollama's take the same body. */
export async function embed(server: EmbeddingsServer, input: string[], signal: AbortSignal): Promise<number[][]> {
  const { url, model, apiKey, env } = server;
  const { origin, pathname } = new URL(url);
  // It takes longer to load than the rest of the index's thread.
  const { headersFor, httpFetch, withoutKey } = await import('../../models/model-http.ts');
  try {
    const headers = headersFor(url, apiKey);
    const body = JSON.stringify({ model, input });
    const response = await httpFetch(url, { method: 'POST', headers, body, signal, redirect: 'error' }, env);
    const text = await response.text();
    if (!response.ok) throw new Error(`HTTP ${response.status}: ${text.trim()}`);
    const vectors = answerSchema.safeParse(JSON.parse(text)).data;
    if (vectors?.length !== input.length) throw new Error('its answer does not hold one vector for each text');
    return vectors;
  } catch (error) {
    const reason = messageOf(error instanceof Error && error.cause ? error.cause : error);
    const shown = head(withoutKey(reason, server), 200);
    throw new Error(`${origin + pathname} failed (${shown}). Check the server, the model's name and the key.`);
  }
}
