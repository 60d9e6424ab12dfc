// What `gomi omp` does for the OMP that it has started, so that no key has to enter that process or its shell.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { messageOf } from '../common/errors.ts';
import type { ModelEndpoint } from '../platform/model-endpoint.ts';
import type { Host } from './omp-plugin/launch-options.ts';
import { isToken } from './protocol/token.ts';

const PASSED_HEADERS = /^(content-type|retry-after(-ms)?)$/;

interface HostOptions {
  endpoint: ModelEndpoint | undefined;
  env: NodeJS.ProcessEnv;
}

export async function startOmpHost({ endpoint, env }: HostOptions): Promise<Host & { close(): void }> {
  const token = randomUUID();

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (!isToken(request.headers.authorization, `Bearer ${token}`)) return void response.writeHead(401).end();
    if (endpoint && request.url === '/model/chat/completions')
      return relay(endpoint, await text(request), response, env);
    response.writeHead(404).end();
  }

  const server = http.createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      // As a refusal, which OMP shows at once. It would retry a network error for minutes.
      const refusal = { error: { type: 'invalid_request_error', message: messageOf(error) } };
      response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify(refusal));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The provider's status goes through, so that OMP itself waits out a rate limit and compacts on an overflow. */
async function relay(
  endpoint: ModelEndpoint,
  body: string,
  response: http.ServerResponse,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const hungUp = new AbortController();
  response.once('close', () => hungUp.abort());
  const answer = await fetch(`${endpoint.baseUrl}/chat/completions${endpoint.query}`, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
    },
    body,
    signal: hungUp.signal,
    dispatcher: new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0, noProxy: env.no_proxy ?? env.NO_PROXY }),
  }).catch(() => {
    const { contextProxy, baseUrl } = endpoint;
    throw new Error(
      `Cannot reach the ${contextProxy ? `billion-context proxy at ${contextProxy}` : `model at ${baseUrl}`}. Start it.`,
    );
  });
  response.writeHead(
    answer.status,
    [...answer.headers].filter(([name]) => PASSED_HEADERS.test(name)),
  );
  if (answer.ok && answer.body) await pipeline(answer.body, response);
  else response.end((await answer.text()).replaceAll(endpoint.apiKey ?? '[key]', '[key]'));
}
