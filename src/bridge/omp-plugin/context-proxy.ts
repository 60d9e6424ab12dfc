// Sends the providers of the user's own OMP through the billion-context proxy. The host does that for Gomi's model.
import { throughContextProxy } from '../../common/context-proxy.ts';
import type { Host } from './launch-options.ts';
import type { Context, Model, Omp } from './omp-api.ts';

/** OMP speaks these over `fetch`. Its others sign the address or keep a connection of their own. */
const PROXIED_APIS =
  /^(openai-(completions|responses|codex-responses)|azure-openai-responses|openrouter|anthropic-messages|google-(generative-ai|gemini-cli)|ollama-chat)$/;
/** How the paths of their model requests end. */
const MODEL_REQUEST =
  /(\/chat\/completions|\/responses(\/compact)?|\/v1\/messages|:(streamG|g)enerateContent|\/api\/chat)$/;
const ANTHROPIC = 'anthropic';
const SWITCH_OFF = 'remove GOMI_CONTEXT_PROXY and the contextProxy setting';
const ROUTED = Symbol.for('gomi.context-proxy');

/** Routing here, and not by provider, also covers titles, compaction, subagents and models that are found later. */
function routeFetch(proxy: string, host: Host | undefined): void {
  if (ROUTED in globalThis) return;
  Object.assign(globalThis, { [ROUTED]: true });
  const directFetch = globalThis.fetch;
  async function routedFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = input instanceof Request ? input : undefined;
    const url = URL.parse(input instanceof Request ? input.url : String(input));
    if (!url || url.origin === host?.url || !MODEL_REQUEST.test(url.pathname)) return directFetch(input, init);
    const target = url.origin === proxy ? url.href : throughContextProxy(proxy, url.href);
    try {
      return await directFetch(request ? new Request(target, request) : target, init);
    } catch (error) {
      if ((init?.signal ?? request?.signal)?.aborted) throw error;
      // As a refusal, which OMP shows at once. It would retry a network error for minutes.
      const message = `Cannot reach the billion-context proxy at ${proxy}. Start it, or ${SWITCH_OFF}.`;
      return Response.json({ error: { type: 'invalid_request_error', message } }, { status: 400 });
    }
  }
  globalThis.fetch = Object.assign(routedFetch, directFetch);
}

export function keepToContextProxy(omp: Omp, proxy: string, host: Host | undefined): void {
  routeFetch(proxy, host);
  const goesAround = ({ api, provider, baseUrl }: Model): boolean =>
    !PROXIED_APIS.test(api) || (provider === ANTHROPIC && !baseUrl.startsWith(`${proxy}/`));

  /** OMP has an HTTPS client of its own for Anthropic, so that provider's address itself has to be the proxy's. */
  async function redirectAnthropic(_: object, { modelRegistry, model }: Context): Promise<undefined> {
    const direct = modelRegistry.getAll().find((known) => known.provider === ANTHROPIC && goesAround(known))?.baseUrl;
    if (direct) {
      const gateway = URL.parse(direct)?.hostname === 'api.anthropic.com' && process.env.ANTHROPIC_BASE_URL;
      omp.registerProvider(ANTHROPIC, { baseUrl: throughContextProxy(proxy, gateway || direct) });
    }
    const redirected = model?.provider === ANTHROPIC && goesAround(model) && modelRegistry.find(ANTHROPIC, model.id);
    if (redirected) await omp.setModel(redirected);
    return undefined;
  }
  omp.on('session_start', redirectAnthropic);
  omp.on('before_agent_start', redirectAnthropic);

  omp.on('before_provider_request', (_, context) => {
    if (!context.model || !goesAround(context.model)) return undefined;
    const message = `OMP cannot send ${context.model.provider} through the billion-context proxy. Choose another model, or ${SWITCH_OFF}.`;
    if (context.hasUI) context.ui.notify(message, 'error');
    else process.stderr.write(`${message}\n`);
    context.abort();
    // The request's new body, in case it is already on its way.
    return {};
  });
}
