import type * as acp from '@agentclientprotocol/sdk';
import type { Activity } from '../../../common/run/events.ts';
import { tail } from '../../../common/text/text.ts';
import type { Reporter, ToolCall } from '../../desks/agent.ts';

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

const OFFICE_TITLES = new Map([
  ['ask_user', 'Ask you'],
  ['add_note', 'Add a note'],
  ['search_memory', 'Search the memory'],
]);

/** Agents title a call of one of the office's own tools with its raw name, each in a form of its own. */
function plainTitle(title: string): string {
  const [, tool] = /^(?:mcp__)?gomi(?:_+|: )(\w+)$/.exec(title) ?? [];
  return tool ? (OFFICE_TITLES.get(tool) ?? tool.replaceAll('_', ' ')) : title;
}

export interface Updates {
  take(update: acp.SessionUpdate): void;
  /** The reply of the turn that has just ended. */
  endTurn(): string;
  /** The agent has said or done anything at all. */
  hasWorked(): boolean;
  /** From the agent's program and not its model, such as why a hook has stopped the turn. */
  lastNotice(): string;
}

interface OpenCall {
  call: ToolCall;
  input?: unknown;
  output?: string;
}

/** Turns the agent's updates into reports, and keeps what it says after its last tool call as its reply. */
export function followUpdates(reporter: Reporter): Updates {
  const calls = new Map<string, OpenCall>();
  const ended = new Set<string>();
  let reply = '';
  let startsReply = true;
  let messageId: string | undefined;
  let costSoFar = 0;
  let worked = false;
  let notice = '';

  function say(text: string, id = messageId): void {
    const gap = id !== messageId && reply && !startsReply ? '\n\n' : '';
    reply = tail((startsReply ? '' : reply) + gap + text, MAX_REPLY_CHARS);
    [startsReply, messageId, worked] = [false, id, true];
    reporter.said(gap + text);
  }

  /** An update holds only the fields that have changed. Some agents open every call alike, and then say what it is. */
  function follow({ toolCallId: callId, title, kind, status, content, rawInput }: acp.ToolCallUpdate): void {
    const before = calls.get(callId);
    const call: ToolCall = {
      callId,
      title: plainTitle(title ?? before?.call.title ?? 'Use a tool'),
      activity: kind ? (ACTIVITIES[kind] ?? 'thinking') : (before?.call.activity ?? 'thinking'),
      status: 'running',
    };
    const open = { call, input: rawInput ?? before?.input, output: content ? textOf(content) : before?.output };
    calls.set(callId, open);
    if (!before) {
      startsReply = worked = true;
      reporter.tool(call);
    }
    if (status === 'completed' || status === 'failed') end(open, status === 'completed' ? 'done' : 'failed');
  }

  function end({ call, input, output }: OpenCall, status: ToolCall['status']): void {
    calls.delete(call.callId);
    ended.add(call.callId);
    reporter.tool({ ...call, status, output }, input);
  }

  return {
    hasWorked: () => worked,
    lastNotice: () => notice,
    take(update) {
      reporter.alive();
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
        say(update.content.text, update.messageId ?? undefined);
      } else if (update.sessionUpdate === 'tool_call') {
        // Some models give each of their calls the same id.
        ended.delete(update.toolCallId);
        follow(update);
      } else if (update.sessionUpdate === 'tool_call_update') {
        if (!ended.has(update.toolCallId)) follow(update);
      } else if (update.sessionUpdate === 'notice') {
        notice = [update.title, update.description].filter(Boolean).join(': ');
        reporter.said(`\n\n(${notice})\n\n`);
      } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
        reporter.used({ costUsd: update.cost.amount - costSoFar });
        costSoFar = update.cost.amount;
      }
    },
    endTurn() {
      // After a cancellation, an agent need not tell how its calls have ended.
      for (const open of calls.values()) end(open, 'failed');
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
