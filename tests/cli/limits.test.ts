// Each input past its limit, through the built CLI and the engine's socket. The large files are sparse.
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { tooMuchForRun } from '../../src/common/run/limits.ts';
import { openModelRelay } from '../../src/engine/relay/model-relay.ts';
import { boundedFrames } from '../../src/engine/server/frames.ts';
import { engineAddress, workspaceStateDir } from '../../src/platform/home.ts';
import { httpFetch } from '../../src/models/model-http.ts';
import { serve } from '../routes/support.ts';
import { task, withGomi } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';

function sparse(file: string, mebibytes: number) {
  fs.writeFileSync(file, '');
  fs.truncateSync(file, mebibytes * 2 ** 20);
  return file;
}

test('a plan, settings, policy or ignore file past a limit is refused, and the limit is named', async () => {
  const [dir, inputs] = [
    tempDir({ a: 'a' }),
    tempDir({ deep: '['.repeat(100_000), wide: `[${'0,'.repeat(300_000)}]` }),
  ];
  sparse(`${dir}/package.json`, 900);
  const gomi = withGomi(dir);
  const refusal = async (...args: string[]) => (await gomi.json(...args)).error;
  const plan = (file: string) => refusal('run', 'x', '--plan', file);
  expect(await plan(sparse(`${inputs}/huge`, 4000))).toContain('huge is larger than 32 MiB');
  expect(await plan('/dev/zero')).toContain('larger than 32 MiB');
  expect(await plan(`${inputs}/deep`)).toContain('nested more than 64 deep on line 1');
  expect(await plan(`${inputs}/wide`)).toContain('more than 200000 values');
  const tasks = Array.from({ length: 257 }, (_, i) => task(`t${i}`));
  expect(await plan(gomi.planFile(tasks))).toContain('tasks: it has 257 items, and the limit is 256');
  expect(await refusal('run', 'x', '--concurrency', '65')).toContain('concurrency: it can be 64 at most');

  fs.rmSync(`${dir}/package.json`);
  sparse(`${dir}/.gomiignore`, 2);
  expect((await gomi.runPlan([task('a')], 'touch x')).error).toContain('.gomiignore is larger than 1 MiB');
  expect((await gomi.cli('search', 'a')).stderr).toContain('.gomiignore is larger than 1 MiB');
  gomi.env.GOMI_POLICY_FILE = `${inputs}/huge`;
  expect(await refusal('config')).toContain('huge is larger than 1 MiB');
  sparse(`${gomi.env.GOMI_HOME}/settings.json`, 4000);
  expect(await refusal('config')).toContain('settings.json is larger than 1 MiB');
});

test('the engine refuses a request or a message past its limits, and goes on serving', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const engine = await gomi.connect();
  const start = (request: string, attachments = []) =>
    engine.call('run.start', { request, attachments, origin: 'cli' });
  const image = (mebibytes: number) => ({
    kind: 'image',
    label: 'a.png',
    mimeType: 'image/png',
    base64: Buffer.alloc(mebibytes * 2 ** 20).toString('base64'),
  });
  await expect(start('x'.repeat(200_001))).rejects.toThrow('it has 200,001 characters, and the limit is 200,000');
  await expect(start('x', Array(51).fill({ kind: 'file', path: 'a' }))).rejects.toThrow('50 attachments at most');
  const planned = (plan: object) =>
    engine.call('run.start', { request: 'x', origin: 'cli', plan: JSON.stringify(plan) });
  await expect(planned({ tasks: [task('a')], criteria: Array(51).fill('c') })).rejects.toThrow('the limit is 50');
  await expect(planned({ tasks: [{ ...task('a'), prompt: 'x'.repeat(100_001) }] })).rejects.toThrow('limit is 100,000');
  await expect(engine.startPlan([task('a')], 'x'.repeat(10_001))).rejects.toThrow('the limit is 10,000');
  await expect(start('x', [image(11)])).rejects.toThrow('10 MiB at most');
  await expect(start('x', Array(6).fill(image(9)))).rejects.toThrow('50 MiB of attachments');
  await expect(engine.call('notes.add', { text: 'x'.repeat(2001) })).rejects.toThrow('2000 characters at most');

  const answerTo = (bytes: string) => {
    const socket = net.connect(engineAddress(workspaceStateDir(gomi.env.GOMI_HOME, dir)));
    socket.write(bytes);
    return text(socket);
  };
  expect(await answerTo('Content-Length: 9000000000\r\n\r\n')).toContain('256 MiB at most');
  expect(await answerTo('x'.repeat(2000))).toContain('starts with a Content-Length header');
  expect(await engine.call('run.list', {})).toEqual([]);
});

test('an agent that floods the log, or sends a message without an end, is stopped', async () => {
  const gomi = withGomi(tempDir());
  const call = '{"type":"tool_call","subtype":"started","call_id":"&","tool_call":{"shell":{}}}';
  const routes = {
    flood: {
      runner: 'command',
      output: 'stream-json',
      command: ['sh', '-c', `seq 20000 | sed 's/.*/${call}/'; sleep 600`],
    },
    endless: { runner: 'acp', command: ['sh', '-c', "tr '\\0' x < /dev/zero"] },
  };
  fs.mkdirSync(gomi.env.GOMI_HOME, { recursive: true });
  fs.writeFileSync(`${gomi.env.GOMI_HOME}/settings.json`, JSON.stringify({ routes }));
  const errorOn = async (route: string) =>
    (await gomi.json('run', 'x', '--trust', '--plan', gomi.planFile([task('a')]), '--route', route)).error;
  expect(await errorOn('flood')).toContain('more than 10000 reports');
  expect(await errorOn('endless')).toContain('over 32 MiB');
});

test("a task's notes are limited, and its agent is told", async () => {
  const notes = `for (let id = 0; id <= 100; id++) {
    const params = { name: 'add_note', arguments: { text: 'The same note' } };
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const body = JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params });
    const answer = await (await fetch('http://127.0.0.1:61081/mcp', { method: 'POST', headers, body })).text();
    if (answer.includes('Not noted')) console.log(id, answer);
  }`;
  const run = await withGomi(tempDir({ 'notes.mjs': notes })).runPlan([task('a')], 'node notes.mjs');
  expect(run.report).toMatch(/^100 .*a task adds 100 notes at most/s);
});

test.each([
  ['without an end', 'identity', Buffer.alloc(2 ** 20)],
  ['that unpacks to a gigabyte', 'gzip', Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(2 ** 20))))],
])("a model server's answer %s is cut off", async (_name, encoding, piece) => {
  const url = await serve((_, response) => {
    response.setHeader('content-encoding', encoding).write(piece);
    if (encoding === 'gzip') response.end();
    else response.on('drain', () => response.write(piece));
  });
  const { body } = await httpFetch(url, {}, {});
  await expect(body!.pipeTo(new WritableStream())).rejects.toThrow('sent over 128 MiB');
});

test('a request to a model of over 128 MiB fails its task, and reaches no provider', async () => {
  const failed = Promise.withResolvers<Error>();
  const context = { signal: new AbortController().signal, reporter: { fail: failed.resolve } };
  const { listener } = openModelRelay({} as never, context as never, String);
  const request = Readable.from(Array(129).fill(Buffer.alloc(2 ** 20)));
  listener(
    Object.assign(request, { method: 'POST', url: '/model/chat/completions' }) as never,
    new EventEmitter() as never,
  );
  expect((await failed.promise).message).toContain('a request of over 128 MiB');
});

test("a run's follow-ups take only so many attachments, and a refused one changes nothing", async () => {
  const engine = await withGomi(tempDir()).connect();
  const runId = await engine.startPlan([task('a')], 'date +%N >> a', { check: null });
  const followUp = async (attachments) => {
    await engine.until(runId, ({ status }) => status === 'proposed');
    const plan = JSON.stringify({ tasks: [task('b')] });
    return engine.call('run.start', {
      request: 'More',
      follows: runId,
      attachments,
      plan,
      acceptPlan: true,
      trust: true,
      origin: 'cli',
    });
  };
  const fifty = Array(50).fill({ kind: 'text', label: 'a', text: 'a' });
  for (let count = 0; count < 4; count++) await followUp(fifty);
  await expect(followUp(fifty.slice(49))).rejects.toThrow('A run takes 200 attachments');
  expect(await engine.run(runId)).toMatchObject({ status: 'proposed', attachments: { length: 200 } });
  const image = { kind: 'image', base64: 'A'.repeat(12 * 2 ** 20) };
  expect([5, 6].map((count) => tooMuchForRun(Array(count).fill(image)))).toEqual([
    undefined,
    expect.stringContaining('50 MiB'),
  ]);
});

test("the engine's log is cut when it has outgrown its limit, at the start and later", async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const log = `${workspaceStateDir(gomi.env.GOMI_HOME, dir)}/engine.log`;
  fs.mkdirSync(path.dirname(log), { recursive: true });
  sparse(log, 4000);
  await gomi.connect();
  const sizes = () => [log, `${log}.1`].map((file) => fs.statSync(file).size);
  expect(sizes()).toEqual([0, 2 ** 20]);
  fs.appendFileSync(log, `${'x'.repeat(2 ** 20)}the end`);
  await expect.poll(() => fs.readFileSync(`${log}.1`, 'latin1').slice(-7)).toBe('the end');
  expect(sizes()).toEqual([0, 2 ** 20]);
});

test('messages within the limit pass unchanged, however they are cut', async () => {
  const body = fc.string({ unit: fc.constantFrom('é', '\r\n\r\n', 'Content-Length: 9999999999') });
  await fc.assert(
    fc.asyncProperty(fc.array(body), fc.integer({ min: 1, max: 50 }), async (bodies, step) => {
      const sent = Buffer.from(bodies.map((one) => `Content-Length: ${Buffer.byteLength(one)}\r\n\r\n${one}`).join(''));
      const pieces = Array.from({ length: Math.ceil(sent.length / step) }, (_, i) =>
        sent.subarray(i * step, (i + 1) * step),
      );
      expect((await buffer(Readable.from(pieces).pipe(boundedFrames()))).equals(sent)).toBe(true);
    }),
    { seed: 1 },
  );
});
