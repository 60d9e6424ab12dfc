// The demo route: a real Agent Client Protocol process that follows a script instead of a model.
import { randomUUID } from 'node:crypto';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { messageOf } from '../common/text/errors.ts';
import { perform, type UseTool } from './perform.ts';

/** A script's steps take no time, so each is held long enough for a person to see it in the office. */
const STEP_MS = 500;

let toolsUrl = '';
let performed: Promise<string> | undefined;

async function addNote(note: object): Promise<void> {
  const response = await fetch(toolsUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'add_note', arguments: note },
    }),
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`the office refused a note: ${answer}`);
}

acp
  .agent({ name: 'gomi-demo' })
  .onRequest('initialize', () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentCapabilities: { mcpCapabilities: { http: true } },
  }))
  .onRequest('session/new', ({ params }) => {
    toolsUrl = params.mcpServers.find((server) => 'url' in server)?.url ?? '';
    return { sessionId: randomUUID() };
  })
  .onNotification('session/cancel', () => {})
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const update = (change: acp.SessionUpdate): Promise<void> =>
      client.notify('session/update', { sessionId, update: change });
    const callTool: UseTool = async (kind, title, work) => {
      const toolCallId = randomUUID();
      await update({ sessionUpdate: 'tool_call', toolCallId, kind, title, status: 'in_progress' });
      const [result] = await Promise.all([work(), sleep(STEP_MS)]);
      await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
      return result;
    };
    const request = prompt.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
    // A message from the user gets the same reply again: the script has nothing else to say.
    performed ??= perform(process.env.GOMI_TASK_ID ?? '', request, { callTool, addNote });
    const text = await performed.catch((error: unknown) => {
      throw new acp.RequestError(-32603, messageOf(error));
    });
    await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    return { stopReason: 'end_turn' };
  })
  .connect(
    acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
  );
