import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { messageOf } from '../../common/errors.ts';
import type { Activity } from '../../common/events.ts';
import { paragraphs, tail } from '../../common/text.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Agent, AgentContext, ToolCall } from './agent.ts';
import { exitError, keepTail } from './process-output.ts';

export interface AcpProgram {
  /** For error messages. */
  name: string;
  argv: readonly string[];
  env?: Record<string, string>;
  /** It has the role's instructions already, so the first prompt need not carry them. */
  instructed?: boolean;
}

const MAX_REPLY_CHARS = 1_000_000;

const ACTIVITIES: Partial<Record<acp.ToolKind, Activity>> = {
  read: 'reading',
  search: 'reading',
  fetch: 'reading',
  edit: 'typing',
  delete: 'typing',
  move: 'typing',
  execute: 'running',
};

const UNFINISHED: Partial<Record<acp.StopReason, string>> = {
  max_tokens: "The model's reply was cut off at its output limit. Split the task, or use a model with a higher limit.",
  max_turn_requests: 'The agent reached its own limit of steps before it finished. Split the task and try again.',
  refusal: 'The model refused the task. Reword the request, or use another model.',
};

/** Starts an Agent Client Protocol process in the sandbox, and opens a conversation with it. */
export async function startAcpAgent(program: AcpProgram, sandbox: Sandbox, context: AgentContext): Promise<Agent> {
  const child = sandbox.spawn(program.argv, { ...program.env, GOMI_TASK_ID: context.taskId });
  const stderr = keepTail(child.stderr, 4000);
  const exited = once(child, 'close').catch(() => {});
  const updates = followUpdates(context);
  const connection = acp
    .client({ name: 'gomi' })
    .onNotification('session/update', ({ params }) => updates.take(params.update))
    .onRequest('session/request_permission', ({ params }) => decide(params, context))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));
  const { agent } = connection;

  /** A closed connection says nothing of why; the process's status and output do. */
  const explain = async (error: unknown): Promise<never> => {
    if (connection.signal.aborted) await Promise.race([exited, sleep(2000)]);
    if (child.exitCode !== null || child.signalCode) throw exitError(program.name, child, stderr());
    const details = error instanceof acp.RequestError && error.data ? ` ${JSON.stringify(error.data)}` : '';
    throw new Error(`${program.name} failed: ${messageOf(error)}${details}`);
  };

  const { agentCapabilities } = await agent
    .request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} })
    .catch(explain);
  const mcpServers: acp.McpServer[] = agentCapabilities?.mcpCapabilities?.http
    ? [{ type: 'http', name: 'gomi', url: `${sandbox.serviceUrl}/mcp`, headers: [] }]
    : [];
  const { sessionId } = await agent.request('session/new', { cwd: sandbox.cwd, mcpServers }).catch(explain);

  let instructions = program.instructed ? undefined : context.instructions;
  return {
    async prompt(text, images = []) {
      const seen = agentCapabilities?.promptCapabilities?.image ? images : [];
      const blind =
        seen.length < images.length && 'The user attached images that you cannot be shown. Say so if it matters.';
      const prompt: acp.ContentBlock[] = [
        { type: 'text', text: paragraphs(instructions, text, blind) },
        ...seen.map(({ mimeType, base64 }) => ({ type: 'image' as const, mimeType, data: base64 })),
      ];
      instructions = undefined;
      const { stopReason } = await agent.request('session/prompt', { sessionId, prompt }).catch(explain);
      if (UNFINISHED[stopReason]) throw new Error(UNFINISHED[stopReason]);
      return updates.endTurn();
    },
    interrupt: () => void agent.notify('session/cancel', { sessionId }).catch(() => {}),
  };
}

/** Turns the agent's updates into reports, and keeps what it says after its last tool call as its reply. */
function followUpdates({ reporter }: AgentContext): { take(update: acp.SessionUpdate): void; endTurn(): string } {
  const calls = new Map<string, ToolCall>();
  let reply = '';
  let startsReply = true;
  let costSoFar = 0;
  return {
    take(update) {
      reporter.alive();
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
        reply = tail((startsReply ? '' : reply) + update.content.text, MAX_REPLY_CHARS);
        startsReply = false;
        reporter.said(update.content.text);
      } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
        const callId = update.toolCallId;
        let call = calls.get(callId);
        if (update.sessionUpdate === 'tool_call' && !call) {
          call = {
            callId,
            title: update.title,
            activity: ACTIVITIES[update.kind ?? 'other'] ?? 'thinking',
            status: 'running',
          };
          calls.set(callId, call);
          startsReply = true;
          reporter.tool(call, update.rawInput);
        }
        if (call && (update.status === 'completed' || update.status === 'failed')) {
          calls.delete(callId);
          const status = update.status === 'completed' ? 'done' : 'failed';
          reporter.tool({ ...call, title: update.title ?? call.title, status, output: textOf(update.content ?? []) });
        }
      } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
        reporter.used({ costUsd: update.cost.amount - costSoFar });
        costSoFar = update.cost.amount;
      }
    },
    endTurn() {
      const text = reply;
      reply = '';
      return text.trim();
    },
  };
}

function textOf(content: readonly acp.ToolCallContent[]): string {
  return content
    .flatMap((part) => (part.type === 'content' && part.content.type === 'text' ? [part.content.text] : []))
    .join('\n');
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
  const option = request.options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
