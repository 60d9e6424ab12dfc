// What the bundled OMP needs mended on the way to and from its model, in a run and in `gomi omp` alike.
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { isJson } from '../common/text/parse.ts';
import type { CallPart, Delta, Ending } from './chat-stream.ts';
import { ModelFailure } from './model-failure.ts';

export const chatRequestSchema = z.looseObject({
  messages: z.array(z.looseObject({ content: z.unknown().optional() })),
});
export type ChatRequest = z.infer<typeof chatRequestSchema>;
type Messages = ChatRequest['messages'];

/**
 * Asks with the messages as they are until the model refuses an image, and from then on without images. One that the
 * agent has read would otherwise fail each later request.
 */
export function imageFallback(): (messages: Messages, ask: (sent: Messages) => Promise<Ending>) => Promise<Ending> {
  let isBlind = false;
  return async (messages, ask) => {
    try {
      if (!isBlind) return await ask(messages);
    } catch (error) {
      if (!(error instanceof ModelFailure && error.kind === 'images')) throw error;
      isBlind = true;
    }
    return ask(messages.map(withoutImages));
  };
}

function withoutImages(message: Messages[number]): Messages[number] {
  if (!Array.isArray(message.content)) return message;
  const note = { type: 'text', text: '(An image that you cannot be shown. Say so if it matters.)' };
  return { ...message, content: message.content.map((part: object) => ('image_url' in part ? note : part)) };
}

/** A tool call so far, under the provider's own number and id. */
export interface Call extends Pick<CallPart, 'index' | 'id'> {
  name?: string | null;
  written: string;
  parts: CallPart[];
}

/**
 * Adds a delta's parts to the calls of its answer, and gives each part its call's place among them. Gemini gives its
 * calls no number, or all the same one, and not always an id. OMP would run two such calls as one, and it leaves a
 * call without an id out of the conversation, so that the model makes it again and again.
 */
export function numberCalls(calls: Call[], delta: Delta): void {
  for (const part of delta.tool_calls ?? []) {
    const { index, id } = part;
    const [name, more] = [part.function?.name, part.function?.arguments ?? ''];
    const numbered = calls.filter((other) => (other.index ?? 0) === (index ?? 0));
    let call = numbered.findLast((other) => id && other.id === id) ?? numbered.at(-1);
    const isAnother = (last: Call): boolean =>
      Boolean(id && last.id && id !== last.id) || (more.startsWith('{') && isJson(last.written));
    if (!call || (name && isAnother(call))) {
      part.id ||= `call_${randomUUID().slice(0, 8)}`;
      calls.push((call = { index, id, written: '', parts: [] }));
    }
    call.name ||= name;
    call.written += more;
    call.parts.push(Object.assign(part, { index: calls.indexOf(call) }));
  }
}

function sendEvent(response: ServerResponse, event: object): void {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(`data: ${JSON.stringify(event)}\n\n`);
}

export const sendDelta = (response: ServerResponse, delta: Delta): void =>
  sendEvent(response, { choices: [{ index: 0, delta }] });

/** OMP hangs up once it has this, so it is held back until the stream is known to be whole. */
export function sendEnding(response: ServerResponse, { reason, usage }: Ending): void {
  sendEvent(response, { choices: [{ index: 0, delta: {}, finish_reason: reason }], usage });
  response.end('data: [DONE]\n\n');
}

/** By these words OMP knows to compact the conversation. */
export const wordsForOmp = ({ kind, detail }: ModelFailure): string =>
  kind === 'overflow' ? `context_length_exceeded: ${detail}` : detail;
