// How OMP is told of a model that it reaches through one of Gomi's relays.

export interface RelayedModel {
  model: string;
  contextTokens?: number;
  /** The provider's host, unless the model is served over plain HTTP, as llama.cpp, vLLM and LM Studio are. */
  providerHost?: string;
}

/**
 * OMP picks a provider's dialect by finding its host anywhere in the base URL, so that host goes into the relay's path.
 * Gemini and Mistral refuse the general dialect, and OpenRouter would cache none of a Claude model's prompt.
 */
export function ompProvider(relay: string, { model, contextTokens, providerHost }: RelayedModel): object {
  return {
    api: 'openai-completions',
    baseUrl: `${relay}/model/${providerHost ?? 'local'}`,
    // It takes any loopback address for a local server, and adds fields that Groq and others refuse.
    compat: providerHost && { qwenPreserveThinking: false, replayReasoningContent: providerHost.includes('deepseek') },
    // Providers differ in the name and the limit of the field for a reply's length.
    models: [{ id: model, contextWindow: contextTokens, input: ['text', 'image'], omitMaxOutputTokens: true }],
  };
}

/** For an Azure host, OMP adds a deployment and a version of its own. */
export const isChatPath = (path: string | undefined): boolean =>
  /^\/model\/([^?]*\/)?chat\/completions(\?|$)/.test(path ?? '');
