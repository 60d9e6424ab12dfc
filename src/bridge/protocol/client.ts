import { z } from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { parseAs } from '../../common/text/parse.ts';
import type { FoundIde } from './lock-files.ts';
import { AUTH_HEADER, NOTIFICATIONS, requestOf } from './messages.ts';
import type { Method, Notification, Params, Result } from './messages.ts';

const CALL_TIMEOUT_MS = 20_000;

const messageSchema = z.object({
  id: z.number().nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

export interface IdeClient {
  ide: FoundIde;
  isOpen(): boolean;
  offers(method: Method): boolean;
  call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>>;
  /** Settles when the connection has ended, from either side. */
  closed: Promise<void>;
  close(): void;
}

/** Connects to any server of the protocol, and initializes. */
export async function connectIde(ide: FoundIde, onNotification: (message: Notification) => void): Promise<IdeClient> {
  const socket = new WebSocket(`ws://127.0.0.1:${ide.port}/`, { headers: { [AUTH_HEADER]: ide.authToken } });
  const waiting = new Map<number, PromiseWithResolvers<unknown>>();
  const opened = Promise.withResolvers<unknown>();
  const closed = Promise.withResolvers<void>();
  let lastId = 0;
  let isOpen = true;

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ jsonrpc: '2.0', method: 'shutdown' }));
    socket.close();
    for (const { reject } of [opened, ...waiting.values()]) reject(disconnected());
    closed.resolve();
  }
  const disconnected = (): Error => new Error(`The connection to ${ide.ideName} has ended.`);

  function receive(text: string): void {
    const { id, method, params = {}, result, error } = messageSchema.parse(JSON.parse(text));
    if (method === 'shutdown') close();
    else if (method && Object.hasOwn(NOTIFICATIONS, method)) {
      const schema = NOTIFICATIONS[method as Notification['method']];
      onNotification({ method, params: schema.parse(params) } as Notification);
    } else if (error) waiting.get(id ?? 0)?.reject(new Error(error.message));
    else waiting.get(id ?? 0)?.resolve(result);
  }

  async function call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    if (!isOpen) throw disconnected();
    const id = ++lastId;
    const answer = Promise.withResolvers<unknown>();
    const giveUp = (): void => answer.reject(new Error(`${ide.ideName} did not answer ${method} in time.`));
    const timer = requestOf(method).waitsForUser ? undefined : setTimeout(giveUp, CALL_TIMEOUT_MS).unref();
    waiting.set(id, answer);
    socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    try {
      return parseAs(requestOf(method).result, await answer.promise, `The answer to ${method}`) as Result<M>;
    } finally {
      clearTimeout(timer);
      waiting.delete(id);
    }
  }

  socket.addEventListener('open', opened.resolve);
  socket.addEventListener('close', close);
  socket.addEventListener('error', close);
  socket.addEventListener('message', ({ data }) => {
    try {
      receive(String(data));
    } catch {
      // One message that makes no sense is no reason to end the user's conversation.
    }
  });

  const timer = setTimeout(close, CALL_TIMEOUT_MS).unref();
  try {
    await opened.promise;
    const hello = { clientName: 'OMP', clientVersion: manifest.version, pid: process.pid };
    const { capabilities } = await call('initialize', hello);
    const offers = (method: Method): boolean => {
      const { capability } = requestOf(method);
      return isOpen && (!capability || capabilities[capability] === true);
    };
    return { ide, isOpen: () => isOpen, offers, call, closed: closed.promise, close };
  } catch (error) {
    close();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
