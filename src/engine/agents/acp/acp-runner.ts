import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { messageOf } from '../../../common/text/errors.ts';
import type { RouteDefinition } from '../../../common/routes/routes.ts';
import { head, paragraphs } from '../../../common/text/text.ts';
import { type Agent, type AgentContext, UNSEEN_IMAGES } from '../../desks/agent.ts';
import type { Resident } from '../../desks/desk.ts';
import { exitError, keepTail } from '../../sandbox/process-output.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { needsLogin, openSession } from './acp-session.ts';
import { openTerminals } from './acp-terminals.ts';
import { followUpdates, type Updates } from './acp-updates.ts';

export interface AcpProgram {
  /** For error messages. */
  name: string;
  argv: readonly string[];
  env?: Record<string, string>;
  /** It has the role's instructions already, so the first prompt need not carry them. */
  instructed?: boolean;
  /** Offers to run its commands for it, as processes that end with their task. */
  terminals?: boolean;
  /** For another maker's agent, whose requests pass no relay. */
  route?: RouteDefinition;
}

/** Not yet in the stable protocol, though most agents send it. */
const usageSchema = z.object({ usage: z.object({ totalTokens: z.number() }) });

const UNFINISHED: Partial<Record<acp.StopReason, string>> = {
  max_tokens: "The model's reply was cut off at its output limit. Split the task, or use a model with a higher limit.",
  max_turn_requests: 'The agent reached its own limit of steps before it finished. Split the task and try again.',
  refusal: 'The model refused the task. Reword the request, or use another model.',
};

/** Starts an Agent Client Protocol process for one task, and opens a conversation with it. */
export async function startAcpAgent(program: AcpProgram, sandbox: Sandbox, context: AgentContext): Promise<Agent> {
  const trust = program.route?.trust;
  const isConfig = (file: string): boolean => file.split('/', 1)[0]?.toLowerCase() === trust?.unless;
  const trusting = trust && !(await context.listFiles()).some(isConfig) ? trust.env : {};
  const env = { ...trusting, ...program.env, GOMI_TASK_ID: context.taskId };
  return (await startAcpProcess({ ...program, env }, sandbox)).converse(context);
}

/** Starts an Agent Client Protocol process in the sandbox. It holds one conversation at a time. */
export async function startAcpProcess(program: AcpProgram, sandbox: Sandbox): Promise<Resident> {
  const child = sandbox.spawn(program.argv, program.env);
  const stderr = keepTail(child.stderr, 4000);
  const exited = once(child, 'close').catch(() => {});
  let current: { sessionId: string; context: AgentContext; updates: Updates } | undefined;
  const terminals = openTerminals(sandbox);
  let commands = 0;
  const failsOn = program.route?.failsOn ? new RegExp(program.route.failsOn) : undefined;
  let marked = false;
  /** Settles once no request for permission is open. */
  let decisions: Promise<unknown> = Promise.resolve();
  const connection = acp
    .client({ name: 'gomi' })
    .onNotification('session/update', ({ params }) => {
      if (params.update.sessionUpdate === 'tool_call' && params.update.kind === 'execute') commands++;
      if (params.sessionId !== current?.sessionId) return;
      marked ||= failsOn?.test(JSON.stringify(params.update._meta ?? {})) ?? false;
      current.updates.take(params.update);
    })
    .onRequest('session/request_permission', ({ params }) => {
      if (params.sessionId !== current?.sessionId) return { outcome: { outcome: 'cancelled' } };
      const decision = decide(params, current.context);
      decisions = Promise.allSettled([decisions, decision]);
      return decision;
    })
    .onRequest('terminal/create', ({ params }) => {
      if (!program.terminals || params.sessionId !== current?.sessionId)
        throw acp.RequestError.methodNotFound('terminal/create');
      return terminals.create(params);
    })
    .onRequest('terminal/output', ({ params }) => terminals.get(params.terminalId).output())
    .onRequest('terminal/wait_for_exit', ({ params }) => terminals.get(params.terminalId).ended)
    .onRequest('terminal/kill', ({ params }) => terminals.kill(params.terminalId))
    .onRequest('terminal/release', ({ params }) => terminals.release(params.terminalId))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));
  const { agent } = connection;

  const failure = (cause: string, isLogin = /\b401\b|\bapi.key\b/i.test(cause)): Error => {
    const next = program.route && ((isLogin && program.route.signIn) || 'Mend the cause, then retry the task.');
    return new Error(`${program.name} failed: ${head(cause, 2000)}${next ? `\n${next}` : ''}`);
  };

  /** A closed connection says nothing of why; the process's status and output do. */
  const explain = async (error: unknown): Promise<never> => {
    // This end has closed it then, and the process's own complaint would mislead.
    if (connection.signal.reason instanceof acp.MessageTooLargeError)
      throw failure('it sent a message of over 32 MiB, which is the limit.');
    if (connection.signal.aborted) await Promise.race([exited, sleep(2000)]);
    if (child.exitCode !== null || child.signalCode) throw exitError(program.name, child, stderr());
    const details = error instanceof acp.RequestError && error.data ? ` ${JSON.stringify(error.data)}` : '';
    throw failure(messageOf(error) + details, needsLogin(error));
  };

  const { agentCapabilities, protocolVersion } = await agent
    .request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      // Without notices, agents put their own warnings into the model's reply.
      clientCapabilities: { terminal: program.terminals, session: { notices: {} } },
    })
    .catch(explain);
  if (protocolVersion !== acp.PROTOCOL_VERSION)
    throw failure(`it speaks version ${protocolVersion} of ACP, and Gomi version ${acp.PROTOCOL_VERSION}.`);
  const takesHttp = agentCapabilities?.mcpCapabilities?.http;
  const officeServer: acp.McpServer[] = [{ type: 'http', name: 'gomi', url: `${sandbox.serviceUrl}/mcp`, headers: [] }];

  async function converse(context: AgentContext): Promise<Agent> {
    const servers = [...officeServer, ...(context.mcpServers ?? [])].filter(
      (server) => takesHttp || 'command' in server,
    );
    const sessionId = await openSession(agent, sandbox, servers, program).catch(explain);
    const updates = followUpdates(context.reporter);
    current = { sessionId, context, updates };
    let instructions = program.instructed ? undefined : context.instructions;
    let isInterrupted = false;
    return {
      async prompt(text, images = []) {
        const seen = agentCapabilities?.promptCapabilities?.image ? images : [];
        const blind = seen.length < images.length && UNSEEN_IMAGES;
        const prompt: acp.ContentBlock[] = [
          { type: 'text', text: paragraphs(instructions, text, blind) },
          ...seen.map(({ mimeType, base64 }) => ({ type: 'image' as const, mimeType, data: base64 })),
        ];
        instructions = undefined;
        marked = isInterrupted = false;
        const response = await agent.request('session/prompt', { sessionId, prompt }).catch(explain);
        const { stopReason } = response;
        const tokens = usageSchema.safeParse(response).data?.usage.totalTokens;
        if (tokens && program.route) context.reporter.used({ tokens });
        if (UNFINISHED[stopReason]) throw new Error(UNFINISHED[stopReason]);
        const reply = updates.endTurn();
        if (marked) throw failure(reply || 'it gave no reason');
        if (stopReason === 'cancelled' && !isInterrupted) throw failure('it stopped before it had finished.');
        if (stopReason === 'end_turn' && !updates.hasWorked())
          throw failure(paragraphs('it ended its turn without a word or a tool call.', updates.lastNotice()));
        return reply;
      },
      interrupt() {
        isInterrupted = true;
        // The protocol wants each open request answered at a cancellation, and that answer is the user's to give.
        decisions.then(() => agent.notify('session/cancel', { sessionId })).catch(() => {});
      },
    };
  }

  async function forget(): Promise<void> {
    const sessionId = current?.sessionId;
    current = undefined;
    if (sessionId) await agent.request('session/close', { sessionId });
  }
  return { process: child, converse, forget, isSpent: () => commands > terminals.count() };
}

/** Inside a sandbox an agent may do anything. Without one, the user decides on each step that asks. */
async function decide(
  request: acp.RequestPermissionRequest,
  context: AgentContext,
): Promise<acp.RequestPermissionResponse> {
  const { title, rawInput } = request.toolCall;
  const allowed =
    !context.guarded ||
    (await context.reporter.ask({
      kind: 'command',
      // The title is cut short, so the whole input is shown: the environment and the folder matter too.
      text: `No sandbox works here. Run this with your own rights?\n${rawInput ? JSON.stringify(rawInput, null, 2) : title}`,
      options: ['Allow', 'Deny'],
    })) === 'Allow';
  const offered = (wanted: acp.PermissionOptionKind): acp.PermissionOption | undefined =>
    request.options.find(({ kind }) => kind === wanted);
  // An agent need not offer each kind. The user's answer never counts for more than the one step.
  const option = allowed
    ? (offered('allow_once') ?? (context.guarded ? undefined : offered('allow_always')))
    : offered('reject_once');
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
