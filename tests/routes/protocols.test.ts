// ACP's updates and the office's MCP server, as the two specifications allow them to be used.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as fc from 'fast-check';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { followUpdates } from '../../src/engine/agents/acp/acp-updates.ts';
import { officeTools } from '../../src/engine/agents/office-tools.ts';

function follow(...sent: any[]) {
  const tools: any[] = [];
  const updates = followUpdates({ alive() {}, said() {}, tool: (call) => tools.push(call) } as any);
  for (const update of sent) updates.take(update);
  return { reply: updates.endTurn(), tools };
}
const text = (value: string) => ({ type: 'text', text: value });

test('an update of a call changes only the fields that it has', () => {
  const update = { sessionUpdate: 'tool_call_update', toolCallId: '1' };
  const { tools } = follow(
    { ...update, title: 'npm test' },
    { ...update, kind: 'execute', content: [{ type: 'content', content: text('2 passed') }] },
    { ...update, status: 'completed' },
    { ...update, status: 'completed' },
  );
  expect(tools).toMatchObject([
    { status: 'running' },
    { status: 'done', title: 'npm test', activity: 'running', output: '2 passed' },
  ]);
});

test.each(['mcp__gomi__add_note', 'gomi: add_note', 'gomi_add_note'])("%s is the office's tool", (title) =>
  expect(follow({ sessionUpdate: 'tool_call', toolCallId: '1', title }).tools[0].title).toBe('Add a note'),
);

test('two messages do not run into each other', () => {
  const chunk = (messageId: string, value: string) => ({
    sessionUpdate: 'agent_message_chunk',
    messageId,
    content: text(value),
  });
  expect(follow(chunk('a', 'One'), chunk('a', '.'), chunk('b', 'Two.')).reply).toBe('One.\n\nTwo.');
});

test('whatever an agent sends, each call that starts has ended by the end of the turn', async () => {
  const update = fc.record({
    sessionUpdate: fc.constantFrom('tool_call', 'tool_call_update'),
    toolCallId: fc.constantFrom('a', 'b'),
    status: fc.constantFrom(undefined, 'pending', 'in_progress', 'completed', 'failed'),
  });
  await fc.assert(
    fc.property(fc.array(update, { minLength: 1 }), (sent) => {
      const steps = follow(...sent).tools.filter(({ callId }) => callId === sent[0]!.toolCallId);
      expect(steps.map(({ status }) => status).join(' ')).toMatch(/^(running (done|failed) ?)+$/);
    }),
    { seed: 9 },
  );
});

test('a client that waits for the user hears of it, so that it does not give up', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const answer = Promise.withResolvers<string>();
  const askUser = () => (vi.advanceTimersByTime(30_000), answer.promise);
  const server = http.createServer(await officeTools({ askUser } as any)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close().finally(() => server.close()));
  const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  await client.connect(new StreamableHTTPClientTransport(url));
  const onprogress = () => answer.resolve('Blue');
  const result = await client.callTool({ name: 'ask_user', arguments: { question: 'Which?' } }, undefined, {
    onprogress,
  });
  expect(result.content).toEqual([text('Blue')]);
});
