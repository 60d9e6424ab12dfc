import type { Ask, HostMessage, PageMessage } from '../../common/protocol/office-protocol.ts';

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void; setState(state: object): void };

const api = acquireVsCodeApi();
// The workbench restores an editor tab after a reload only if its page has a state.
api.setState({});

const waiting = new Map<number, PromiseWithResolvers<unknown>>();
let lastId = 0;

/** Asks the host, and rejects with its words if it refuses. */
export function askHost(ask: Ask, folder?: string): Promise<unknown> {
  const reply = Promise.withResolvers();
  waiting.set(++lastId, reply);
  api.postMessage({ id: lastId, folder, ask });
  return reply.promise;
}

export function listenToHost(listener: (message: Exclude<HostMessage, { type: 'reply' }>) => void): void {
  window.addEventListener('message', ({ data, origin }: MessageEvent<HostMessage>) => {
    if (origin !== window.origin) return;
    if (data.type !== 'reply') return listener(data);
    const reply = waiting.get(data.id);
    waiting.delete(data.id);
    if (data.error === undefined) reply?.resolve(data.result);
    else reply?.reject(new Error(data.error));
  });
}
