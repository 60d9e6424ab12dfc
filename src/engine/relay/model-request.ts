// A request to a model for a task: it waits its turn, and waits out rate limits and server errors, visibly.
import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'undici';
import { plural } from '../../common/text.ts';
import type { ModelEndpoint } from '../../platform/model-endpoint.ts';
import { failureOf, ModelFailure } from '../../platform/model-failure.ts';
import { laneFor } from './lanes.ts';
import type { Reporter } from '../desks/agent.ts';

const MAX_SERVER_ERRORS = 3;
const MAX_WAIT_MS = 10 * 60_000;

/** A connection that broke, unlike one that was refused, is worth another try. */
const DROPPED = new Set<unknown>(['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'UND_ERR_SOCKET']);
const wasDropped = ({ cause }: Error): boolean => cause instanceof Error && 'code' in cause && DROPPED.has(cause.code);

/**
 * Returns the successful response of `send`, or throws the cause and the next step. The request counts as under way
 * until `signal` aborts, which it must once the response has been read.
 */
export async function requestModel(
  endpoint: ModelEndpoint,
  send: () => Promise<Response>,
  { signal, reporter }: { signal: AbortSignal; reporter: Reporter },
): Promise<Response> {
  const lane = laneFor(`${endpoint.baseUrl} ${endpoint.model}`);
  async function waiting<T>(title: string, wait: Promise<T>): Promise<T> {
    const call = { callId: randomUUID(), activity: 'waiting', title } as const;
    reporter.tool({ ...call, status: 'running' });
    return wait.finally(() => reporter.tool({ ...call, status: 'done' }));
  }
  const enter = (): Promise<Disposable> =>
    lane.isFull()
      ? waiting(
          `Waiting for a turn: this route is down to ${plural(lane.limit(), 'request')} at once`,
          lane.enter(signal),
        )
      : lane.enter(signal);

  let serverErrors = 0;
  let waited = 0;
  for (let attempt = 0; ; attempt++) {
    using held = new DisposableStack();
    held.use(await enter());
    const response = await send().catch((error: unknown) => {
      if (error instanceof Error && wasDropped(error)) return error;
      throw error;
    });
    if (!(response instanceof Error) && response.ok) {
      const place = held.move();
      addAbortListener(signal, () => place.dispose());
      lane.answered();
      return response;
    }
    const failure = response instanceof Error ? response : await failureOf(response, endpoint);
    const { kind = 'server', status, retryAfterMs } = failure instanceof ModelFailure ? failure : {};
    const passing = kind === 'limited' || (kind === 'server' && ++serverErrors <= MAX_SERVER_ERRORS);
    const delay = retryAfterMs ?? Math.min(500 * 2 ** attempt, 30_000) * (1 + Math.random() / 2);
    waited += delay;
    if (!passing || waited > MAX_WAIT_MS) throw failure;

    lane.refused(retryAfterMs ?? 0);
    held.dispose();
    const cause = kind === 'limited' ? 'Rate limited' : status ? `Server error ${status}` : 'Connection lost';
    await waiting(`${cause}: trying again in ${Math.ceil(delay / 1000)} s`, sleep(delay, undefined, { signal }));
  }
}
