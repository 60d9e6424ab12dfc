// The MCP servers that the user has allowed for workers. A project's own files can add none.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { McpServer } from '@agentclientprotocol/sdk';
import type { Response } from 'undici';
import { messageOf } from '../../common/text/errors.ts';
import { httpFetch } from '../../models/model-http.ts';
import { findOnPath } from '../../platform/programs.ts';
import type { UserSettings } from '../../settings/user-settings.ts';
import type { AgentContext } from '../desks/agent.ts';
import type { Desk } from '../desks/desk.ts';
import { closing, readBody } from '../relay/model-relay.ts';
import { passed } from './launch.ts';

const PROTOCOL_HEADER = /^(accept|content-type|last-event-id|mcp-.*)$/;

/** A command runs in the sandbox. A URL is reached through the engine, which adds its headers. */
export function offerMcpServers(servers: UserSettings['mcpServers'], desk: Desk, context: AgentContext): McpServer[] {
  return Object.entries(servers).map(([name, server]): McpServer => {
    const { url, command: [command = '', ...args] = [] } = server;
    if (!url) {
      const variables = Object.entries({ ...passed(server.passEnv, context.env), ...server.env });
      // ACP asks for an absolute path.
      const program = (!/[\\/]/.test(command) && findOnPath([command], context.env)) || command;
      return { name, command: program, args, env: variables.map(([key, value]) => ({ name: key, value })) };
    }
    const fill = (_: string, variable: string): string => {
      const value = context.env[variable];
      if (!value)
        throw new Error(`The MCP server "${name}" needs the variable ${variable}. Set it, or remove the server.`);
      return value;
    };
    const headers = Object.entries(server.headers ?? {}).map(([key, value]): Header => [
      key,
      value.replace(/\$\{(\w+)\}/g, fill),
    ]);
    const prefix = `/servers/${name}/`;
    desk.serve(prefix, (request, response) => void forward({ name, url, headers }, request, response, context));
    return { type: 'http', name, url: desk.sandbox.serviceUrl + prefix, headers: [] };
  });
}

type Header = [name: string, value: string];

async function forward(
  { name, url, headers }: { name: string; url: string; headers: Header[] },
  request: IncomingMessage,
  response: ServerResponse,
  context: AgentContext,
): Promise<void> {
  const ofProtocol = (all: Iterable<[string, unknown]>): Header[] =>
    [...all].flatMap(([key, value]) => (PROTOCOL_HEADER.test(key) ? [[key, String(value)]] : []));
  const signal = closing(response, context.signal);
  const { method } = request;
  // An agent would go on without the server's tools, and say nothing of it.
  const tell = (reason: string): void => {
    if (method !== 'POST' || signal.aborted) return;
    const title = `The MCP server "${name}" failed: ${reason}`;
    context.reporter.tool({ callId: `mcp-${name}`, activity: 'waiting', title, status: 'failed' });
  };
  try {
    const body = method === 'POST' ? await readBody(request) : undefined;
    const all = [...ofProtocol(Object.entries(request.headers)), ...headers];
    const send = (to: string): Promise<Response> =>
      httpFetch(to, { method, headers: all, body, signal, redirect: 'manual' }, context.env);
    let answer = await send(url);
    // Python's servers send `/mcp` on to `/mcp/`. The headers go to no other origin.
    const moved = [307, 308].includes(answer.status) && URL.parse(answer.headers.get('location') ?? '', url);
    if (moved && moved.origin === new URL(url).origin) answer = await send(moved.href);
    if (!answer.ok)
      tell(`HTTP ${answer.status}${answer.status === 405 ? '. Its url must be for Streamable HTTP, not SSE' : ''}`);
    response.writeHead(answer.status, ofProtocol(answer.headers).flat()).flushHeaders();
    await pipeline(Readable.from(answer.body ?? []), response);
  } catch (error) {
    // A refused header would be quoted, key and all, so only a network's own error is shown.
    tell(error instanceof Error && error.cause ? messageOf(error.cause) : 'check its url and headers');
    response.destroy();
  }
}
