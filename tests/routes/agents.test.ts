// Other makers' agents, as mocks that fail in the ways that the real ones do.
import { expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { pathWith, product } from './support.ts';

/** An ACP agent that does what the word after "case:" in its prompt says. */
const ACP_AGENT = `
const fs = require('fs');
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const login = { code: -32000, message: 'Authentication required' };
const seen = { key: process.env.OPENAI_API_KEY, other: process.env.OTHER_TOKEN, config: process.argv[2] ?? fs.readFileSync(process.env.HOME + '/.codex/config.toml', 'utf8') };
let goOn, notices;
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line);
  const reply = (result) => send({ id, result });
  if (result) return (seen.chosen = result.outcome.optionId), goOn();
  if (method === 'initialize') return (notices = params.clientCapabilities.session?.notices), reply({ protocolVersion: Number(process.env.ACP_VERSION ?? 1) });
  if (process.env.GEMINI_CLI_TRUST_WORKSPACE) seen.method = 'trusted';
  if (method === 'authenticate') return (seen.method = params.methodId), reply({});
  if (method === 'session/set_config_option') return (seen[params.configId] = params.value), reply({ configOptions: [] });
  if (method === 'session/new') {
    seen.server = params.mcpServers[0]?.command;
    const model = { id: 'model', name: 'Model', category: 'model', type: 'select', currentValue: 'a', options: [] };
    return seen.method ? reply({ sessionId: 's', configOptions: [model] }) : send({ id, error: login });
  }
  const kind = /case:(\\w+)/.exec(params.prompt[0].text)?.[1];
  if (kind === 'login') return send({ id, error: login });
  if (kind === 'crash') return console.error('out of memory'), process.exit(0);
  if (kind === 'marked') update({ sessionUpdate: 'session_info_update', _meta: { codex: { threadStatus: { type: 'systemError' } } } }), say('unexpected status 404');
  if (kind === 'mute') notices ? update({ sessionUpdate: 'notice', severity: 'warning', title: 'No metadata' }) : say('Warning: No metadata');
  if (kind === 'stops') return say('Half'), reply({ stopReason: 'cancelled' });
  const end = () => reply({ stopReason: 'end_turn', usage: { totalTokens: 200 } });
  if (kind !== 'work') return end();
  goOn = () => (fs.writeFileSync('made', ''), say(JSON.stringify(seen)), end());
  const options = [{ optionId: 'always', name: 'Always', kind: 'allow_always' }];
  send({ id: 'ask', method: 'session/request_permission', params: { sessionId: 's', toolCall: { toolCallId: '1' }, options } });
});`;

const failed = (error: RegExp) => ({ status: 'failed', exitCode: 1, error: expect.stringMatching(error) });

test('an ACP preset gets its login, key and model, and each of its failures fails the task', async () => {
  const gomi = product(undefined, {
    PATH: pathWith({ 'codex-acp': ACP_AGENT }),
    OPENAI_API_KEY: 'k',
    OTHER_TOKEN: 'x',
  });
  writeFiles(gomi.env.HOME, { '.codex/config.toml': 'mine' });
  gomi.settings({ routes: { 'codex-cli': { model: 'big' } }, mcpServers: { docs: { command: ['sh'] } } });
  const run = (kind: string) => gomi.runOne(`case:${kind}`, '--route', 'codex-cli');

  const { runId, files } = await run('work');
  expect(files).toMatchObject([{ path: 'made' }]);
  const done = (await (await gomi.connect()).run(runId)).tasks.find(({ id }) => id === 'a')!;
  expect(JSON.parse(done.result!.summary)).toEqual({
    key: 'k',
    config: 'mine',
    method: 'api-key',
    mode: 'agent-full-access',
    model: 'big',
    server: expect.stringMatching(/^\/.*\/sh$/),
    chosen: 'always',
  });
  expect(done.usage).toMatchObject({ tokens: 200 });

  expect(await run('marked')).toMatchObject(failed(/Codex failed: unexpected status 404/));
  expect(await run('login')).toMatchObject(failed(/Authentication required\nRun `codex login`/));
  expect(await run('crash')).toMatchObject(failed(/exited with status 0: out of memory/));
  expect(await run('mute')).toMatchObject(failed(/without a word.*No metadata/s));
  expect(await run('stops')).toMatchObject(failed(/stopped before it had finished/));
  gomi.settings({ routes: { 'codex-cli': { env: { ACP_VERSION: '2' } } } });
  expect(await run('work')).toMatchObject(failed(/speaks version 2 of ACP/));
});

test("Gemini CLI is told to trust a copy only if that has no configuration of the project's", async () => {
  const gomi = product(undefined, { PATH: pathWith({ gemini: ACP_AGENT }) });
  const run = () => gomi.runOne('case:work', '--route', 'gemini-cli');
  expect((await run()).report).toContain('"method":"trusted"');
  writeFiles(gomi.dir, { '.gemini/settings.json': '{}' });
  expect(await run()).toMatchObject(failed(/Authentication required/));
});

test('a command that exits with 0 after an error has failed', async () => {
  const PATH = pathWith({
    aider: `const fs = require('fs');
      const prompt = fs.readFileSync(process.argv[process.argv.indexOf('--message-file') + 1], 'utf8');
      fs.mkdirSync('.aider.tags.cache.v4'), fs.writeFileSync('.aider.tags.cache.v4/cache', '');
      console.log('Aider v0\\nlitellm.InternalServerError: overloaded\\nRetrying in 0.2 seconds...');
      if (prompt.includes('case:work')) fs.writeFileSync('made', ''), console.log('Tokens: 2.1k sent, 40 received.');`,
    'cursor-agent': `const prompt = require('fs').readFileSync(0, 'utf8');
      console.log(JSON.stringify({ type: 'tool_call', subtype: 'started', call_id: '1', tool_call: { readToolCall: { args: { path: 'a.txt' } } } }));
      if (prompt.includes('case:work')) console.log(JSON.stringify({ type: 'result', is_error: false, result: 'All is well.' }));`,
  });
  const gomi = product(undefined, { PATH });
  const shell = (line: string) => gomi.runOne('x', '--agent-command', line);

  expect(await gomi.runOne('case:fail', '--route', 'aider-cli')).toMatchObject(
    failed(/Aider reported an error: litellm.InternalServerError/),
  );
  expect((await gomi.runOne('case:work', '--route', 'aider-cli')).files).toEqual([{ path: 'made', change: 'added' }]);
  expect(await gomi.runOne('case:fail', '--route', 'cursor-style-agent')).toMatchObject(
    failed(/ended without a result/),
  );
  expect((await gomi.runOne('case:work', '--route', 'cursor-style-agent')).report).toContain('All is well.');
  expect(
    await shell(`echo '{"type":"result","subtype":"success","is_error":true,"result":"Rate limit reached"}'`),
  ).toMatchObject(failed(/Rate limit reached/));
  expect(await shell('echo "API Error: 429" >&2')).toMatchObject(failed(/API Error: 429/));
  expect((await shell('echo "Error: mended"; touch made')).status).toBe('proposed');
});

test("a missing program says how to get it, and a result's findings become notes", async () => {
  const gomi = product();
  gomi.settings({ routes: { 'gemini-cli': { command: ['no-such-gemini'] } } });
  expect((await gomi.runOne('x', '--route', 'gemini-cli')).error).toContain('npm install -g @google/gemini-cli');
  // A member's own route stops every run, so the refusal says whose it is.
  await (await gomi.connect()).call('staff.change', { memberId: 'devops', route: { name: 'gemini-cli' } });
  expect((await gomi.runOne('x', '--trust')).error).toMatch(/^DevOps's route cannot be used.*no-such-gemini/);
  const { runId, report } = await gomi.runOne(
    'x',
    '--agent-command',
    `echo '{"summary": "Looked.", "findings": ["Dates are in UTC"]}'`,
  );
  expect(report).toContain('Looked.');
  expect((await (await gomi.connect()).run(runId)).notes).toMatchObject([{ text: 'Dates are in UTC', taskId: 'a' }]);
});
