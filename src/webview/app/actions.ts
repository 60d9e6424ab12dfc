import type { Attachment, Params, Result } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import {
  MAX_HISTORY,
  type Ask,
  type Memory,
  type OfficeCommand,
  type OfficeMethod,
  type Place,
} from '../../common/protocol/office-protocol.ts';
import { isActive, type Run } from '../../common/run/state.ts';
import { askHost } from './host.ts';
import { liveRun, useOffice } from './store.ts';

const WANTED_MS = 1000;
const WARM_UP_EVERY_MS = 60_000;

const ask = (question: Ask): Promise<unknown> => askHost(question, useOffice.getState().surroundings.folder?.path);

export function call<M extends OfficeMethod>(method: M, params: Params<M>): Promise<Result<M>> {
  return ask({ type: 'call', method, params }) as Promise<Result<M>>;
}

export function runCommand(command: OfficeCommand, runId?: string, path?: string): Promise<unknown> {
  return ask({ type: 'command', command, runId, path });
}

/** Does something that the user asked for, and shows why if it is refused. */
export async function attempt(work: () => unknown): Promise<void> {
  useOffice.setState({ error: undefined });
  try {
    await work();
  } catch (error) {
    useOffice.setState({ error: messageOf(error) });
  }
}

/** Takes on a change of the shared memory, from this page or from the host. */
export function adoptMemory(change: Partial<Memory>): void {
  useOffice.setState(({ memory, replay, settingUp }) => ({
    memory: { ...memory, ...change },
    settingUp: settingUp && (change.runId === undefined || change.runId === memory.runId),
    replay: change.runId === undefined || change.runId === replay?.run.id ? replay : undefined,
  }));
}

export function remember(change: Partial<Memory>): void {
  adoptMemory(change);
  ask({ type: 'remember', memory: change }).catch((error: unknown) => useOffice.setState({ error: messageOf(error) }));
}

export function reveal(place: Place): void {
  // The composer and the guide are in view beside the set-up page. Every other place is under it.
  const uncover = place !== 'composer' && place !== 'guide' && { settingUp: false };
  useOffice.setState({ wanted: place, desk: undefined, ...uncover });
  // If this page leaves the place to the other one, it must not jump there later.
  setTimeout(() => useOffice.setState({ wanted: undefined }), WANTED_MS);
}

/** Brings a place into view, on whichever page has it. */
export function show(place: Place, runId?: string): void {
  if (runId !== undefined) remember({ runId });
  reveal(place);
  void ask({ type: 'show', place });
}

export function openMember(memberId: string | undefined, taskId?: string): void {
  useOffice.setState({ desk: memberId === undefined ? undefined : { memberId, taskId } });
}

let warmedAt = -Infinity;

/** Starts the CEO's agent while the user is still typing. A failure shows when the request is sent. */
export function warmUp(): void {
  if (performance.now() - warmedAt < WARM_UP_EVERY_MS) return;
  warmedAt = performance.now();
  call('workspace.warm', {}).catch(() => {});
}

export function newConversation(): void {
  remember({ runId: null });
  show('composer');
}

/** The run that a request sent now would continue. One that is under way is left to itself. */
export const followedRun = (run: Run | undefined): Run | undefined => (run && !isActive(run) ? run : undefined);

export async function sendRequest(request: string, attachments: Attachment[]): Promise<void> {
  const follows = followedRun(liveRun(useOffice.getState()))?.id;
  const { runId } = (await ask({ type: 'start', request, attachments, follows })) as Result<'run.start'>;
  const earlier = useOffice.getState().memory.history.filter((sent) => sent !== request);
  useOffice.setState({ settingUp: false, desk: undefined });
  remember({ runId, history: [request, ...earlier].slice(0, MAX_HISTORY) });
}
