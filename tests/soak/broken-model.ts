import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { startFakeModel } from '../support/fake-model.ts';

export const BREAKS = ['reset', 'cut', 'garbled', 'error'] as const;

/** A model that has the agent run the shell line in its task, behind a relay that breaks the next reply on request. */
export async function startBrokenModel() {
  const model = await startFakeModel(({ prompt, toolResults }) => {
    const command = /RUN (.+)/.exec(prompt)?.[1];
    return command && toolResults.length === 0 ? { tool: 'bash', args: { command } } : { text: 'Done.' };
  });
  let next: { how: (typeof BREAKS)[number]; fraction: number; skip: number } | undefined;
  let broken = 0;
  const relay = http.createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body || request.method !== 'POST') return void response.writeHead(404).end();
    const reply = await (await fetch(`${model.url}/chat/completions`, { method: 'POST', body })).text();
    model.requests.length = 0;
    const fault = next && next.skip-- <= 0 ? next : undefined;
    if (fault) [next, broken] = [undefined, broken + 1];
    if (fault?.how === 'error') return void response.writeHead(500).end('{"error":{"message":"Overloaded"}}');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const part = reply.slice(0, reply.length * (fault?.fraction ?? 1));
    if (fault?.how === 'reset') response.write(part, () => response.destroy());
    else response.end(fault?.how === 'garbled' ? `${part}\n\ndata: {"choices":[{\n\n` : part);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return {
    env: { ...model.env, GOMI_CLOUD_LLM_ENDPOINT: `http://127.0.0.1:${(relay.address() as AddressInfo).port}/v1` },
    breakNext: (fault: typeof next) => void (next = fault),
    broken: () => broken,
  };
}
