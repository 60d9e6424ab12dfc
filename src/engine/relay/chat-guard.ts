// The guard on one conversation between the bundled agent and its model, in the form of OpenAI's chat API. Secrets
// leave as placeholders, and come back into the tool calls that read and edit the copy.
import { isJson } from '../../common/text/parse.ts';
import { mapStrings, newPlaceholder } from '../../privacy/redact.ts';
import { secrets } from '../secrets/secrets.ts';
import type { CallPart, Delta } from './chat-stream.ts';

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

  function reveal({ name, written, parts }: Call, index: number): void {
    // An MCP server is no part of the copy, and may well be on another machine.
    const revealed = newPlaceholder(written) && !name?.startsWith('mcp_') && changeJson(written, secrets.reveal);
    if (revealed) asWritten.set(revealed, written);
    for (const [at, part] of parts.entries())
      Object.assign(part, { index, function: { ...part.function, arguments: at === 0 ? revealed || written : '' } });
  }

  return {
    redact: (messages) =>
      mapStrings(messages, (text, key) => {
        if (VERBATIM.test(key)) return text;
        return key === 'arguments' ? redactArguments(text) : secrets.redact(text);
      }),
    answer(send) {
      const held: Delta[] = [];
      return {
        write(delta) {
          if (held.length > 0 || delta.tool_calls?.length) held.push(delta);
          else send(delta);
        },
        end() {
          callsOf(held.flatMap(({ tool_calls }) => tool_calls ?? [])).forEach(reveal);
          for (const delta of held) send(delta);
        },
      };
    },
  };
}

interface Call extends Pick<CallPart, 'index' | 'id'> {
  name?: string | null;
  written: string;
  parts: CallPart[];
}

/** Gemini gives its calls no number, or all the same one, and not always an id. OMP would run two such calls as one. */
function callsOf(parts: readonly CallPart[]): Call[] {
  const calls: Call[] = [];
  for (const part of parts) {
    const { index, id } = part;
    const [name, more] = [part.function?.name, part.function?.arguments ?? ''];
    const numbered = calls.filter((other) => (other.index ?? 0) === (index ?? 0));
    const call = numbered.findLast((other) => id && other.id === id) ?? numbered.at(-1);
    const isAnother = (last: Call): boolean =>
      Boolean(id && last.id && id !== last.id) || (more.startsWith('{') && isJson(last.written));
    if (!call || (name && isAnother(call))) calls.push({ index, id, name, written: more, parts: [part] });
    else {
      call.name ||= name;
      call.written += more;
      call.parts.push(part);
    }
  }
  return calls;
}

/** Changes the strings inside JSON, where a secret's quotes and backslashes are escaped. Models also write broken JSON. */
function changeJson(json: string, change: (text: string) => string): string {
  try {
    return JSON.stringify(mapStrings(JSON.parse(json), (text) => change(text)));
  } catch {
    return change(json);
  }
}
