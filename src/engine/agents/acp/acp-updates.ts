import type * as acp from '@agentclientprotocol/sdk';
import type { Activity } from '../../../common/events.ts';
import { tail } from '../../../common/text.ts';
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

/** Agents title a call of one of the office's own tools with its raw name. */
const plainTitle = (title: string): string =>
  title.replace(/^mcp__gomi_+(\w+)$/, (_, tool: string) => OFFICE_TITLES.get(tool) ?? tool.replaceAll('_', ' '));

export interface Updates {
  take(update: acp.SessionUpdate): void;
  /** The reply of the turn that has just ended. */
  endTurn(): string;
  /** The agent has said or done anything at all. */
  hasWorked(): boolean;
}

/** Turns the agent's updates into reports, and keeps what it says after its last tool call as its reply. */
export function followUpdates(reporter: Reporter): Updates {
  const calls = new Map<string, { call: ToolCall; input?: unknown }>();
  let reply = '';
  let startsReply = true;
  let costSoFar = 0;
  let worked = false;
  return {
    hasWorked: () => worked,
    take(update) {
      reporter.alive();
      worked ||= update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'tool_call';
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
        reply = tail((startsReply ? '' : reply) + update.content.text, MAX_REPLY_CHARS);
        startsReply = false;
        reporter.said(update.content.text);
      } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
        const callId = update.toolCallId;
        let open = calls.get(callId);
        if (update.sessionUpdate === 'tool_call' && !open) {
          const activity = ACTIVITIES[update.kind ?? 'other'] ?? 'thinking';
          open = { call: { callId, title: plainTitle(update.title), activity, status: 'running' } };
          calls.set(callId, open);
          startsReply = true;
          reporter.tool(open.call);
        }
        if (!open) return;
        // Some agents open every call alike, and only then say what it is.
        open.call = { ...open.call, title: plainTitle(update.title ?? open.call.title) };
        open.input = update.rawInput ?? open.input;
        if (update.status === 'completed' || update.status === 'failed') {
          calls.delete(callId);
          const status = update.status === 'completed' ? 'done' : 'failed';
          reporter.tool({ ...open.call, status, output: textOf(update.content ?? []) }, open.input);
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
