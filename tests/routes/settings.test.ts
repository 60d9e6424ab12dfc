import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changeUserSettings } from '../../src/settings/change-settings.ts';
import { readPolicies, requireAllowed } from '../../src/settings/machine-policy.ts';
import { modelEndpoint } from '../../src/models/model-endpoint.ts';
import { readUserSettings } from '../../src/settings/user-settings.ts';
import { task } from '../support/engine.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { product } from './support.ts';

const home = (settings: object | string, policy?: object) => {
  const dir = tempDir({
    'settings.json': typeof settings === 'string' ? settings : JSON.stringify(settings),
    'policy.json': JSON.stringify(policy ?? {}),
  });
  return { GOMI_HOME: dir, GOMI_POLICY_FILE: path.join(dir, 'policy.json') };
};

test('a file as people save it is read, and a change keeps its comments', () => {
  const env = home('\uFEFF{\r\n  // Mine\r\n  "planApproval": "always",\r\n}\r\n');
  changeUserSettings([[['limits', 'run', 'costUsd'], null]], env);
  expect(readUserSettings(env)).toMatchObject({
    planApproval: 'always',
    limits: { run: { costUsd: Infinity, minutes: 240 } },
  });
  expect(readFiles(env.GOMI_HOME)['settings.json']).toContain('// Mine\r\n');
});

test.each([
  [Buffer.from('\uFEFF{}', 'utf16le'), 'is not UTF-8 text'],
  [Buffer.from('{}', 'utf16le'), 'is not UTF-8 text'],
  [Buffer.from('{"routes": {"a": {"title": "Café"}}}', 'latin1'), 'is not UTF-8 text'],
  ['{"policy": "demo-only",\r"policy": "allow-all"}', 'has "policy" a second time on line 2'],
  ['```json\n{}\n```', 'line 1. Remove the code fence'],
  ['{“policy”: 1}', 'straight double quotes'],
  ['{\n\u00a0"policy": 1}', 'line 2. Replace the no-break space'],
  [String.raw`{"routes": {"a": {"command": ["C:\Program Files"]}}}`, 'each backslash twice'],
])('a file that cannot be read as it was meant names the cause, case %#', (content, cause) => {
  const env = home({});
  fs.writeFileSync(path.join(env.GOMI_HOME, 'settings.json'), content);
  expect(() => readUserSettings(env)).toThrow(cause);
});

test('a mistyped setting is named, is never written, and can be removed', () => {
  const env = home({ limits: { run: { cost: 5 } } });
  expect(() => readUserSettings(env)).toThrow(/settings\.json: limits\.run: there is no setting "cost".*costUsd/);
  changeUserSettings([[['limits', 'run', 'cost'], undefined]], env);
  expect(() => changeUserSettings([[['polcy'], 'allow-all']], env)).toThrow('"polcy"');
  expect(readUserSettings(env).policy).toBe('trusted-workspaces');
});

test("the machine's policy caps the settings, and never loosens them", () => {
  const settings = {
    policy: 'allow-all',
    planApproval: 'always',
    transports: { cli: true },
    limits: { run: { costUsd: null, minutes: 5 } },
    mcpServers: { a: { command: ['a'] } },
  };
  const policy = {
    policy: 'trusted-workspaces',
    planApproval: 'never',
    transports: { cli: false, http: true },
    limits: { run: { costUsd: 2, minutes: 10 } },
    mcpServers: false,
    strictMemory: true,
  };
  const read = readUserSettings(home(settings, policy));
  expect(read).toMatchObject({
    policy: 'trusted-workspaces',
    planApproval: 'always',
    limits: { run: { costUsd: 2, minutes: 5 } },
    memory: { strict: true },
  });
  expect([read.transports, read.mcpServers]).toEqual([{ cli: false, http: undefined }, {}]);
});

test('an allowed endpoint is a whole origin and whole folders', () => {
  const policies = readPolicies(home({}, { endpoints: ['https://llm.example/v1'], models: ['big-*'] }));
  requireAllowed(policies, { endpoint: 'https://LLM.example:443/v1/', model: 'big-2' });
  for (const endpoint of [
    'https://llm.example.other.example/v1',
    'https://llm.example/v10',
    'https://llm.example/v1/../x',
    'http://llm.example/v1',
  ])
    expect(() => requireAllowed(policies, { endpoint })).toThrow('does not allow the endpoint');
  expect(() => requireAllowed(policies, { model: 'small' })).toThrow('It allows big-*');
});

test('a key is only given to the endpoint that it is for', () => {
  const keys = { OPENAI_API_KEY: 'for-openai', GOMI_CLOUD_LLM_API_KEY: 'for-the-variable' };
  const keyAt = (endpoint: string, more = {}) =>
    modelEndpoint({
      ...home({ defaultRoute: 'openai-compatible-api', routes: { 'openai-compatible-api': { endpoint, model: 'm' } } }),
      ...keys,
      ...more,
    })?.apiKey;
  expect(keyAt('https://api.openai.com/v1')).toBe('for-openai');
  expect(keyAt('https://llm.example/v1')).toBeUndefined();
  expect(keyAt('https://llm.example/v1', { GOMI_CLOUD_LLM_ENDPOINT: 'https://other.example' })).toBe(
    'for-the-variable',
  );
});

test('trust, transports and the policy each stop a route, and no file of the project lifts them', async () => {
  const loose = JSON.stringify({ policy: 'allow-all', transports: { cli: true } });
  const policyFile = path.join(tempDir({ 'policy.json': '{}' }), 'policy.json');
  const gomi = product(
    { 'settings.json': loose, '.gomi-ide/settings.json': loose, '.env': 'GOMI_HOME=.\n' },
    { GOMI_POLICY_FILE: policyFile },
  );
  const mine = { defaultRoute: 'mine', routes: { mine: { runner: 'command', command: ['touch', 'made'] } } };
  const run = (...more: string[]) =>
    gomi.json('run', 'x', '--yes', '--no-check', '--plan', gomi.planFile([task('a')]), ...more);

  gomi.settings(mine);
  expect((await run()).error).toContain('trust this workspace');
  expect((await run('--trust')).error).toContain('CLI transport, which is off');
  gomi.settings({ ...mine, policy: 'allow-all', transports: { cli: true } });
  expect(await run()).toMatchObject({ status: 'proposed', files: [{ path: 'made' }] });

  fs.writeFileSync(policyFile, '{"routes": ["omp"]}');
  expect((await run('--trust', '--route', 'mine')).error).toContain('does not allow the route mine');
  fs.writeFileSync(policyFile, '{"policy": "demo-only"}');
  const demo = await run('--trust', '--route', 'mine');
  expect(demo.files).toEqual([]);
  expect(demo.stderr).toMatch(/policy is demo-only[^]*demo: scripted/);
});

test("a route's concurrency holds tasks back", async () => {
  const gomi = product();
  gomi.settings({ routes: { command: { concurrency: 1 } } });
  const { runId } = await gomi.runTasks([task('a'), task('b'), task('c')], '--agent-command', 'touch $GOMI_TASK_ID');
  const events = await (await gomi.connect()).call('run.events', { runId, taskIds: ['a', 'b', 'c'] });
  const order = events.flatMap(({ type }) => /^task\.(started|finished)$/.exec(type)?.[1] ?? []);
  expect(order.join(' ')).toBe('started finished started finished started finished');
});
