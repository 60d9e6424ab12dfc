// A request to a model for a task: it waits its turn, and waits out rate limits and server errors, visibly.
import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../common/text/errors.ts';
import { plural } from '../../common/text/text.ts';
import type { ModelEndpoint } from '../../models/model-endpoint.ts';
import { accepted, ModelFailure } from '../../models/model-failure.ts';
import { withoutKey } from '../../models/model-http.ts';
import { postChat } from '../../models/model-post.ts';
import type { AgentContext } from '../desks/agent.ts';
import { readChatStream, type Delta, type Ending } from '../../models/chat-stream.ts';
import { laneFor } from './lanes.ts';

const MAX_SERVER_ERRORS = 3;
const MAX_WAIT_MS = 10 * 60_000;

/** A connection that broke, unlike one that was refused, is worth another try. */
const DROPPED = new Set<unknown>(['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'UND_ERR_SOCKET']);
const wasDropped = ({ cause }: Error): boolean => cause instanceof Error && 'code' in cause && DROPPED.has(cause.code);

/** A request counts as under way until `signal` aborts, which it must once the answer has been read. */
type Asker = Pick<AgentContext, 'signal' | 'reporter' | 'env'>;

export class BrokenAnswer extends Error {}

/** Sends a chat request, gives each part of its answer to `take`, and counts its tokens. Throws unless it is whole. */
export async function streamChat(
  endpoint: ModelEndpoint,
  body: string,
  asker: Asker,
  take: (delta: Delta) => void,
): Promise<Ending> {
  const { signal, reporter, env } = asker;
  const brokeOff = (error: unknown): Error => {
    const cause = error instanceof ModelFailure ? error.detail : withoutKey(messageOf(error), endpoint);
    const next = /filter/.test(cause) ? 'Reword the request, or use another model.' : 'Retry the task.';
    return new BrokenAnswer(`The model's answer broke off: ${cause}. ${next}`, { cause: (error as Error).cause });
  };
  // Until the answer's first word, an error inside the stream is a refusal like any other.
  const { deltas, first } = await requestModel(endpoint, asker, async () => {
    const stream = readChatStream(await accepted(await postChat(endpoint, { body, signal }, env), endpoint), endpoint);
    const start = await stream.next().catch((error: unknown) => {
      throw error instanceof ModelFailure ? error : brokeOff(error);
    });
    return { deltas: stream, first: start };
  });
  let step = first;
  try {
    for (; !step.done; step = await deltas.next()) {
      reporter.alive();
      take(step.value);
    }
  } catch (error) {
    throw brokeOff(error);
  }
  const { usage } = step.value;
  const tokens = usage?.total_tokens ?? (usage?.prompt_tokens ?? 0) + (usage?.completion_tokens ?? 0);
  if (usage) reporter.used({ tokens, costUsd: usage.cost });
  return step.value;
}

/** Returns what `send` gives once it succeeds, or throws the cause and the next step. */
export async function requestModel<Answer>(
  endpoint: ModelEndpoint,
  { signal, reporter }: Asker,
  send: () => Promise<Answer>,
): Promise<Answer> {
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
    let failure: Error;
    try {
      const answer = await send();
      const place = held.move();
      addAbortListener(signal, () => place.dispose());
      lane.answered();
      return answer;
    } catch (error) {
      if (!(error instanceof ModelFailure || (error instanceof Error && wasDropped(error)))) throw error;
      failure = error;
    }
    const { kind = 'server', status, retryAfterMs } = failure instanceof ModelFailure ? failure : {};
    const passing = kind === 'limited' || (kind === 'server' && ++serverErrors <= MAX_SERVER_ERRORS);
    const delay = retryAfterMs ?? Math.min(500 * 2 ** attempt, 30_000) * (1 + Math.random() / 2);
    waited += delay;
    if (!passing || waited > MAX_WAIT_MS) throw failure;

    lane.refused(retryAfterMs ?? 0);
    held.dispose();
    const cause = kind === 'limited' ? 'Rate limited' : status ? 'Server error' : 'Connection lost';
    await waiting(`${cause}: trying again in ${Math.ceil(delay / 1000)} s`, sleep(delay, undefined, { signal }));
  }
}
