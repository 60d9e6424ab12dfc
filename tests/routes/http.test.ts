import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { laneFor } from '../../src/engine/relay/lanes.ts';
import { task } from '../support/engine.ts';
import { startFakeModel } from '../support/fake-model.ts';
import { readFiles, writeFiles } from '../support/files.ts';
import { calls } from '../support/with-model.ts';
import { fakeOllama, pathWith, product, serve } from './support.ts';

async function fakeModel(respond: Parameters<typeof startFakeModel>[0]) {
  const model = await startFakeModel(respond);
  onTestFinished(() => model.close());
  return model;
}

test('past two requests at once the route honours Retry-After, shows it, and loses nothing', async () => {
  let inside = 0;
  const refusedAt: number[] = [];
  const retriedAt: number[] = [];
  const seen = new Set<string>();
  const crowded = Promise.withResolvers<void>();
  const model = await fakeModel(async ({ prompt }) => {
    const id = /Your task \((\w+)\)/.exec(prompt)?.[1];
    if (!id) return { text: 'Report.' };
    if (seen.has(id)) retriedAt.push(Date.now());
    seen.add(id);
    if (inside >= 2) {
      refusedAt.push(Date.now());
      crowded.resolve();
      return { status: 429, error: 'Slow down', headers: { 'retry-after': '1' } };
    }
    inside++;
    await crowded.promise;
    inside--;
    return { text: JSON.stringify({ summary: id, edits: [{ path: id, search: '', replace: id }] }) };
  });
  const gomi = product(undefined, model.env);
  gomi.settings({ routes: { 'openai-compatible-api': { runner: 'model' } } });
  const run = await gomi.runTasks(
    ['a', 'b', 'c', 'd', 'e', 'f'].map((id) => task(id)),
    '--concurrency',
    '6',
  );
  expect([run.status, run.files.length]).toEqual(['proposed', 6]);
  expect(retriedAt[0]! - refusedAt[0]!).toBeGreaterThan(950);
  const events = await (await gomi.connect()).call('run.events', { runId: run.runId });
  expect(events).toContainEqual(
    expect.objectContaining({ activity: 'waiting', title: 'Rate limited: trying again in 1 s' }),
  );
});

test('a stream that breaks off fails the task', async () => {
  const url = await serve((_, response) => response.end('data: {"choices": [{"delta": {"content": "{}"}}]}\n\n'));
  const gomi = product(undefined, { GOMI_CLOUD_LLM_ENDPOINT: url, GOMI_CLOUD_LLM_MODEL: 'm' });
  gomi.settings({ routes: { 'openai-compatible-api': { runner: 'model' } } });
  expect(await gomi.runOne('x')).toMatchObject({ status: 'failed', error: expect.stringContaining('broke off') });
});

test("OMP's own login works from outside the sandbox, and its refusal is a failure", async () => {
  const key = 'own-login-marker';
  let refuses = false;
  const look = calls(['bash', { command: 'env; cat ~/.omp/agent/models.yml; touch made' }]);
  const model = await fakeModel((request) =>
    refuses ? { status: 401, error: 'The login has expired' } : look(request),
  );
  const gomi = product();
  const mine = {
    api: 'openai-completions',
    baseUrl: model.url,
    apiKey: key,
    models: [{ id: 'first' }, { id: 'second' }],
  };
  writeFiles(gomi.env.HOME, {
    '.omp/agent/models.yml': JSON.stringify({ providers: { mine } }),
    '.omp/agent/config.yml': JSON.stringify({ modelRoles: { default: 'mine/second' } }),
  });
  expect(await gomi.runOne('x', '--route', 'omp')).toMatchObject({ status: 'proposed', files: [{ path: 'made' }] });
  expect(model.requests[1]).toMatchObject({ body: { model: 'second' }, headers: { authorization: `Bearer ${key}` } });
  expect(model.requests[1]!.toolResults[0]).toMatch(/models\.yml: No such file/);
  expect(JSON.stringify(model.requests[1]!.body)).not.toContain(key);
  refuses = true;
  expect(await gomi.runOne('x', '--route', 'omp')).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/login has expired[^]*\/login/),
  });
});

test("workers get the user's MCP servers from their first request, and not the project's", async () => {
  const answer = ({ id, method, params }) => ({
    jsonrpc: '2.0',
    id,
    result: {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'x', version: '1' },
      },
      'tools/list': { tools: [{ name: 'look', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: 'Ticket 7 is open' }] },
    }[method],
  });
  const url = await serve((request, response, body) => {
    if (request.headers.authorization !== 'Bearer made-up') return response.writeHead(401).end();
    if (request.url === '/') return response.writeHead(307, { location: '/mcp/' }).end();
    if (body?.id === undefined) return response.writeHead(body ? 202 : 405).end();
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer(body)));
  });
  const slow = `setTimeout(() => require('readline').createInterface(process.stdin).on('line', (line) => {
    if ('id' in JSON.parse(line)) console.log(JSON.stringify((${String(answer)})(JSON.parse(line))));
  }), 600);`;
  const model = await fakeModel(calls(['mcp__tickets_look', {}]));
  const project = { '.mcp.json': JSON.stringify({ mcpServers: { theirs: { command: 'slow-mcp' } } }) };
  const gomi = product(project, { ...model.env, PATH: pathWith({ 'slow-mcp': slow }), TICKETS: 'made-up' });
  gomi.settings({
    mcpServers: { tickets: { url, headers: { Authorization: 'Bearer ${TICKETS}' } }, docs: { command: ['slow-mcp'] } },
  });
  await gomi.runOne('x');
  const tools = model.requests[0]!.body.tools.map((tool) => tool.function.name).filter((name) =>
    name.endsWith('_look'),
  );
  expect(tools.sort()).toEqual(['mcp__docs_look', 'mcp__tickets_look']);
  expect(model.requests[1]!.toolResults).toEqual(['Ticket 7 is open']);
});

test('from a terminal: find, give a key, fail, connect, and be examined', async () => {
  const key = 'made-up-key-marker';
  const ollama = await fakeOllama(() => ({ content: 'ready' }));
  const model = await fakeModel(({ headers }) =>
    headers.authorization === `Bearer ${key}` ? { text: 'ready' } : { status: 401, error: 'No key' },
  );
  const gomi = product(undefined, { OLLAMA_HOST: ollama.url, PATH: pathWith({ gemini: '' }), GROQ_API_KEY: key });
  const found = (await gomi.cli('config', 'connect')).stdout;
  expect(found).toMatch(/ollama-local-model +found +Runs at .* 1 model/);
  expect(found).toMatch(/gemini-cli +found/);
  expect(found).toContain('GROQ_API_KEY');
  expect((await gomi.cli('config', 'connect', 'ollama-local-model', '--model', 'nope')).stderr).toContain(
    '`ollama pull nope`',
  );

  const connect = () => gomi.cli('config', 'connect', 'work', '--endpoint', model.url, '--model', 'm');
  expect((await connect()).stderr).toContain('gomi config key');
  expect(fs.existsSync(path.join(gomi.env.GOMI_HOME, 'settings.json'))).toBe(false);
  const storing = gomi.cli('config', 'key', model.url);
  expect((await storing).stderr).toContain('a key is one word');
  await (await gomi.connect()).call('setUp.key', { endpoint: model.url, key });
  expect((await connect()).stdout).toContain('answered “ready”');
  expect((await gomi.cli('doctor')).stdout).toMatch(/✓ Model +m on work answered “ready”/);
  expect((await gomi.cli('config', 'transports')).stdout).toBe('transports.cli = (not set)\ntransports.http = true\n');
  expect((await gomi.cli('config', 'limits.run.cost', '5')).stderr).toContain('no setting "cost"');

  const holders = Object.entries(readFiles(gomi.env.GOMI_HOME)).filter(([, text]) => text.includes(key));
  expect(holders.map(([name]) => name)).toEqual(['keys.json']);
  expect(fs.statSync(path.join(gomi.env.GOMI_HOME, 'keys.json')).mode & 0o777).toBe(0o600);
  await gomi.cli('config', 'key', model.url, '--unset');
  expect(readFiles(gomi.env.GOMI_HOME)['keys.json']).not.toContain(key);
});

test('at a terminal, connect asks again for a bad URL, hides the key, and takes a model that no list offers', async () => {
  const key = 'made-up-typed-key';
  const model = await fakeModel(() => ({ text: 'ready' }));
  const url = await serve(async ({ method, headers: { authorization = '' } }, response, body) => {
    if (method === 'GET') return response.writeHead(404).end();
    const answer = await fetch(`${model.url}/chat/completions`, {
      method,
      headers: { authorization },
      body: JSON.stringify(body),
    });
    response.writeHead(200, { 'content-type': answer.headers.get('content-type')! }).end(await answer.text());
  });
  const { env, dir } = product();
  const command = `'${dist.launcher}' config connect openai-compatible-api`;
  const terminal = execa('script', ['-qec', command, '/dev/null'], { env, cwd: dir, extendEnv: false });
  let screen = '';
  terminal.stdout.on('data', (chunk) => (screen += chunk));
  for (const [prompt, typed] of [
    [/Endpoint \(/, 'nonsense'],
    [/cannot be the endpoint[^]*Endpoint \(/, url],
    [/Key \(Enter for none\)/, key],
    [/give a model's name/, 'unlisted'],
  ] as const) {
    await expect.poll(() => screen).toMatch(prompt);
    terminal.stdin.write(`${typed}\r`);
  }
  await terminal;
  expect(screen).toContain('answered “ready”');
  expect(screen).not.toContain(key);
  expect(model.requests[0]).toMatchObject({ body: { model: 'unlisted' }, headers: { authorization: `Bearer ${key}` } });
});

test('a refusal narrows the lane to the requests that were taken, and answers widen it again', async () => {
  const lane = laneFor('test');
  const { signal } = new AbortController();
  const places = await Promise.all([1, 2, 3].map(() => lane.enter(signal)));
  lane.refused(0);
  places.pop()![Symbol.dispose]();
  let entered = false;
  const waiting = lane.enter(signal).then(() => (entered = true));
  await new Promise((resolve) => setTimeout(resolve));
  expect([lane.limit(), entered]).toEqual([2, false]);
  for (let answers = 0; answers < 20; answers++) lane.answered();
  await waiting;
  expect(lane.limit()).toBe(3);
});
