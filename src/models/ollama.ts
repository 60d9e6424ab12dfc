// Ollama's native API behind OpenAI's chat format. Only the native one takes a context size; the other cuts silently.
import { randomUUID } from 'node:crypto';
import type { Response } from 'undici';
import { z } from 'zod';
import { parseAs } from '../common/text/parse.ts';
import { linesOf } from './body-lines.ts';
import type { ModelEndpoint } from './model-endpoint.ts';
import { callServer } from './model-http.ts';

/** Ollama's own smallest default, for a model that does not state its size. */
const ASSUMED_CONTEXT = 4096;
const MIN_REPLY_TOKENS = 256;
const REPLY_TOKENS = 4096;
/** Ollama has a model think if it can, and its thoughts take room before the reply does. */
const THINKING_TOKENS = 12_288;
const IMAGE_TOKENS = 1500;
const MESSAGE_TOKENS = 8;

/** On the high side: code takes about 3.5 bytes a token. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);

const showSchema = z.object({
  model_info: z.record(z.string(), z.unknown()).nullish(),
  capabilities: z.array(z.string()).nullish(),
});

/** The most tokens that a request and its reply may take and what a reply needs, or Ollama's refusal, as of a model that it does not have. */
export async function ollamaContext(
  endpoint: ModelEndpoint,
  signal: AbortSignal,
  env: NodeJS.ProcessEnv,
): Promise<{ most: number; forReply: number } | Response> {
  const body = JSON.stringify({ model: endpoint.model });
  const response = await callServer(endpoint, { path: '/api/show', body, signal, quick: true }, env);
  if (!response.ok) return response;
  const shown = parseAs(
    showSchema,
    await response.json().catch(() => null),
    `${endpoint.baseUrl} does not answer as Ollama does`,
  );
  const trained = Object.entries(shown.model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  const { contextTokens } = endpoint;
  return {
    most:
      typeof trained === 'number' ? Math.min(trained, contextTokens ?? Infinity) : (contextTokens ?? ASSUMED_CONTEXT),
    forReply: REPLY_TOKENS + (shown.capabilities?.includes('thinking') ? THINKING_TOKENS : 0),
  };
}

/** Another size makes Ollama load the model again, so sizes come in few steps and never shrink. */
const lastSizes = new Map<string, number>();

/** Posts a native request with a context that holds its `tokens` and a reply. One that cannot fit is refused unsent. */
export async function postToOllama(
  endpoint: ModelEndpoint,
  request: { path: string; body: object; options?: object; tokens: number; signal: AbortSignal },
  env: NodeJS.ProcessEnv,
): Promise<Response> {
  const { path, tokens, signal } = request;
  const { model, baseUrl } = endpoint;
  const context = await ollamaContext(endpoint, signal, env);
  if ('ok' in context) return context;
  const { most, forReply } = context;
  if (tokens + MIN_REPLY_TOKENS > most) {
    // In the words by which an agent knows to shorten its conversation.
    const error = `This model's maximum context length is ${most} tokens, and the request needs about ${tokens + MIN_REPLY_TOKENS}`;
    return (await import('./http-client.ts')).Response.json({ error }, { status: 400 });
  }
  const key = `${baseUrl} ${model}`;
  const size = Math.min(most, Math.max(2 ** Math.ceil(Math.log2(tokens + forReply)), lastSizes.get(key) ?? 0));
  const options = { ...request.options, num_ctx: size };
  const body = JSON.stringify({ ...request.body, model, options, truncate: false, shift: false });
  const response = await callServer(endpoint, { path, body, signal }, env);
  if (response.ok) lastSizes.set(key, size);
  return response;
}

const partSchema = z.object({ text: z.string().optional(), image_url: z.object({ url: z.string() }).optional() });
const chatSchema = z.object({
  messages: z.array(
    z.object({
      role: z.string(),
      content: z.union([z.string().transform((text) => [{ text }]), z.array(partSchema)]).nullish(),
      reasoning: z.string().optional(),
      tool_call_id: z.string().optional(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .nullish(),
    }),
  ),
  tools: z.array(z.unknown()).optional(),
  temperature: z.number().optional(),
  response_format: z.object({ json_schema: z.object({ schema: z.unknown() }).optional() }).optional(),
});

export async function chatWithOllama(
  endpoint: ModelEndpoint,
  body: string,
  signal: AbortSignal,
  env: NodeJS.ProcessEnv,
): Promise<Response> {
  const chat = parseAs(chatSchema, JSON.parse(body), 'The request for Ollama');
  const toolNames = new Map(
    chat.messages.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => [call.id, call.function.name]),
  );
  const messages = chat.messages.map(({ role, content, reasoning, tool_calls, tool_call_id }) => {
    const parts: z.infer<typeof partSchema>[] = content ?? [];
    return {
      role: role === 'developer' ? 'system' : role,
      content: parts.flatMap(({ text }) => text ?? []).join('\n'),
      images: parts.flatMap(({ image_url }) => image_url?.url.replace(/^data:[^,]*,/, '') ?? []),
      thinking: reasoning,
      tool_call_id,
      tool_name: toolNames.get(tool_call_id ?? ''),
      tool_calls: tool_calls?.map((call) => ({
        id: call.id,
        function: { name: call.function.name, arguments: JSON.parse(call.function.arguments || '{}') as unknown },
      })),
    };
  });
  const { tools, temperature } = chat;
  const tokens = messages.reduce(
    (sum, { content, thinking = '', images, tool_calls }) =>
      sum +
      estimateTokens(content + thinking + JSON.stringify(tool_calls ?? [])) +
      MESSAGE_TOKENS +
      images.length * IMAGE_TOKENS,
    estimateTokens(JSON.stringify(tools ?? '')),
  );
  const native = { messages, tools, stream: true, format: chat.response_format?.json_schema?.schema };
  const response = await postToOllama(
    endpoint,
    { path: '/api/chat', body: native, options: { temperature }, tokens, signal },
    env,
  );
  if (!response.ok) return response;
  const undici = await import('./http-client.ts');
  return new undici.Response(asEvents(response), {
    headers: { 'content-type': 'text/event-stream' },
  });
}

const lineSchema = z.object({
  error: z.string().optional(),
  message: z
    .object({
      content: z.string().optional(),
      thinking: z.string().optional(),
      tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) })).optional(),
    })
    .optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
});

async function* asEvents(response: Response): AsyncGenerator<Uint8Array, undefined, undefined> {
  const event = (data: object): Uint8Array => Buffer.from(`data: ${JSON.stringify(data)}\n\n`);
  let calls = 0;
  for await (const text of linesOf(response)) {
    if (!text.trim()) continue;
    const { error, message, done, done_reason, ...counts } = lineSchema.parse(JSON.parse(text));
    if (error) return yield event({ error });
    const tool_calls = message?.tool_calls?.map((call) => ({
      index: calls++,
      id: `call_${randomUUID()}`,
      type: 'function',
      function: { name: call.function.name, arguments: JSON.stringify(call.function.arguments ?? {}) },
    }));
    const delta = { content: message?.content, reasoning: message?.thinking, tool_calls };
    const reason = done_reason === 'length' ? 'length' : calls > 0 ? 'tool_calls' : 'stop';
    const usage = {
      prompt_tokens: counts.prompt_eval_count,
      completion_tokens: counts.eval_count,
      total_tokens: counts.prompt_eval_count + counts.eval_count,
    };
    yield event({ choices: [{ index: 0, delta, finish_reason: done ? reason : null }], usage: done ? usage : null });
    if (done) return yield Buffer.from('data: [DONE]\n\n');
  }
}
