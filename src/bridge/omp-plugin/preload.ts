// Runs in Bun before the bundled OMP, for the two things that a plugin is loaded too late to do.
import { throughContextProxy } from '../../platform/model-endpoint.ts';
import { launchOptions } from './launch-options.ts';

declare const Bun: {
  plugin(plugin: {
    name: string;
    setup(build: { onLoad(filter: { filter: RegExp }, load: () => { contents: string; loader: 'js' }): void }): void;
  }): void;
};

// billion-context-pi is written for Pi and does not work on OMP. However it was installed, it loads as an empty plugin.
Bun.plugin({
  name: 'without billion-context-pi',
  setup: (build) =>
    build.onLoad({ filter: /[/\\]billion-context-pi([/\\].*)?\.[cm]?[jt]s(\?.*)?$/ }, () => ({
      contents: 'export default () => {};',
      loader: 'js',
    })),
});

/** How the paths of model requests end, in each of the APIs that `model-routes.ts` lets through. */
const MODEL_REQUEST =
  /(\/chat\/completions|\/responses(\/compact)?|\/v1\/messages|:(streamG|g)enerateContent|\/api\/chat)$/;

const { model, contextProxy } = launchOptions();
const directFetch = globalThis.fetch;

/** Routing here, and not by provider, also covers titles, compaction, subagents and models that are found later. */
async function routedFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const request = input instanceof Request ? input : undefined;
  const url = URL.parse(input instanceof Request ? input.url : String(input));
  if (!url || !MODEL_REQUEST.test(url.pathname)) return directFetch(input, init);
  let target = url.href;
  if (model && target.startsWith(`${model.baseUrl}/`)) target += model.query;
  if (contextProxy && url.origin !== contextProxy) target = throughContextProxy(contextProxy, target);
  try {
    return await directFetch(request ? new Request(target, request) : target, init);
  } catch (error) {
    if (!contextProxy || (init?.signal ?? request?.signal)?.aborted) throw error;
    // As a refusal, which OMP shows at once. It would retry a network error for minutes.
    const message = `The billion-context proxy at ${contextProxy} does not answer. Start it, or remove GOMI_CONTEXT_PROXY and the contextProxy setting.`;
    return Response.json({ error: { type: 'invalid_request_error', message } }, { status: 400 });
  }
}

if (contextProxy || model?.query) globalThis.fetch = Object.assign(routedFetch, directFetch);
