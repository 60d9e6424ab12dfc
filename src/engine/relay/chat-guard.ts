// The guard on one conversation between the bundled agent and its model, in the form of OpenAI's chat API. Secrets
// leave as placeholders, and come back into the tool calls that read and edit the copy.
import { z } from 'zod';
import { mapStrings, newPlaceholder } from '../../privacy/redact.ts';
import { secrets } from '../secrets/secrets.ts';

/** What a provider must get back exactly, and images. */
const VERBATIM = /^(id|tool_call_id|role|type|name|url|data|\w*signature)$/i;

const callSchema = z.looseObject({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string().nullish(), arguments: z.string().nullish() }).nullish(),
});
const chunkSchema = z.looseObject({
  choices: z
    .array(z.looseObject({ delta: z.looseObject({ tool_calls: z.array(callSchema).nullish() }).nullish() }))
    .nullish(),
});
type Chunk = z.infer<typeof chunkSchema>;
type Fragment = NonNullable<z.infer<typeof callSchema>['function']>;

export interface ChatGuard {
  redact(messages: unknown): unknown;
  /** Passes on one answer's chunks. From its first tool call they wait for `end`: a placeholder may span several. */
  answer(send: (chunk: string) => void): { write(chunk: string): void; end(): void };
}

export function guardChat(): ChatGuard {
  /** Calls come back as history, and the model must find in them what it wrote. */
  const asWritten = new Map<string, string>();

  function redactArguments(json: string): string {
    const plain = changeJson(json, (text) => text);
    return changeJson(asWritten.get(plain) ?? json, secrets.redact);
  }

  function reveal(fragments: Fragment[]): void {
    const written = fragments.map((fragment) => fragment.arguments ?? '').join('');
    // An MCP server is no part of the copy, and may well be on another machine.
    if (!newPlaceholder(written) || fragments.some(({ name }) => name?.startsWith('mcp_'))) return;
    const revealed = changeJson(written, secrets.reveal);
    asWritten.set(revealed, written);
    for (const [at, fragment] of fragments.entries()) fragment.arguments = at === 0 ? revealed : '';
  }

  return {
    redact: (messages) =>
      mapStrings(messages, (text, key) => {
        if (VERBATIM.test(key)) return text;
        return key === 'arguments' ? redactArguments(text) : secrets.redact(text);
      }),
    answer(send) {
      const held: Chunk[] = [];
      return {
        write(data) {
          const chunk = chunkSchema.parse(JSON.parse(data));
          if (held.length > 0 || callsIn(chunk).length > 0) held.push(chunk);
          else send(data);
        },
        end() {
          fragmentsByCall(held).forEach(reveal);
          for (const chunk of held) send(JSON.stringify(chunk));
        },
      };
    },
  };
}

const callsIn = ({ choices }: Chunk): z.infer<typeof callSchema>[] =>
  choices?.flatMap(({ delta }) => delta?.tool_calls ?? []) ?? [];

/** Some providers number their calls, and others only give each a new id. */
function fragmentsByCall(chunks: readonly Chunk[]): Fragment[][] {
  const calls: { index: number; id?: string | null; fragments: Fragment[] }[] = [];
  for (const { index, id, function: fragment } of chunks.flatMap(callsIn)) {
    const call = calls.findLast((other) => other.index === (index ?? 0));
    if (call && (!id || id === call.id)) call.fragments.push(fragment ?? {});
    else calls.push({ index: index ?? 0, id, fragments: [fragment ?? {}] });
  }
  return calls.map(({ fragments }) => fragments);
}

/** Changes the strings inside JSON, where a secret's quotes and backslashes are escaped. Models also write broken JSON. */
function changeJson(json: string, change: (text: string) => string): string {
  try {
    return JSON.stringify(mapStrings(JSON.parse(json), (text) => change(text)));
  } catch {
    return change(json);
  }
}
