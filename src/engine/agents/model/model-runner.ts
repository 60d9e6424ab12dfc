// For models too weak for tool calls: files go in with the prompt, and edits come out in one reply.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../common/text/errors.ts';
import { MANAGING_TURNS } from '../../../common/run/plan.ts';
import { paragraphs } from '../../../common/text/text.ts';
import type { ModelEndpoint } from '../../../models/model-endpoint.ts';
import { estimateTokens, ollamaContext } from '../../../models/ollama.ts';
import { type Agent, type AgentContext, UNSEEN_IMAGES } from '../../desks/agent.ts';
import type { Desk } from '../../desks/desk.ts';
import { streamChat } from '../../relay/model-request.ts';
import { applyEdits, EDITS_FORMAT, EDITS_INSTRUCTIONS, readEdits } from './model-edits.ts';
import { likeliest, namedIn, openModelFiles, type Shown } from './model-files.ts';

/** For a server that does not tell. It refuses what is too long. */
const ASSUMED_CONTEXT = 32_768;
const MAX_REPLY_CHARS = 1_000_000;

/** Where a chat template opens the thoughts, the reply has only their end. */
const THOUGHTS = /^\s*<think>[^]*?<\/think>|^[^]*?\n<\/think>(?=\n)/;

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** One request and its reply. `format` is a JSON schema that the reply should follow. */
export type Ask = (messages: readonly Message[], format?: object) => Promise<{ text: string; cutOff: boolean }>;

export function askOverHttp(endpoint: ModelEndpoint, context: AgentContext): Ask {
  return async (messages, schema) => {
    const done = new AbortController();
    const signal = AbortSignal.any([context.signal, done.signal]);
    const body = JSON.stringify({
      model: endpoint.model,
      messages,
      stream: true,
      stream_options: { include_usage: true },
      // OpenAI-compatible servers differ too much in which formats they take.
      response_format: schema && endpoint.api === 'ollama' ? { json_schema: { schema } } : undefined,
    });
    let text = '';
    try {
      const { reason } = await streamChat(endpoint, body, { ...context, signal }, ({ content }) => {
        text += content ?? '';
        if (text.length > MAX_REPLY_CHARS) throw new Error('it does not end within 1,000,000 characters');
      });
      return { text, cutOff: reason === 'length' };
    } finally {
      done.abort();
    }
  };
}

interface Model {
  ask: Ask;
  /** Missing for a command that finds its model by itself. */
  endpoint?: ModelEndpoint;
  contextTokens?: number;
}

async function contextOf({ endpoint, contextTokens }: Model, { signal, env }: AgentContext): Promise<number> {
  // The request itself meets a refusal again, and explains it.
  const shown = endpoint?.api === 'ollama' && (await ollamaContext(endpoint, signal, env));
  return shown && 'most' in shown ? shown.most : (endpoint?.contextTokens ?? contextTokens ?? ASSUMED_CONTEXT);
}

export async function modelAgent(model: Model, desk: Desk, context: AgentContext): Promise<Agent> {
  const { reporter } = context;
  const edits = !context.readOnly && !MANAGING_TURNS.has(context.taskId);
  const files = openModelFiles(desk.dir, context.workspace);
  const [size, paths] = await Promise.all([contextOf(model, context), context.listFiles()]);
  const rules = edits ? EDITS_INSTRUCTIONS : 'You cannot run commands or open other files.';
  const system: Message = { role: 'system', content: paragraphs(context.instructions, rules) };
  /** Without the files, which each request carries as they are then. */
  const history: Message[] = [];
  let touched: string[] = [];

  const report = (activity: 'reading' | 'typing', title: string): void => {
    const call = { callId: randomUUID(), activity, title };
    reporter.tool({ ...call, status: 'running' });
    reporter.tool({ ...call, status: 'done' }, call.callId);
  };

  async function request(text: string): Promise<{ reply: string; cutOff: boolean; shown: Shown }> {
    history.push({ role: 'user', content: text });
    const said = history.flatMap(({ role, content }) => (role === 'user' ? content : [])).join('\n');
    const named = [...touched, ...namedIn(said, paths)];
    const forReply = Math.min(size / 4, 8192);
    const room = size - forReply - estimateTokens(JSON.stringify([system, history]));
    const shown = await files.show({ named, related: likeliest(said, paths) }, room);
    if (shown.paths.size > 0) report('reading', `Read ${[...shown.paths].join(', ')}`);
    const unseen =
      shown.tooLarge.length > 0 && `There is no room to show you ${shown.tooLarge.slice(0, 10).join(', ')}.`;
    const messages = history.map((message, at) =>
      at === 0 ? { ...message, content: shown.text + paragraphs(unseen, message.content) } : message,
    );
    const { text: raw, cutOff } = await model.ask([system, ...messages], edits ? EDITS_FORMAT : undefined);
    const reply = raw.replace(THOUGHTS, '').trim();
    // Half a reply is of no use to the next request, and would take its room.
    history.push({ role: 'assistant', content: cutOff ? '(cut off)' : reply });
    return { reply, cutOff, shown };
  }

  const noRoomFor = (names: readonly string[]): string =>
    `${names.slice(0, 5).join(', ')} does not fit the model's context of ${size} tokens. Use a model with a larger one.`;

  async function makeEdits({ reply, cutOff, shown }: Awaited<ReturnType<typeof request>>): Promise<string> {
    if (cutOff) throw new Error("The reply was cut off at the model's limit. Make the edits shorter.");
    const { edits: wanted, result } = readEdits(reply);
    // "Nothing to change" is worthless from a model that has not seen the file.
    if (wanted.length === 0 && shown.tooLarge.length > 0) throw new Error(noRoomFor(shown.tooLarge));
    const before = new Map<string, string | null>();
    for (const { path } of wanted) before.set(path, await files.read(path));
    touched = [...before.keys(), ...touched];
    const blind = [...before].flatMap(([path, text]) => (text !== null && !shown.paths.has(path) ? path : []));
    if (blind.some((path) => shown.tooLarge.includes(path))) throw new Error(noRoomFor(blind));
    if (blind.length > 0) throw new Error(`You had not been shown ${blind.join(', ')}. It is above now.`);
    const after = applyEdits(wanted, before);
    await files.write(after);
    for (const [path, text] of after) report('typing', `${text === null ? 'Delete' : 'Edit'} ${path}`);
    reporter.said(result.summary);
    return result.summary.trim() && JSON.stringify(result);
  }

  return {
    async prompt(text, images = []) {
      const blind = images.length > 0 && UNSEEN_IMAGES;
      const first = await request(paragraphs(text, blind));
      if (!edits) {
        if (!first.reply) throw new Error('The model gave an empty reply. Retry the task, or use another model.');
        reporter.said(first.reply);
        return paragraphs(first.cutOff && '(This reply was cut off.)', first.reply);
      }
      return makeEdits(first).catch(async (error: unknown) => {
        reporter.said(`The edits could not be used, so the model is asked once more. ${messageOf(error)}\n\n`);
        const second = await request(`No edit was made. ${messageOf(error)}\nSend the whole JSON object again.`);
        return makeEdits(second).catch((again: unknown) => {
          throw new Error(
            `The model gave no usable edits in two tries. ${messageOf(again)}\nSplit the task, or use a stronger model.`,
          );
        });
      });
    },
  };
}
