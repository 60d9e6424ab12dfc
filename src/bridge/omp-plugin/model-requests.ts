// The two places where the plugin can step in before a request to one of the user's own providers.
import type { Host } from './launch-options.ts';
import type { Model, Omp } from './omp-api.ts';

/** How the paths of model requests end, in the APIs that OMP speaks over `fetch`. */
const MODEL_REQUEST =
  /(\/chat\/completions|\/responses(\/compact)?|\/v1\/messages|:(streamG|g)enerateContent|\/api\/chat)$/;
const INTERCEPTED = Symbol.for('gomi.intercepted-fetch');

type Intercept = (url: URL, send: (url: string) => Promise<Response>) => Response | Promise<Response>;

/** OMP shows this at once. It would retry a network error for minutes. */
export const refusal = (message: string): Response =>
  Response.json({ error: { type: 'invalid_request_error', message } }, { status: 400 });

/** This also sees titles, compaction and subagents. The first interceptor of a process is the one that counts. */
export function interceptFetch(host: Host | undefined, intercept: Intercept): void {
  if (INTERCEPTED in globalThis) return;
  const directFetch = globalThis.fetch;
  async function intercepted(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const url = URL.parse(input instanceof Request ? input.url : String(input));
    if (!url || url.origin === host?.url || !MODEL_REQUEST.test(url.pathname)) return directFetch(input, init);
    return intercept(url, (target) =>
      directFetch(input instanceof Request ? new Request(target, input) : target, init),
    );
  }
  Object.assign(globalThis, { fetch: Object.assign(intercepted, directFetch), [INTERCEPTED]: true });
}

/** This sees the conversation's own requests, with any provider. */
export function refuseTurns(omp: Omp, reasonFor: (model: Model) => string | false): void {
  omp.on('before_provider_request', (_, context) => {
    const reason = context.model && reasonFor(context.model);
    if (!reason) return undefined;
    if (context.hasUI) context.ui.notify(reason, 'error');
    else process.stderr.write(`${reason}\n`);
    context.abort();
    // The request's new body, in case it is already on its way.
    return {};
  });
}
