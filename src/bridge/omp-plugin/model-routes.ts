// The model set up in Gomi, and the providers that preload.ts cannot send through the context proxy by itself.
import { throughContextProxy } from '../../platform/model-endpoint.ts';
import { GOMI_PROVIDER, type LaunchOptions } from './launch-options.ts';
import type { Context, Model, Omp } from './omp-api.ts';

/** OMP speaks these over `fetch`. Its others sign the address or keep a connection of their own. */
const PROXIED_APIS =
  /^(openai-(completions|responses|codex-responses)|azure-openai-responses|openrouter|anthropic-messages|google-(generative-ai|gemini-cli)|ollama-chat)$/;
const ANTHROPIC = 'anthropic';

export function addGomiModel(omp: Omp, model: NonNullable<LaunchOptions['model']>): void {
  omp.registerProvider(GOMI_PROVIDER, {
    api: 'openai-completions',
    baseUrl: model.baseUrl,
    // A variable's name, or OMP's word for no key.
    apiKey: model.hasKey ? 'GOMI_CLOUD_LLM_API_KEY' : 'N/A',
    models: [
      {
        id: model.id,
        name: model.id,
        reasoning: false,
        input: ['text'],
        cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
        contextWindow: 128_000,
        maxTokens: 16_384,
      },
    ],
  });
}

export function keepToContextProxy(omp: Omp, proxy: string): void {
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
    const message = `OMP cannot send ${context.model.provider} through the billion-context proxy. Choose another model, or remove GOMI_CONTEXT_PROXY and the contextProxy setting.`;
    if (context.hasUI) context.ui.notify(message, 'error');
    else process.stderr.write(`${message}\n`);
    context.abort();
    // The request's new body, in case it is already on its way.
    return {};
  });
}
