import type { Mandate } from '../policy/mandates.ts';
import type { Premises } from './premises.ts';

const MAX_OPEN_QUESTIONS = 10;

interface HostRequest {
  runId: string;
  taskId?: string;
  host: string;
  /** Aborts when the sandbox that asks has closed. */
  signal: AbortSignal;
}

/** Whether a sandbox may reach `host:port`. The user is asked once, and the answer is kept for the workspace. */
export async function allowHost(
  { log, questions }: Pick<Premises, 'log' | 'questions'>,
  mandate: Mandate,
  request: HostRequest,
): Promise<boolean> {
  const { runId, taskId, host, signal } = request;
  const text = `${taskId ? 'An agent' : 'A command in a sandbox'} wants to connect to ${host}. The answer is kept for this workspace.`;
  const isBeingAsked = (): boolean =>
    Object.values(log.state().runs).some((run) => run.questions.some((open) => open.text === text));
  const kept = (): boolean | undefined => new Map(Object.entries(log.state().settings.hosts)).get(host);

  if (mandate.allowHosts?.includes(host)) return true;
  while (kept() === undefined && isBeingAsked() && !signal.aborted) await log.next();
  const decided = kept();
  if (decided !== undefined) return decided;
  if (mandate.unattended || log.run(runId).questions.length >= MAX_OPEN_QUESTIONS) return false;

  const remember = (answer: string): void =>
    log.changeSettings({ hosts: { ...log.state().settings.hosts, [host]: answer === 'Allow' } });
  await questions
    .ask(runId, { kind: 'host', taskId, text, options: ['Allow', 'Deny'] }, signal, remember)
    .catch(() => undefined);
  return kept() ?? false;
}
