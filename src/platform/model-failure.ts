// What a server's refusal means, and what the user can do about it.
import type { Response } from 'undici';
import { z } from 'zod';
import { head } from '../common/text.ts';
import type { ModelServer } from './model-endpoint.ts';
import { withoutKey } from './model-http.ts';

export const providerErrorSchema = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

/** `limited` and `server` may pass by themselves. After `request`, an agent may be able to send a better one. */
type Kind = 'limited' | 'server' | 'request' | 'final';

export class ModelFailure extends Error {
  readonly kind: Kind;
  readonly status: number;
  readonly detail: string;
  readonly retryAfterMs?: number;
  constructor(message: string, facts: Pick<ModelFailure, 'kind' | 'status' | 'detail' | 'retryAfterMs'>) {
    super(message);
    this.kind = facts.kind;
    this.status = facts.status;
    this.detail = facts.detail;
    this.retryAfterMs = facts.retryAfterMs;
  }
}

const OUT_OF_QUOTA = /insufficient_quota|exceeded your current quota|credit balance|insufficient (balance|credits)/i;
const BAD_KEY = /valid api key|api key (is )?not valid|(invalid|incorrect) api key/i;
const TOO_LONG = /context (length|size|window)|prompt is too long/i;

export async function failureOf(response: Response, server: ModelServer & { model?: string }): Promise<ModelFailure> {
  const { status } = response;
  const { api, baseUrl, model } = server;
  const body = withoutKey(await response.text().catch(() => ''), server);
  const detail = head(detailOf(body), 500);
  const retryAfterMs = retryAfter(response, detail);
  const failure = (kind: Kind, cause: string, next: string): ModelFailure =>
    new ModelFailure(`${cause} (HTTP ${status}: ${detail}). ${next}`, { kind, status, detail, retryAfterMs });

  // Some providers call their limit for each minute a quota too. Those say when to come back.
  if (status === 402 || (OUT_OF_QUOTA.test(body) && retryAfterMs === undefined))
    return failure('final', "The account's quota is used up", 'Add credit with the provider, or use another route.');
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(detail)))
    return failure('final', 'The provider refused the API key', server.keyAdvice);
  if (status < 400)
    return failure('final', `${baseUrl} redirects to ${response.headers.get('location')}`, 'Correct the endpoint.');
  if (status === 407) return failure('final', 'The proxy refused the request', 'Check the login in its variable.');
  if (status === 404 && !model) return failure('final', `${baseUrl} lists no models`, 'Check the endpoint.');
  if (status === 404) {
    const next =
      api === 'ollama' ? `Get it with \`ollama pull ${model}\`.` : "Check the model's name and the endpoint.";
    return failure('final', `${baseUrl} has no model "${model}"`, next);
  }
  if (status === 429) return failure('limited', 'The provider is rate limiting', 'Retry later, or use another route.');
  if (TOO_LONG.test(detail))
    return failure(
      'request',
      "The task does not fit the model's context",
      'Split it, or use a model with a larger context.',
    );
  if (status >= 500 || status === 408)
    return failure('server', "The model's server keeps failing", 'Retry later, or see its log.');
  const next = /\btools?\b/i.test(detail)
    ? 'For a model that takes no tools, set the route\'s runner to "model".'
    : 'Check that the model exists and takes tools.';
  return failure('request', 'The provider refused the request', next);
}

const errorSchema = z.object({ error: providerErrorSchema });

function detailOf(body: string): string {
  try {
    return errorSchema.parse([JSON.parse(body)].flat()[0]).error;
  } catch {
    return body.trim() || 'no details';
  }
}

function retryAfter(response: Response, detail: string): number | undefined {
  const value = response.headers.get('retry-after') ?? /(?:retry|try again) in ([\d.]+)s/i.exec(detail)?.[1];
  if (!value) return undefined;
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(delay, 250);
}
