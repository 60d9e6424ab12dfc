import { GOMI_PROVIDER, type Host, type LaunchOptions } from './launch-options.ts';
import { interceptFetch, refusal, refuseTurns } from './model-requests.ts';
import type { Omp } from './omp-api.ts';

const USUAL_CONTEXT_TOKENS = 128_000;
const MAX_REPLY_TOKENS = 16_384;

/** Offers the model that is set up in Gomi, at the address of the host, which adds the key. */
export function addGomiModel(omp: Omp, host: Host, model: NonNullable<LaunchOptions['model']>): void {
  const { id, contextTokens = USUAL_CONTEXT_TOKENS } = model;
  omp.registerProvider(GOMI_PROVIDER, {
    api: 'openai-completions',
    baseUrl: `${host.url}/model`,
    apiKey: host.token,
    models: [
      {
        id,
        name: id,
        reasoning: false,
        input: ['text', 'image'],
        cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
        contextWindow: contextTokens,
        maxTokens: Math.min(MAX_REPLY_TOKENS, Math.floor(contextTokens / 4)),
        // Providers differ in this field's name and limit, and OMP cannot tell from the host's address which it is.
        omitMaxOutputTokens: true,
      },
    ],
  });
}

export function keepToGomiModel(omp: Omp, policyFile: string, host: Host | undefined): void {
  const reason = `${policyFile} allows no provider of OMP's own. Use a model that is set up in Gomi.`;
  interceptFetch(host, () => refusal(reason));
  refuseTurns(omp, ({ provider }) => provider !== GOMI_PROVIDER && reason);
}
