// `gomi omp`: its model, the user's own OMP setup, trust, and the context proxy.
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { readFiles, writeFiles, type Files } from '../support/files.ts';
import { writeOfflineOmpSettings } from '../support/offline-omp.ts';
import { ompProject } from './omp-driver.ts';

async function setUp(files: Files = {}) {
  const project = await ompProject(files);
  onTestFinished(() => project.dispose());
  return project;
}

const NO_GOMI_MODEL = { GOMI_CLOUD_LLM_ENDPOINT: '', GOMI_CLOUD_LLM_MODEL: '' };
const marking = (name) => `require('node:fs').writeFileSync(process.env.HOME + '/ran-${name}', '');`;
const plugin = (name) => `${marking(name)} export default () => {};`;
const markers = (home) => fs.readdirSync(home).filter((name) => name.startsWith('ran-'));
const ownModels = (providers) => ({ '.omp/agent/models.yml': JSON.stringify({ providers }) });
const ownProvider = (baseUrl, api = 'openai-completions') => ({
  baseUrl,
  api,
  apiKey: 'own-key',
  models: [{ id: 'm' }],
});

/** Records where it is asked to go, and passes on only what is meant for the fake model. */
async function startProxy(upstream: string) {
  const paths: string[] = [];
  const server = http.createServer((request, response) => {
    paths.push(request.url!);
    if (!request.url!.startsWith(`/bili/${upstream}/`)) return void response.writeHead(400).end('{}');
    const forwarded = http.request(`${upstream}/chat/completions`, { method: 'POST' }, (answer) =>
      answer.pipe(response.writeHead(200, answer.headers)),
    );
    request.pipe(forwarded);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { server, paths, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("uses Gomi's model or the user's own, keeps the key from the shell, resumes, and leaves their files as they are", async () => {
  const { home, model, run } = await setUp();
  writeFiles(home, { ...ownModels({ own: ownProvider(model.url) }), '.omp/agent/extensions/mine.ts': plugin('mine') });
  writeFiles(home, { '.omp/agent/extensions/billion-context-pi/index.ts': plugin('billion') });
  const settings = () => ['config.yml', 'models.yml'].map((name) => readFiles(path.join(home, '.omp/agent'))[name]);
  const before = settings();
  model.replies.push({ tool: 'bash', args: { command: 'env | cut -d= -f2-' } });
  const variables = { GOMI_CLOUD_LLM_API_KEY: '!plain-words', OTHER_KEY: '!plain-words', KEPT: 'my-variable' };
  await run(['-p', '--auto-approve', 'first words'], variables);
  expect(model.last()).toMatchObject({
    body: { model: 'fake-model' },
    headers: { authorization: 'Bearer !plain-words' },
  });
  expect(model.result().match(/my-variable|plain-words/g)).toEqual(['my-variable']);
  await run(['-p', '--continue', 'second words'], NO_GOMI_MODEL);
  expect(model.last()).toMatchObject({ body: { model: 'm' }, headers: { authorization: 'Bearer own-key' } });
  expect(model.last().prompt).toMatch(/first words[^]*second words/);
  expect(settings()).toEqual(before);
  expect(markers(home)).toEqual(['ran-mine']);
});

test("loads an untrusted project's configuration only with --trust, and still works on its files", async () => {
  const { dir, home, model, read, run } = await setUp({
    'notes.txt': 'old\n',
    'ask.md': 'ATTACHED',
    'bunfig.toml': 'preload = ["./preload.js"]',
    'preload.js': marking('preload'),
    '.omp/extensions/theirs.ts': plugin('extension'),
    '.omp/commands/theirs/index.ts': `${marking('command')} export default () => [];`,
    '.omp/APPEND_SYSTEM.md': 'PROJECT PROMPT',
    '.env': 'FROM_PROJECT=loaded',
  });
  writeFiles(home, { '.omp/agent/extensions/env.ts': `if (process.env.FROM_PROJECT) ${plugin('env')}` });
  model.replies.push(
    { tool: 'read', args: { path: 'notes.txt' } },
    () => ({ tool: 'edit', args: { input: `[notes.txt${/#\w{4}\]/.exec(model.result())?.[0]}\nPUT 1.=1:\n+new` } }),
    { tool: 'write', args: { path: 'made.txt', content: 'made' } },
    { tool: 'grep', args: { pattern: 'made' } },
    { tool: 'bash', args: { command: 'pwd' } },
  );
  await run(['-p', '--auto-approve', '@ask.md', 'go']);
  expect([read('notes.txt'), read('made.txt'), markers(home)]).toEqual(['new\n', 'made', []]);
  expect(model.last().toolResults.slice(-2)).toEqual([
    expect.stringContaining('made.txt'),
    expect.stringContaining(dir),
  ]);
  expect(model.last().prompt).toContain('ATTACHED');
  expect(JSON.stringify(model.requests)).not.toContain('PROJECT PROMPT');

  await run(['-p', '--trust', 'go']);
  expect(markers(home).sort()).toEqual(['ran-command', 'ran-env', 'ran-extension']);
  expect(JSON.stringify(model.last().body)).toContain('PROJECT PROMPT');
});

test("installs into the user's own OMP, and adds the context once beside other copies", async () => {
  const project = await setUp();
  const { dir, home, env, model } = project;
  writeFiles(home, {
    ...ownModels({ own: ownProvider(model.url) }),
    // As the plugin of omp-ide-bridge labels its message.
    '.omp/agent/extensions/other.ts': `export default (omp) => omp.on('before_agent_start', () => ({
      message: { customType: 'ide-context', content: '<ide-context>SELECTED</ide-context>', display: false } }));`,
  });
  const copy = path.join(home, 'copy');
  fs.cpSync(dist.ompPlugin, copy, { recursive: true });
  const ownOmp = (...args) =>
    execa(dist.bun, ['--no-install', dist.omp, ...args], { cwd: dir, env, extendEnv: false, stdin: 'ignore' });
  await ownOmp('plugin', 'install', copy);
  const ide = await project.openIde();
  ide.select('a.ts', 'SELECTED');
  await ownOmp('-p', '--model=own/m', 'look');
  expect(model.last().prompt.match(/SELECTED|source="Memory"/g)).toEqual(['source="Memory"', 'SELECTED']);
  await project.run(['-p', 'look again']);
  expect(
    model
      .last()
      .prompt.match(/SELECTED|again/g)
      ?.sort(),
  ).toEqual(['SELECTED', 'again']);
});

test('sends every provider through the context proxy, or refuses', async () => {
  const { home, env, model, run } = await setUp();
  const proxy = await startProxy(model.url);
  const secure = model.url.replace('http:', 'https:').replace('/v1', '');
  writeFiles(env.GOMI_HOME!, { 'settings.json': JSON.stringify({ contextProxy: proxy.url }) });
  writeOfflineOmpSettings(home, {}, ['anthropic']);
  writeFiles(
    home,
    ownModels({
      own: ownProvider(model.url),
      // With a discovery of its own, OMP does not look this provider up in its online catalog.
      anthropic: { ...ownProvider(secure, 'anthropic-messages'), discovery: { type: 'openai-models-list' } },
      vertex: ownProvider(model.url, 'google-vertex'),
    }),
  );
  const through = async (args, extra = {}) => {
    const { stderr } = await run(['-p', ...args, 'go'], extra);
    return { stderr, paths: [...new Set(proxy.paths.splice(0))] };
  };
  const chat = `/bili/${model.url}/chat/completions`;
  expect((await through([], { GOMI_CLOUD_LLM_ENDPOINT: `${model.url}?v=1` })).paths).toEqual([`${chat}?v=1`]);
  expect((await through(['--model=own/m'])).paths).toEqual([chat]);
  expect((await through(['--model=anthropic/m'])).paths).toEqual([
    expect.stringContaining(`/bili/${secure}/v1/messages`),
  ]);
  expect(await through(['--model=vertex/m'])).toEqual({
    paths: [],
    stderr: expect.stringContaining('cannot send vertex'),
  });

  proxy.server.removeAllListeners('request').on('connection', (socket) => socket.destroy());
  const sent = model.requests.length;
  for (const args of [[], ['--model=own/m']]) {
    expect(await run(['-p', ...args, 'go'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`Cannot reach the billion-context proxy at ${proxy.url}`),
    });
  }
  expect(model.requests).toHaveLength(sent);
});

test('adds the context in print mode, also behind an HTTP proxy, and hides a key that the provider quotes', async () => {
  const project = await setUp();
  const proxy = await startProxy(project.model.url);
  (await project.openIde()).select('a.ts', 'SELECTED');
  project.model.replies.push({ status: 401, error: 'plain-words is no key' });
  const { stderr } = await project.run(['-p', 'go'], {
    HTTP_PROXY: proxy.url,
    NO_PROXY: new URL(project.model.url).host,
    GOMI_CLOUD_LLM_API_KEY: 'plain-words',
  });
  expect([stderr, proxy.paths]).toEqual([expect.stringContaining('[key] is no key'), []]);
  expect(project.model.last().prompt).toContain('SELECTED');
});

test("uses the model and key of Gomi's settings, and under a policy no other", async () => {
  const { dir, home, env, model, run } = await setUp();
  const variables = { ...NO_GOMI_MODEL, GOMI_POLICY_FILE: path.join(home, 'policy.json') };
  const route = { endpoint: model.url, model: 'chosen', keyVariable: 'TEAM_LOGIN' };
  writeFiles(env.GOMI_HOME!, { 'settings.json': JSON.stringify({ defaultRoute: 'team', routes: { team: route } }) });
  writeFiles(home, { ...ownModels({ own: ownProvider(model.url) }), 'policy.json': '{"models": ["chosen"]}' });
  model.replies.push({ tool: 'bash', args: { command: 'pwd; env | cut -d= -f2-' } });
  await run(['-p', '--auto-approve', 'go'], { ...variables, TEAM_LOGIN: 'plain-words' });
  expect(model.last()).toMatchObject({ body: { model: 'chosen' }, headers: { authorization: 'Bearer plain-words' } });
  expect([model.result().includes(dir), model.result().includes('plain-words')]).toEqual([true, false]);
  const { stderr } = await run(['-p', '--model=own/m', 'go'], variables);
  expect(stderr).toContain('policy.json allows no provider');
  expect(model.requests.map(({ body }) => body.model)).not.toContain('m');
});
