import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ModelRequest {
  /** The request as it was sent. */
  body: any;
  headers: http.IncomingHttpHeaders;
  /** The text of everything that the user, or Gomi for the user, has said. */
  prompt: string;
  /** The text of each tool result so far, in order. */
  toolResults: string[];
}

export type Reply =
  | { text: string }
  | { tool: string; args: unknown }
  | { status: number; error: string; headers?: Record<string, string> };

const textOf = (content?: string | { text?: string }[]) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

/** An OpenAI-compatible server on loopback, whose answers come from `respond`. */
export async function startFakeModel(respond: (request: ModelRequest) => Reply | Promise<Reply>) {
  const requests: ModelRequest[] = [];
  const server = http.createServer(async (req, res) => {
    if (req.method !== 'POST' || req.url !== '/v1/chat/completions') return void res.writeHead(404).end();
    const body: any = await json(req);
    const said = (role: string): string[] =>
      body.messages.filter((message: any) => message.role === role).map(({ content }: any) => textOf(content));
    const request = { body, headers: req.headers, prompt: said('user').join('\n'), toolResults: said('tool') };
    const id = `call_${requests.push(request)}`;
    const reply = await respond(request);
    if ('status' in reply) {
      res.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return void res.end(JSON.stringify({ error: { message: reply.error } }));
    }
    const send = (chunk: object) =>
      res.write(`data: ${JSON.stringify({ id, object: 'chat.completion.chunk', model: body.model, ...chunk })}\n\n`);
    const delta =
      'text' in reply
        ? { content: reply.text }
        : {
            tool_calls: [
              { index: 0, id, type: 'function', function: { name: reply.tool, arguments: JSON.stringify(reply.args) } },
            ],
          };
    res.writeHead(200, { 'content-type': 'text/event-stream' });
    send({ choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] });
    send({ choices: [{ index: 0, delta: {}, finish_reason: 'text' in reply ? 'stop' : 'tool_calls' }] });
    send({ choices: [], usage: { prompt_tokens: 90, completion_tokens: 10, total_tokens: 100 } });
    res.end('data: [DONE]\n\n');
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    requests,
    env: { GOMI_CLOUD_LLM_ENDPOINT: url, GOMI_CLOUD_LLM_MODEL: 'fake-model' },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
