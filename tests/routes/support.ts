import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { task, withGomi } from '../support/engine.ts';
import { tempDir, writeFiles, type Files } from '../support/files.ts';

/** A server on loopback until the test ends. `handle` gets each request's JSON, if it has any. */
export async function serve(
  handle: (request: http.IncomingMessage, response: http.ServerResponse, body: any) => unknown,
) {
  const server = http.createServer(async (request, response) =>
    handle(request, response, JSON.parse((await text(request)) || 'null')),
  );
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

type OllamaReply = { content?: string; thinking?: string; tool_calls?: object[]; done_reason?: string };

/** Ollama's native API with one model. Like Ollama, it has a context of 4,096 tokens unless a request asks for more. */
export async function fakeOllama(respond: (body: any, count: number) => OllamaReply, contextLength = 32_768) {
  const chats: any[] = [];
  const model = 'coder:7b';
  const url = await serve((request, response, body) => {
    const json = (status: number, value: object) => response.writeHead(status).end(JSON.stringify(value));
    if (request.url === '/api/tags') return json(200, { models: [{ name: model }] });
    if (body?.model !== model) return json(404, { error: `model '${body?.model}' not found` });
    if (request.url === '/api/show')
      return json(200, { model_info: { 'llama.context_length': contextLength }, capabilities: ['thinking'] });
    const size = Math.min(body.options?.num_ctx ?? 4096, contextLength);
    if (JSON.stringify([body.messages, body.tools, body.prompt]).length / 4 > size)
      return json(500, { error: 'no user query found in messages' });
    const { done_reason = 'stop', ...message } = respond(body, chats.push(body));
    response.write(`${JSON.stringify({ message, response: message.content, done: false })}\n`);
    return response.end(`${JSON.stringify({ done: true, done_reason, prompt_eval_count: 90, eval_count: 10 })}\n`);
  });
  return { url, chats, env: { GOMI_LOCAL_LLM_ENDPOINT: url, GOMI_LOCAL_LLM_MODEL: model } };
}

/** A PATH that starts with these Node programs. */
export function pathWith(programs: Record<string, string>) {
  const bin = path.join(tempDir(), 'bin');
  fs.mkdirSync(bin);
  for (const [name, source] of Object.entries(programs))
    fs.writeFileSync(path.join(bin, name), `#!/usr/bin/env node\n${source}`, { mode: 0o755 });
  return `${bin}${path.delimiter}${process.env.PATH}`;
}

/** The product on a project, without the proxy, the keys and the keyring of whoever runs the tests. */
export function product(files: Files = { 'a.txt': 'one\n' }, env = {}) {
  const dir = tempDir(files);
  const blanked = Object.keys(process.env).filter((name) => /_PROXY$|_API_KEY$|^(ANTHROPIC|OPENAI|AWS)_/i.test(name));
  const noKeyring = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${tempDir()}/none` };
  const gomi = withGomi(dir, { ...Object.fromEntries(blanked.map((name) => [name, ''])), ...noKeyring, ...env });
  const runTasks = (tasks: object[], ...more: string[]) =>
    gomi.json('run', 'Do it', '--trust', '--yes', '--no-check', '--plan', gomi.planFile(tasks), ...more);
  return {
    ...gomi,
    dir,
    runTasks,
    runOne: (prompt: string, ...more: string[]) => runTasks([{ ...task('a'), prompt }], ...more),
    settings: (value: object) => writeFiles(gomi.env.GOMI_HOME, { 'settings.json': JSON.stringify(value) }),
  };
}
