// JSON-RPC on one client's socket.
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { messageOf } from '../../common/text/errors.ts';
import { parseAs } from '../../common/text/parse.ts';
import { MAX_MESSAGE_BYTES, REQUESTS, type Method, type Notification } from '../protocol/messages.ts';

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const UNKNOWN_METHOD = -32601;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

/** While more than this waits to be read, a notification of state only replaces the last one of its kind. */
const SLOW_BYTES = 64 * 1024;
const MAX_OPEN_REQUESTS = 256;

const id = z.union([z.string(), z.number()]);
const requestSchema = z.object({
  jsonrpc: z.literal('2.0'),
  id: id.nullish(),
  method: z.string(),
  params: z.unknown().optional(),
});

export interface Connection {
  /** Does nothing before the client has initialized. */
  notify(notification: Notification): void;
}

/** `answer` gets parameters that have passed the method's schema. */
export function serveConnection(
  socket: WebSocket,
  answer: (method: Method, params: object) => Promise<object>,
): Connection {
  const held = new Map<string, Notification>();
  let initialized = false;
  let openRequests = 0;

  function send(message: object): void {
    // A client this far behind reconnects when it wakes, and asks for the state again.
    if (socket.bufferedAmount > MAX_MESSAGE_BYTES) return socket.terminate();
    socket.send(JSON.stringify({ jsonrpc: '2.0', ...message }), () => {
      if (socket.bufferedAmount > SLOW_BYTES) return;
      const waiting = [...held.values()];
      held.clear();
      waiting.forEach(notify);
    });
  }

  function notify(notification: Notification): void {
    if (!initialized || socket.readyState !== socket.OPEN) return;
    const { method } = notification;
    const earlier = held.get(method);
    if (method === 'diagnostics_changed' && earlier?.method === method) {
      earlier.params = { uris: [...new Set([...earlier.params.uris, ...notification.params.uris])] };
    } else if (method.endsWith('_changed') && (earlier || socket.bufferedAmount > SLOW_BYTES)) {
      held.set(method, { ...notification });
    } else send(notification);
  }

  const fail = (to: unknown, code: number, message: string): void => send({ id: to ?? null, error: { code, message } });

  async function receive(text: string): Promise<void> {
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch {
      return fail(null, PARSE_ERROR, 'The message is not JSON.');
    }
    const request = requestSchema.safeParse(json).data;
    if (!request) {
      const to = z.object({ id }).safeParse(json).data?.id;
      return fail(to, INVALID_REQUEST, 'A request is one object with "jsonrpc": "2.0" and a "method".');
    }
    if (request.id === undefined) return request.method === 'shutdown' ? socket.close(1000) : undefined;
    if (!initialized && request.method !== 'initialize') {
      return fail(request.id, INVALID_PARAMS, 'Call initialize first.');
    }
    if (!Object.hasOwn(REQUESTS, request.method)) {
      return fail(request.id, UNKNOWN_METHOD, `There is no method ${request.method.slice(0, 100)}.`);
    }
    if (openRequests >= MAX_OPEN_REQUESTS) {
      return fail(request.id, INTERNAL_ERROR, `${MAX_OPEN_REQUESTS} requests are open. Wait for their answers.`);
    }
    const method = request.method as Method;
    let params: object;
    try {
      params = parseAs(REQUESTS[method].params, request.params ?? {}, method);
    } catch (error) {
      return fail(request.id, INVALID_PARAMS, messageOf(error));
    }
    initialized = true;
    openRequests++;
    try {
      send({ id: request.id, result: await answer(method, params) });
    } catch (error) {
      fail(request.id, INTERNAL_ERROR, messageOf(error));
    } finally {
      openRequests--;
    }
  }

  socket.on('message', (data: Buffer) => void receive(data.toString()));
  return { notify };
}
