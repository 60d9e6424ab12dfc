// The guard on one conversation between the bundled agent and its model, in the form of OpenAI's chat API. Secrets
// leave as placeholders, and come back into the tool calls that read and edit the copy.
import { numberCalls, type Call } from '../../models/chat-repairs.ts';
import type { Delta } from '../../models/chat-stream.ts';
import { mapStrings, newPlaceholder } from '../../privacy/redact.ts';
import { secrets } from '../secrets/secrets.ts';

/** What a provider must get back exactly, and images. */
const VERBATIM = /^(id|tool_call_id|role|type|name|url|data|\w*signature)$/i;

export interface ChatGuard {
  redact(messages: unknown): unknown;
  /** Passes on one answer's deltas. From its first tool call they wait for `end`: a placeholder may span several. */
  answer(send: (delta: Delta) => void): { write(delta: Delta): void; end(): void };
}

export function guardChat(): ChatGuard {
  /** Calls come back as history, and the model must find in them what it wrote. */
  const asWritten = new Map<string, string>();

  function redactArguments(json: string): string {
    const plain = changeJson(json, (text) => text);
    return changeJson(asWritten.get(plain) ?? json, secrets.redact);
  }

  function reveal({ name, written, parts }: Call): void {
    // An MCP server is no part of the copy, and may well be on another machine.
    const revealed = newPlaceholder(written) && !name?.startsWith('mcp_') && changeJson(written, secrets.reveal);
    if (revealed) asWritten.set(revealed, written);
    for (const [at, part] of parts.entries())
      part.function = { ...part.function, arguments: at === 0 ? revealed || written : '' };
  }

  return {
    redact: (messages) =>
      mapStrings(messages, (text, key) => {
        if (VERBATIM.test(key)) return text;
        return key === 'arguments' ? redactArguments(text) : secrets.redact(text);
      }),
    answer(send) {
      const held: Delta[] = [];
      const calls: Call[] = [];
      return {
        write(delta) {
          numberCalls(calls, delta);
          if (calls.length > 0) held.push(delta);
          else send(delta);
        },
        end() {
          calls.forEach(reveal);
          for (const delta of held) send(delta);
        },
      };
    },
  };
}

/** Changes the strings inside JSON, where a secret's quotes and backslashes are escaped. Models also write broken JSON. */
function changeJson(json: string, change: (text: string) => string): string {
  try {
    return JSON.stringify(mapStrings(JSON.parse(json), (text) => change(text)));
  } catch {
    return change(json);
  }
}
