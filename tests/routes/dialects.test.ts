// The real OMP behind Gomi's relays, against mocks that are as strict and as odd as the providers.
import { expect, test } from 'vitest';
import { product, serve } from './support.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const chunk = (delta: object, finish_reason?: string) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const call = (name: string, args: object, id: string) => ({
  tool_calls: [{ index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
});

/** The mock stands in as the context proxy, so a provider's name can be part of a host that does not exist. */
async function provider(respond: (body: any) => string | { status: number; error: string }) {
  const bodies: any[] = [];
  const url = await serve((_, response, body) => {
    const reply = respond(bodies[bodies.push(body) - 1]);
    if (typeof reply === 'string') response.end(`${reply}data: [DONE]\n\n`);
    else response.writeHead(reply.status).end(JSON.stringify({ error: { message: reply.error } }));
  });
  const env = (host: string, model: string) => ({
    GOMI_CONTEXT_PROXY: url,
    GOMI_CLOUD_LLM_ENDPOINT: `https://${host}.invalid/v1`,
    GOMI_CLOUD_LLM_MODEL: model,
  });
  return { bodies, env };
}

test("a worker speaks its provider's dialect, keeps its calls apart, and goes on without images", async () => {
  const { bodies, env } = await provider((body) => {
    const results = body.messages.filter(({ role }) => role === 'tool').length;
    if ('store' in body) return { status: 400, error: 'Unknown name "store": Cannot find field.' };
    if (JSON.stringify(body.messages).includes('image_url')) return { status: 400, error: 'No image input here' };
    if (results > 0) return chunk({ content: 'Done.' }, 'eos');
    const command = `echo ${PIXEL} | base64 -d > dot.png`;
    return (
      chunk(call('bash', { command }, 'one')) +
      chunk(call('write', { path: 'b.txt', content: 'b' }, 'two')) +
      chunk(call('read', { path: 'dot.png' }, 'three'), 'stop')
    );
  });
  const run = await product(undefined, env('generativelanguage.googleapis.com', 'gemini-2.5-flash')).runOne('x');
  expect(run).toMatchObject({ status: 'proposed', files: [{ path: 'b.txt' }, { path: 'dot.png' }] });
  expect(run.report).toMatch(/^Done\./);
  expect(JSON.stringify(bodies.at(-1))).toContain('An image that you cannot be shown');
});

test('an answer that the provider gives up on fails the task, though OMP ends its turn as usual', async () => {
  const { bodies, env } = await provider(() =>
    chunk({ content: 'I will' }, 'function_call_filter: MALFORMED_FUNCTION_CALL'),
  );
  expect(await product(undefined, env('models', 'm')).runOne('x')).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('MALFORMED_FUNCTION_CALL'),
  });
  expect(bodies).toHaveLength(3);
});

test('a model that repeats itself without end fails the task', async () => {
  const url = await serve((_, response) => {
    const timer = setInterval(
      () => response.write(chunk({ reasoning: 'Let me check that once more. '.repeat(20) })),
      5,
    );
    response.on('close', () => clearInterval(timer));
  });
  const run = await product(undefined, { GOMI_CLOUD_LLM_ENDPOINT: url, GOMI_CLOUD_LLM_MODEL: 'm' }).runOne('x');
  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('repeats itself') });
});

test("OMP in a terminal speaks its provider's dialect, keeps its calls apart, and goes on without images", async () => {
  const { bodies, env } = await provider(({ messages }) => {
    if (JSON.stringify(messages).includes('image_url')) return { status: 400, error: 'No image input here' };
    if (messages.some(({ role }) => role === 'tool')) return chunk({ content: 'Done.' }, 'eos');
    return chunk(call('read', { path: 'a.txt' }, '')) + chunk(call('read', { path: 'dot.png' }, ''), 'stop');
  });
  const files = { 'a.txt': 'TEXT', 'dot.png': Buffer.from(PIXEL, 'base64') };
  const ask = async (host: string, model: string) => {
    expect((await product(files, env(host, model)).cli('omp', '-p', 'Hello')).stdout).toContain('Done.');
    return JSON.stringify(bodies.find((body) => body.model === model));
  };
  const [groq, router] = await Promise.all([
    ask('api.groq.com', 'qwen/qwen3-32b'),
    ask('openrouter.ai', 'anthropic/claude-sonnet-4.5'),
  ]);
  expect(groq).not.toMatch(/preserve_thinking|enable_thinking|chat_template_kwargs/);
  expect(router).toContain('cache_control');
  const last = bodies.findLast(({ model }) => model.startsWith('anthropic'));
  expect(JSON.stringify(last.messages)).toMatch(/TEXT.*An image that you cannot be shown/);
});
