import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { connectEngine } from '../../src/client/connect.ts';
import { chooseServer } from '../../src/engine/memory/embeddings.ts';
import { readUserSettings } from '../../src/settings/user-settings.ts';
import { withGomi } from '../support/engine.ts';
import { tempDir, writeFiles } from '../support/files.ts';

const TOPICS = [/car|automobile/, /fruit|banana/];

/** Speaks OpenAI's protocol and Ollama's. The model `mirrored` has the same dimensions in the other order. */
async function startServer() {
  const requests: { url?: string; key?: string; model: string; input: string[] }[] = [];
  const state = { down: false };
  const server = http.createServer(async (request, response) => {
    const { model, input }: any = await json(request);
    if (state.down) return void response.writeHead(503).end('overloaded');
    requests.push({ url: request.url, key: request.headers.authorization, model, input });
    const embeddings = input.map((text) => [
      0.1,
      ...(model === 'mirrored' ? TOPICS.toReversed() : TOPICS).map((topic) => Number(topic.test(text))),
    ]);
    const data = embeddings.map((embedding, index) => ({ index, embedding })).reverse();
    response.end(JSON.stringify(request.url === '/api/embed' ? { embeddings } : { data }));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, state, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('embeddings find by meaning, in batches, once for each text and model, and an outage leaves the local search', async () => {
  const server = await startServer();
  const fillers = Object.fromEntries(Array.from({ length: 50 }, (_, file) => [`f${file}.ts`, `banana ${file}`]));
  const dir = tempDir({
    ...fillers,
    'garage.ts': 'automobile',
    'db.ts': 'password = "zyxwvut1"',
    '.env': 'A=hidden',
    'hr.ts': 'hidden',
    '.gomiignore': 'hr.ts',
  });
  const gomi = withGomi(dir);
  const client = async (variables) => {
    const env = {
      ...gomi.env,
      GOMI_EMBEDDINGS_ENABLED: 'true',
      GOMI_EMBEDDINGS_ENDPOINT: server.url,
      GOMI_EMBEDDINGS_MODEL: 'plain',
      ...variables,
    };
    const engine = await connectEngine({ install: dist, dir, env });
    onTestFinished(() => engine.close());
    return engine.call;
  };
  const best = async (call) => (await call('memory.search', { query: 'car' })).files.map(({ path }) => path)[0];

  const call = await client({ GOMI_EMBEDDINGS_API_KEY: 'made-up' });
  await expect.poll(() => best(call)).toBe('garage.ts');
  const sent = () => server.requests.filter(({ input }) => input[0] !== 'car').map(({ input }) => input.length);
  await expect.poll(sent).toEqual([32, 21]);
  expect(server.requests[0]).toMatchObject({ url: '/v1/embeddings', key: 'Bearer made-up' });
  expect(JSON.stringify(server.requests)).not.toMatch(/zyxwvut|hidden/);

  const ollama = await client({ GOMI_EMBEDDINGS_PROVIDER: 'ollama-embeddings', GOMI_EMBEDDINGS_MODEL: 'mirrored' });
  await expect.poll(() => best(ollama)).toBe('garage.ts');
  expect(server.requests.at(-1)?.url).toBe('/api/embed');
  writeFiles(dir, { 'f1.ts': 'banana split' });
  await expect.poll(() => best(call)).toBe('garage.ts');
  await expect.poll(sent).toEqual([32, 21, 32, 21, 1]);

  for (const text of ['The automobile is red', 'The banana is ripe']) await call('notes.add', { text });
  await expect
    .poll(async () => (await call('notes.list', { query: 'car' })).notes)
    .toMatchObject([{ text: 'The automobile is red' }]);

  server.state.down = true;
  expect(await call('memory.search', { query: 'automobile' })).toMatchObject({
    files: [{ path: 'garage.ts' }],
    notices: [expect.stringMatching(/^Searched locally.*503/)],
  });
  const wrong = await client({ GOMI_EMBEDDINGS_PROVIDER: 'olama' });
  expect(await wrong('notes.list', { query: 'banana' })).toMatchObject({
    total: 1,
    notices: [expect.stringContaining('GOMI_EMBEDDINGS_PROVIDER')],
  });
});

test('settings choose the server, variables outrank them, and strict mode allows only this machine', () => {
  const choose = (memory, variables = {}) => {
    const env = { GOMI_HOME: tempDir({ 'settings.json': JSON.stringify({ memory }) }), ...variables };
    return chooseServer(env, readUserSettings(env))?.url;
  };
  const embeddings = { enabled: true, endpoint: 'https://api.example.com/v2/', model: 'm' };
  expect(choose({})).toBeUndefined();
  expect(choose({ embeddings })).toBe('https://api.example.com/v2/embeddings');
  expect(choose({ embeddings }, { GOMI_EMBEDDINGS_ENABLED: '0' })).toBeUndefined();
  expect(() => choose({ embeddings: { enabled: true, endpoint: embeddings.endpoint } })).toThrow(
    'GOMI_EMBEDDINGS_MODEL',
  );
  expect(() => choose({ embeddings, strict: true })).toThrow('Strict mode');
  expect(choose({ embeddings, strict: true }, { GOMI_EMBEDDINGS_ENDPOINT: 'http://localhost:1/v1/embeddings' })).toBe(
    'http://localhost:1/v1/embeddings',
  );
});
