import type { RequestListener } from 'node:http';
import { z } from 'zod';
import { MEMORY_TOOLS, type NoteDraft } from '../../common/protocol/memory.ts';

const PROGRESS_MS = 15_000;

export interface OfficeActions {
  askUser(question: string, options: string[]): Promise<string>;
  addNote(note: NoteDraft): string;
  searchMemory(query: string): Promise<string>;
}

const reply = (text: string): { content: { type: 'text'; text: string }[] } => ({ content: [{ type: 'text', text }] });

/** The MCP server through which one task's agent talks to the user and the team. */
export async function officeTools(actions: OfficeActions): Promise<RequestListener> {
  // On first use, so that an engine with no run starts sooner and stays smaller.
  const [{ McpServer }, { StreamableHTTPServerTransport }] = await Promise.all([
    import('@modelcontextprotocol/sdk/server/mcp.js'),
    import('@modelcontextprotocol/sdk/server/streamableHttp.js'),
  ]);
  return (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    // Stateless: a server and a transport for each request.
    const server = new McpServer({ name: 'gomi', version: '1' });
    server.registerTool(
      'ask_user',
      {
        description: 'Ask the user, only when the request is ambiguous and the project does not settle it.',
        inputSchema: {
          question: z.string().min(1).max(2000),
          options: z.array(z.string().min(1).max(200)).max(6).optional(),
        },
      },
      async ({ question, options = [] }, { _meta, sendNotification }) => {
        const progressToken = _meta?.progressToken;
        let progress = 0;
        // MCP's clients give up on a call after a minute, unless they hear of it meanwhile.
        const waiting = setInterval(() => {
          if (progressToken === undefined) return;
          const params = { progressToken, progress: ++progress, message: 'Waiting for the user' };
          sendNotification({ method: 'notifications/progress', params }).catch(() => {});
        }, PROGRESS_MS);
        return reply(await actions.askUser(question, options).finally(() => clearInterval(waiting)));
      },
    );
    const { add_note: note, search_memory: search } = MEMORY_TOOLS;
    server.registerTool('add_note', { description: note.description, inputSchema: note.input.shape }, (draft) =>
      reply(actions.addNote(draft)),
    );
    server.registerTool(
      'search_memory',
      { description: search.description, inputSchema: search.input.shape },
      async ({ query }) => reply(await actions.searchMemory(query)),
    );
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.once('close', () => void server.close());
    server
      .connect(transport)
      .then(() => transport.handleRequest(request, response))
      .catch(() => response.destroy());
  };
}
