import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readFiles, tempDir } from '../support/files.ts';
import { fakeOllama, pathWith, product, serve } from './support.ts';

const edits = (...list: object[]) => ({ content: JSON.stringify({ summary: 'Changed it.', edits: list }) });
const afterThought = ({ content }) => ({ content: `Perhaps ${edits().content}\n</think>\n\n${content}` });
const TWO = { path: 'a.txt', search: 'one', replace: 'two' };
const lines = (count: number) => Array.from({ length: count }, (_, line) => `const value${line} = ${line};\n`).join('');

test('a small model gets whole files in a context that fits, and one more try after a bad edit', async () => {
  const ollama = await fakeOllama((_, count) =>
    afterThought(
      edits({ ...TWO, search: count === 1 ? 'uno' : 'one' }, { path: 'new/b.txt', search: '', replace: 'b\n' }),
    ),
  );
  const gomi = product({ 'a.txt': 'one\r\n', 'big.js': lines(1200), '.env': 'NAME=private-marker\n' }, ollama.env);
  const run = await gomi.runOne('Change a.txt as big.js and .env say.');
  expect(run).toMatchObject({ status: 'proposed', files: [{ path: 'a.txt' }, { path: 'new/b.txt' }] });
  const [first, second] = ollama.chats;
  expect(first).toMatchObject({ truncate: false, format: { type: 'object' }, options: { num_ctx: 32_768 } });
  expect(first.messages[1].content).toContain(lines(1200).trim());
  expect(second.messages.at(-1).content).toContain('a.txt does not hold this text');
  expect(JSON.stringify(ollama.chats)).not.toContain('private-marker');
  await gomi.cli('apply', run.runId);
  expect(readFiles(gomi.dir)['a.txt']).toBe('two\r\n');
});

test('cut, wordy, blind and stray replies each fail the task, and change nothing', async () => {
  let reply = {};
  const ollama = await fakeOllama(() => reply, 8192);
  const gomi = product({ 'a.txt': 'one\n', 'big.js': lines(3000) }, ollama.env);
  const outside = tempDir();
  fs.symlinkSync(outside, `${gomi.dir}/link`);
  const cases: [object, string, string?][] = [
    [{ ...edits(TWO), done_reason: 'length' }, 'cut off'],
    [{ content: 'I have changed the file.' }, 'no JSON object'],
    [edits(), "big.js does not fit the model's context of 8192 tokens", 'Change big.js'],
    [edits(TWO, { path: 'link/x', search: '', replace: 'x' }), 'link is a link'],
    [edits(TWO, { path: '../x', search: '', replace: 'x' }), 'not a path inside the project'],
    [edits(TWO), "does not fit the model's context", lines(3000)],
  ];
  for (const [next, error, prompt = 'Change a.txt'] of cases) {
    reply = next;
    expect(await gomi.runOne(prompt)).toMatchObject({
      status: 'failed',
      files: [],
      error: expect.stringContaining(error),
    });
  }
  expect(readFiles(outside)).toEqual({});
});

test('OMP on Ollama makes tool calls through the native API, with enough context', async () => {
  const write = { function: { name: 'write', arguments: { path: 'b.txt', content: 'b\n' } } };
  const ollama = await fakeOllama(({ messages }) =>
    messages.some(({ role }) => role === 'tool')
      ? { content: 'Done.' }
      : { thinking: 'Write it.', tool_calls: [write] },
  );
  const gomi = product(undefined, ollama.env);
  gomi.settings({ routes: { 'ollama-local-model': { runner: 'omp' } } });
  expect(await gomi.runOne(lines(500))).toMatchObject({ status: 'proposed', files: [{ path: 'b.txt' }] });
  expect(ollama.chats[1].messages.slice(-2)).toMatchObject([
    { thinking: 'Write it.', tool_calls: [write] },
    { role: 'tool', tool_name: 'write' },
  ]);
});

test('local-llm runs its command in the sandbox, where it reaches only the one model', async () => {
  const ollama = await fakeOllama(() => edits(TWO));
  const PATH = pathWith({
    ollama: `(async () => {
      const post = (path, body) => fetch(process.env.OLLAMA_HOST + path, { method: 'POST', body: JSON.stringify(body) });
      if ((await post('/api/pull', {})).ok) process.exit(9);
      const answer = await post('/api/generate', { model: process.argv.at(-1), prompt: require('fs').readFileSync(0, 'utf8') });
      console.log(JSON.parse((await answer.text()).split('\\n')[0]).response);
    })();`,
  });
  const gomi = product({ 'a.txt': 'one\n', 'big.js': lines(1200) }, { ...ollama.env, PATH });
  expect(await gomi.runOne('Change a.txt as big.js says.', '--route', 'local-llm')).toMatchObject({
    status: 'proposed',
    files: [{ path: 'a.txt' }],
  });
});

test('a proxy that stalls gives a clear timeout, and none once the host is exempt', async () => {
  const ollama = await fakeOllama(() => edits(TWO));
  const proxied: unknown[] = [];
  const env = { ...ollama.env, http_proxy: await serve((request) => proxied.push(request.url)) };
  const [stalled, direct] = await Promise.all([
    product(undefined, env).runOne('a.txt'),
    product(undefined, { ...env, no_proxy: '127.0.0.1' }).runOne('a.txt'),
  ]);
  expect(stalled.error).toMatch(/timed out after 15 s.*proxy 127\.0\.0\.1:\d+, unless NO_PROXY/);
  expect(direct.status).toBe('proposed');
  expect(proxied).toEqual([`${ollama.url}/api/show`]);
});
