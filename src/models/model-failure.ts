// What a server's refusal means, and what the user can do about it.
import type { Response } from 'undici';
import { z } from 'zod';
import { head } from '../common/text/text.ts';
import type { ModelServer } from './model-endpoint.ts';
import { withoutKey } from './model-http.ts';

export const providerErrorSchema = z.union([
  z.string(),
  // OpenRouter says only "Provider returned error", and has that error beside it.
  z
    .object({ message: z.string(), metadata: z.object({ raw: z.string() }).optional().catch(undefined) })
    .transform(({ message, metadata }) => (metadata ? `${message}: ${metadata.raw}` : message)),
]);

/** `limited` and `server` may pass by themselves. After any other but `final`, a changed request may get an answer. */
type Kind = 'limited' | 'server' | 'overflow' | 'images' | 'request' | 'final';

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

type Server = ModelServer & { model?: string };

const OUT_OF_QUOTA = /insufficient_quota|exceeded your current quota|credit balance|insufficient (balance|credits)/i;
/** Gemini names a wait of seconds even when the day's quota is gone. */
const DAILY_QUOTA = /"quotaId":\s*"\w*PerDay/;
const BAD_KEY = /valid api key|api key (is )?not valid|(invalid|incorrect) api key/i;
const TOO_LONG =
  /context[ _](length|size|window)|prompt is too long|maximum prompt length|input token count|reduce the length/i;
const NO_IMAGES = /image_url|image input|multimodal|support (for )?(images?|vision)|vision (is not|models?)/i;

/** The response if it is a success. Throws its cause and the next step if not. */
export async function accepted(response: Response, server: Server): Promise<Response> {
  if (response.ok) return response;
  throw failureOf(response, await response.text().catch(() => ''), server);
}

/** `text` is the response's body, or an error that came inside a response of status 200, as many servers send them. */
export function failureOf(response: Pick<Response, 'status' | 'headers'>, text: string, server: Server): ModelFailure {
  const { api, baseUrl, model } = server;
  const body = withoutKey(text, server);
  const { message, code, isError } = readError(body);
  const status = (response.status < 300 && code) || response.status;
  const detail = head(message, 500);
  const retryAfterMs = retryAfter(response.headers, message);
  const failure = (kind: Kind, cause: string, next: string): ModelFailure =>
    new ModelFailure(`${cause} (HTTP ${status}: ${detail}). ${next}`, { kind, status, detail, retryAfterMs });

  // Some providers call their limit for each minute a quota too. Those say when to come back.
  const isQuota = status === 402 || OUT_OF_QUOTA.test(body);
  if (isQuota && (retryAfterMs === undefined || DAILY_QUOTA.test(body)))
    return failure('final', "The account's quota is used up", 'Add credit with the provider, or use another route.');
  if (status === 401 || (status === 400 && BAD_KEY.test(detail)))
    return failure('final', 'The provider refused the API key', server.keyAdvice);
  // Also for a region, a model or a text that the provider does not allow.
  if (status === 403) return failure('final', 'The provider refused access', server.keyAdvice);
  if (status >= 300 && status < 400)
    return failure('final', `${baseUrl} redirects to ${response.headers.get('location')}`, 'Correct the endpoint.');
  // A web page, an answer in one piece, or LM Studio's reply to a path that it does not have.
  if (status < 300 && (!isError || /unexpected endpoint/i.test(detail)))
    return failure('final', `${baseUrl} sent no chat stream`, 'Check the endpoint. Most end in /v1.');
  if (status === 407) return failure('final', 'The proxy refused the request', 'Check the login in its variable.');
  // No wait helps a request that is larger than all that a minute allows.
  if (/request too large .* per min/i.test(detail))
    return failure('final', "One request is over the account's rate limit", 'Raise the limit, or use another model.');
  if (status === 429 || isQuota)
    return failure('limited', 'The provider is rate limiting', 'Retry later, or use another route.');
  if (NO_IMAGES.test(detail)) return failure('images', 'The model takes no images', 'Use one that does.');
  if (status === 404 && !model) return failure('final', `${baseUrl} lists no models`, 'Check the endpoint.');
  if (status === 404 && !/tool use/.test(detail)) {
    const next =
      api === 'ollama' ? `Get it with \`ollama pull ${model}\`.` : "Check the model's name and the endpoint.";
    return failure('final', `${baseUrl} has no model "${model}"`, next);
  }
  if (status === 413 || TOO_LONG.test(message))
    return failure(
      'overflow',
      "The task does not fit the model's context",
      'Split it, or use a model with a larger context.',
    );
  if (status >= 500 || status === 408 || status < 300)
    return failure('server', "The model's server keeps failing", 'Retry later, or see its log.');
  const next = /\btools?\b/i.test(detail)
    ? 'For a model that takes no tools, set the route\'s runner to "model".'
    : 'Check that the model exists and takes tools.';
  return failure('request', 'The provider refused the request', next);
}

const statusSchema = z.object({ code: z.coerce.number().int().min(400).max(599) });

/** Gemini wraps its error in a list, and vLLM, Mistral and llama.cpp may send it bare. */
function readError(body: string): { message: string; code?: number; isError: boolean } {
  try {
    const [outer] = [JSON.parse(body) as { error?: unknown }].flat();
    const error = outer?.error ?? outer;
    const message = providerErrorSchema.parse(error);
    // OMP's gateway has its provider's status only at the start of the message.
    const { data } = statusSchema.safeParse(error);
    return { message, isError: true, code: data?.code ?? Number(/^[45]\d\d\b/.exec(message)?.[0]) };
  } catch {
    return { message: body.trim() || 'no details', isError: /^\W*error\b/.test(body) };
  }
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** From the headers, or from words such as "try again in 1m2.5s" and "retry after 6 seconds". */
function retryAfter(headers: Response['headers'], message: string): number | undefined {
  const header = headers.get('retry-after') ?? '';
  const words = /(?:retry|try again) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|s|m|h))+)/i.exec(message)?.[1] ?? '';
  const parts = [...words.toLowerCase().matchAll(/([\d.]+) ?(ms|s|m|h)/g)];
  const delay = [
    Number(headers.get('retry-after-ms') ?? NaN),
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
    words ? parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0) : NaN,
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(delay, 250);
}
