// Sends the providers of the user's own OMP through the billion-context proxy. The host does that for Gomi's model.
import { throughContextProxy } from '../../common/routes/context-proxy.ts';
import type { Host } from './launch-options.ts';
import { interceptFetch, refusal, refuseTurns } from './model-requests.ts';
import type { Context, Model, Omp } from './omp-api.ts';

/** OMP speaks these over `fetch`. Its others sign the address or keep a connection of their own. */
const PROXIED_APIS =
  /^(openai-(completions|responses|codex-responses)|azure-openai-responses|openrouter|anthropic-messages|google-(generative-ai|gemini-cli)|ollama-chat)$/;
const ANTHROPIC = 'anthropic';
const SWITCH_OFF = 'remove GOMI_CONTEXT_PROXY and the contextProxy setting';

export function keepToContextProxy(omp: Omp, proxy: string, host: Host | undefined): void {
  interceptFetch(host, async (url, send) => {
    try {
      return await send(url.origin === proxy ? url.href : throughContextProxy(proxy, url.href));
    } catch (error) {
      if (error instanceof Error && error.name === 'AbortError') throw error;
      return refusal(`Cannot reach the billion-context proxy at ${proxy}. Start it, or ${SWITCH_OFF}.`);
    }
  });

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

  refuseTurns(
    omp,
    (model) =>
      goesAround(model) &&
      `OMP cannot send ${model.provider} through the billion-context proxy. Choose another model, or ${SWITCH_OFF}.`,
  );
}
