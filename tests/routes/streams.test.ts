// Answers and refusals in the dialects of real servers, as their docs and their users' reports have them.
import * as fc from 'fast-check';
import { Response } from 'undici';
import { expect, test } from 'vitest';
import { guardChat } from '../../src/engine/relay/chat-guard.ts';
import { readChatStream, type Delta } from '../../src/models/chat-stream.ts';
import { streamChat } from '../../src/engine/relay/model-request.ts';
import { failureOf } from '../../src/models/model-failure.ts';
import { headersFor } from '../../src/models/model-http.ts';
import { resolveRoute } from '../../src/settings/resolve-route.ts';
import { serve } from './support.ts';

const seeded = { seed: 9, numRuns: 100 };
const server = {
  api: 'openai',
  baseUrl: 'x',
  query: '',
  model: 'm',
  apiKey: 'made-up-key',
  keyAdvice: 'Replace it.',
} as const;
const event = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`;
const says = (content: unknown, finish_reason?: string) => event({ choices: [{ delta: { content }, finish_reason }] });
const ROLE = event({ choices: [{ delta: { role: 'assistant', content: '' } }] });
const DONE = 'data: [DONE]\n\n';

/** Asks a server that gives these bodies in turn, each with status 200, and never hangs up after `[DONE]`. */
async function ask(...bodies: string[]) {
  const baseUrl = await serve((_, response) => {
    const body = bodies.shift() ?? '';
    return body.endsWith(DONE) ? response.write(body) : response.end(body);
  });
  const seen = { text: '', waits: [] as string[], used: [] as object[] };
  const reporter: any = {
    alive() {},
    tool: ({ title, status }) => status === 'running' && seen.waits.push(title),
    used: (usage) => seen.used.push(usage),
  };
  const asker = { reporter, env: {}, signal: new AbortController().signal };
  const take = ({ content }: Delta) => void (seen.text += content ?? '');
  const ending = await streamChat({ ...server, baseUrl }, '{}', asker, take).catch((error) => error);
  return { ...seen, ending };
}

test.each([
  ['Azure', event({ choices: [], prompt_filter_results: [] }) + says('Hi', 'stop') + event({ choices: [{}] }) + DONE],
  ['OpenRouter', `: OPENROUTER PROCESSING\n\n${ROLE}${says('Hi')}data:\n\n${DONE}`],
  ['Mistral', says([{ type: 'thinking', thinking: [] }]) + says([{ type: 'text', text: 'Hi' }], 'stop')],
  ['Together', says('Hi', 'eos').trim()],
])("%s's answer is whole", async (_, body) => {
  expect(await ask(body)).toMatchObject({ text: 'Hi', ending: { reason: 'stop' } });
});

test('tokens count without a total, and beside a cost that is no number', async () => {
  const usage = event({ usage: { prompt_tokens: 7, completion_tokens: 2, cost: null } });
  expect(await ask(says('Hi', 'model_length') + usage)).toMatchObject({
    used: [{ tokens: 9 }],
    ending: { reason: 'length' },
  });
});

test.each([
  [says('Half', 'insufficient_system_resource') + DONE, 'broke off: the provider ended it with "insufficient_'],
  [says('Half', 'content_filter') + DONE, 'Reword the request'],
  [says('Half') + event({ error: { message: 'Gone' }, choices: [{ finish_reason: 'error' }] }), 'broke off: Gone'],
  [`error: {"code":400,"message":"the request exceeds the available context size"}\n\n${DONE}`, 'does not fit'],
  [ROLE + event({ object: 'error', message: 'maximum context length is 8 tokens', code: 400 }) + DONE, 'does not fit'],
  [`event: error\n${event({ error: { message: 'Context size has been exceeded.' } })}`, 'does not fit'],
  [event({ error: { message: '401 The login has expired' } }), 'refused the API key'],
  ['{"error":"Unexpected endpoint or method. (POST /chat/completions)"}', 'Most end in /v1'],
  ['<!doctype html>\n<title>Chat</title>', 'Most end in /v1'],
])('a failure under status 200 is named, case %#', async (body, message) => {
  expect((await ask(body)).ending.message).toContain(message);
});

test('a rate limit inside the stream is waited out', async () => {
  const limit = event({ error: { code: 429, message: 'Try again in 20ms' } });
  expect(await ask(ROLE + limit, says('Hi', 'stop'))).toMatchObject({
    text: 'Hi',
    waits: ['Rate limited: trying again in 1 s'],
  });
});

const refusal = (status: number, error: object, headers = {}) =>
  failureOf(new Response(null, { status, headers }), JSON.stringify([{ error }]), server);

test.each([
  [429, 'You exceeded your current quota, please check your plan.', 'final', 'quota is used up'],
  [429, `You exceeded your current quota.${' '.repeat(500)}Please retry in 20.5s.`, 'limited', 'rate limiting'],
  [429, 'Rate limit reached. Upgrade at /settings/billing', 'limited', 'rate limiting'],
  [429, 'Request too large for m on tokens per min (TPM): Limit 30000, Requested 33255.', 'final', 'Raise the limit'],
  [400, 'Please pass a valid API key, not made-up-key', 'final', 'not [key]). Replace it.'],
  [404, 'not found', 'final', 'has no model "m"'],
  [404, 'No endpoints found that support tool use.', 'request', 'runner to "model"'],
  [404, 'No endpoints found that support image input', 'images', 'no images'],
  [500, 'the input length exceeds the context length', 'overflow', 'does not fit'],
  [400, 'The input token count (9) exceeds the maximum number of tokens allowed (8).', 'overflow', 'does not fit'],
])('HTTP %i is told from others by its words, case %#', (status, message, kind, text) => {
  expect(refusal(status, { message })).toMatchObject({ kind, message: expect.stringContaining(text) });
});

test("a refusal's details count too", () => {
  const raw = { message: 'Provider returned error', metadata: { raw: 'prompt is too long' } };
  expect(refusal(400, raw).kind).toBe('overflow');
  const details = [{ violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel-FreeTier' }] }];
  expect(refusal(429, { message: 'You exceeded your current quota. Retry in 5s.', details }).kind).toBe('final');
  expect(refusal(402, { message: 'Too much in flight' }, { 'retry-after': '2' }).kind).toBe('limited');
  expect(refusal(429, { message: 'Please retry after 6 seconds.' }).retryAfterMs).toBe(6000);
  expect(refusal(429, {}, { 'retry-after': '1', 'retry-after-ms': '700' }).retryAfterMs).toBe(700);
});

test('a wait is read as it was written, and no refusal makes the reader throw or show the key', async () => {
  const statuses = fc.integer({ min: 200, max: 599 });
  await fc.assert(
    fc.property(fc.nat(59), fc.integer({ min: 1, max: 59 }), statuses, fc.json(), (minutes, seconds, status, json) => {
      const message = `Try again in ${minutes ? `${minutes}m` : ''}${seconds}.5s.`;
      expect(refusal(429, { message }).retryAfterMs).toBe((minutes * 60 + seconds + 0.5) * 1000);
      for (const body of [json, `{"error":${json},"message":"made-up-key"}`])
        expect(failureOf({ status, headers: new Response().headers }, body, server).message).not.toContain('made-up');
    }),
    seeded,
  );
});

test('a stream reads the same wherever it is split, and a cut one never passes as whole', async () => {
  async function read(pieces: Buffer[]) {
    let text = '';
    for await (const { content } of readChatStream(new Response(ReadableStream.from(pieces)), server)) text += content;
    return text;
  }
  const texts = fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(texts, fc.constantFrom('\n', '\r\n'), fc.nat(), async (parts, newline, place) => {
      const encode = (text: string) => Buffer.from(text.replaceAll('\n', newline));
      const open = encode(ROLE + parts.map((part) => says(part)).join(''));
      const whole = Buffer.concat([open, encode(says('', 'stop') + DONE)]);
      const at = place % open.length;
      expect(await read([whole.subarray(0, at), whole.subarray(at)])).toBe(parts.join(''));
      await expect(read([whole.subarray(0, at)])).rejects.toThrow(/./);
    }),
    seeded,
  );
});

test('tool calls stay apart and whole, however a provider numbers and cuts them', async () => {
  const calls = fc.array(fc.record({ path: fc.string() }), { minLength: 1, maxLength: 4 });
  const style = fc.record({
    numbers: fc.constantFrom('each', 'zero', 'none'),
    hasIds: fc.boolean(),
    repeatsName: fc.boolean(),
    size: fc.integer({ min: 1, max: 30 }),
  });
  await fc.assert(
    fc.property(calls, style, (wanted, { numbers, hasIds, repeatsName, size }) => {
      const got: string[] = [];
      const answer = guardChat().answer(({ tool_calls }) => {
        for (const call of tool_calls ?? []) got[call.index!] = (got[call.index!] ?? '') + call.function!.arguments;
      });
      for (const [number, args] of wanted.entries()) {
        for (const [at, piece] of JSON.stringify(args)
          .match(new RegExp(`.{1,${size}}`, 'g'))!
          .entries()) {
          const index = { each: number, zero: 0, none: undefined }[numbers];
          const name = at === 0 || repeatsName ? 'read' : undefined;
          const id = hasIds && at === 0 ? `call_${number}` : '';
          answer.write({ tool_calls: [{ index, id, function: { name, arguments: piece } }] });
        }
      }
      answer.end();
      expect(got).toEqual(wanted.map((args) => JSON.stringify(args)));
    }),
    seeded,
  );
});

test("an Azure deployment gets its key in Azure's header", () => {
  const url = 'https://name.example/openai/deployments/m';
  expect(headersFor(url, 'abc')).toEqual({ 'content-type': 'application/json', 'api-key': 'abc' });
  expect(headersFor(url, 'eyJabc').authorization).toBe('Bearer eyJabc');
  expect(headersFor('https://name.example/openai/v1', 'abc').authorization).toBe('Bearer abc');
});

test('OLLAMA_HOST means what it means to Ollama', async () => {
  const endpoint = (OLLAMA_HOST: string) =>
    resolveRoute('ollama-local-model', { routes: {} } as any, { OLLAMA_HOST }).endpoint;
  const hosts = fc.constantFrom(
    ['box', 'box'],
    ['0.0.0.0', '127.0.0.1'],
    ['[::]', '[::1]'],
    ['[fd00::2]', '[fd00::2]'],
  );
  const one = (...values: string[]) => fc.constantFrom(...values);
  await fc.assert(
    fc.property(
      one('', 'https://'),
      hosts,
      one('', ':80'),
      one('', '/a'),
      one('', '"'),
      (scheme, host, port, path, q) => {
        const usual = scheme ? '' : ':11434';
        expect(endpoint(q + scheme + host[0] + port + path + q)).toBe(
          `${scheme || 'http://'}${host[1]}${port || usual}${path}`,
        );
      },
    ),
    seeded,
  );
  expect([':8000', '::1'].map(endpoint)).toEqual(['http://127.0.0.1:8000', 'http://[::1]:11434']);
});
