// The tools that the model gets.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { MEMORY_TOOLS } from '../../common/protocol/memory.ts';
import { parseAs } from '../../common/text/parse.ts';
import { FROM_ZERO } from '../methods/shapes.ts';
import type { IdeClient } from '../protocol/client.ts';
import { gravestDiagnostics } from '../protocol/diagnostics.ts';
import { fileOf, guarded } from '../protocol/guard.ts';
import { requestOf, REQUESTS, type Method } from '../protocol/messages.ts';
import { reviewAndWrite } from './edit-review.ts';
import type { Host } from './launch-options.ts';
import type { Context, Omp } from './omp-api.ts';
import { readMessage, SEARCH_TOOL, searchConversation } from './search-conversation.ts';
import type { Terminal } from './terminal.ts';

const MAX_ITEMS = 200;

const file = z.string().min(1).describe('The file, absolute or relative to the project');
const index = z.number().int().min(0);

const refusalSchema = z.object({ error: z.object({ message: z.string() }) });

interface Tool<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  /** The tool is offered only while the IDE answers this request. */
  needs?: Method;
  /** The user is asked before each call. */
  asks?: boolean;
  run(input: z.infer<z.ZodObject<Shape>>, context: Context, signal: AbortSignal): Promise<string | object> | string;
}

/** Returns the names of the tools that need no question. */
export function addTools(omp: Omp, terminal: Terminal): string[] {
  const needs = new Map<string, Method>();
  const unasked: string[] = [];
  const pathOf = (name: string): string => path.resolve(terminal.folder(), name);
  const uriOf = (name: string): string => pathToFileURL(pathOf(name)).href;
  const optionalUri = (name?: string): { uri?: string } => (name ? { uri: uriOf(name) } : {});

  function add<Shape extends z.ZodRawShape>(name: string, tool: Tool<Shape>): void {
    const schema = z.object(tool.input);
    const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
    if (tool.needs) needs.set(name, tool.needs);
    if (!tool.asks) unasked.push(name);
    omp.registerTool({
      name,
      label: name,
      description: tool.description,
      parameters,
      // Any other mode hides the tool behind a device that the model has to discover.
      loadMode: 'essential',
      // The plugin asks for itself, so OMP need not ask again.
      approval: 'read',
      async execute(_id, input, signal = new AbortController().signal, _update, context) {
        const result = await tool.run(parseAs(schema, input, name), context, signal);
        const text = typeof result === 'string' ? result : forModel(guarded(result, terminal.redactor.redact));
        return { content: [{ type: 'text', text }], details: {} };
      },
    });
  }

  function ide(): IdeClient {
    const client = connectedIde(terminal);
    if (terminal.link.isHung()) throw new Error(`${client.ide.ideName} is not answering. Go on without it for now.`);
    return client;
  }

  add('ide_get_editor_context', {
    description: `The IDE's folders, open files and current selection. ${FROM_ZERO}`,
    input: {},
    async run() {
      const [{ folders }, { editors }, { selection }] = await Promise.all([
        ide().call('getWorkspaceFolders', {}),
        ide().call('getOpenEditors', {}),
        ide().call('getCurrentSelection', {}),
      ]);
      return { folders, editors, selection };
    },
  });
  add('ide_open_file', {
    description: `Shows the user a file in the IDE, optionally at a position. ${FROM_ZERO}`,
    input: { path: file, line: index.optional(), character: index.optional() },
    run: ({ path: name, ...at }) => ide().call('openFile', { uri: uriOf(name), ...at }),
  });
  add('ide_get_diagnostics', {
    description: `The IDE's errors and warnings, gravest first, for one file or all open ones. ${FROM_ZERO}`,
    input: { path: file.optional() },
    async run({ path: name }) {
      const { diagnostics, counts } = await ide().call('getDiagnostics', { ...optionalUri(name), limit: MAX_ITEMS });
      return { ...gravestDiagnostics(diagnostics, MAX_ITEMS), ...(counts && { counts }) };
    },
  });
  add('ide_save_document', {
    description: "Saves the user's unsaved changes to a file that is open in the IDE.",
    input: { path: file },
    asks: true,
    run: ({ path: name }) => ide().call('saveDocument', { uri: uriOf(name) }),
  });
  add('ide_open_diff', {
    description:
      "Shows a file's whole new text as a diff in the IDE, waits for the user, and writes it if they accept.",
    input: { path: file, newText: z.string(), tabName: z.string().max(200).optional() },
    needs: 'openDiff',
    async run({ path: name, newText, tabName }, _context, signal) {
      const edit = { file: pathOf(name), content: newText, title: tabName, show: true, signal };
      return (await reviewAndWrite(terminal, edit)) ?? `${name} now has this text. Do not write it again.`;
    },
  });
  for (const method of Object.keys(REQUESTS) as Method[]) {
    const { tool, params } = requestOf(method);
    if (!tool) continue;
    // The model names a file by its path, where the protocol has a URI.
    const { uri, ...rest } = params.shape;
    add<z.ZodRawShape>(tool.name, {
      ...tool,
      input: { ...(uri && { path: uri instanceof z.ZodOptional ? file.optional() : file }), ...rest },
      needs: method,
      run: ({ path: name, ...given }) => ide().call(method, { ...optionalUri(name as string | undefined), ...given }),
    });
  }
  add(SEARCH_TOOL, {
    description:
      'Searches all earlier turns of this conversation, also those that were compacted into a summary, and returns their original text. To read more of a match, give its message number and a first character instead of a query.',
    input: { query: z.string().max(500).optional(), message: index.optional(), from: index.optional() },
    run({ query = '', message, from = 0 }, { sessionManager }) {
      const entries = sessionManager.getBranch();
      return message === undefined ? searchConversation(entries, query) : readMessage(entries, message, from);
    },
  });

  const { host, hasMemory } = terminal.launch;
  if (host && hasMemory) {
    for (const [name, { description, input }] of Object.entries(MEMORY_TOOLS)) {
      add<z.ZodRawShape>(name, {
        description,
        input: input.shape,
        // A note goes into the prompts of later runs.
        asks: input === MEMORY_TOOLS.add_note.input,
        run: (given, _context, signal) => callHost(host, name, given, signal),
      });
    }
  }

  /** Only what the plugin has hidden comes back, so that a tool which the user has switched off stays off. */
  let hidden: string[] = [];
  omp.on('before_agent_start', async () => {
    const active = omp.getActiveTools();
    const isMissing = (name: string): boolean => {
      const method = needs.get(name);
      return method !== undefined && !terminal.link.client()?.offers(method);
    };
    const all = [...new Set([...active, ...hidden])];
    hidden = all.filter(isMissing);
    const wanted = all.filter((name) => !isMissing(name));
    if (wanted.join() !== active.join()) await omp.setActiveTools(wanted);
    return undefined;
  });
  return unasked;
}

export function connectedIde({ link }: Terminal): IdeClient {
  const client = link.client();
  if (!client) throw new Error('No IDE is connected. Open this folder in Gomi IDE, or see /ide.');
  return client;
}

async function callHost({ url, token }: Host, name: string, input: object, signal: AbortSignal): Promise<string> {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${url}/${name}`, { method: 'POST', headers, body: JSON.stringify(input), signal });
  if (response.ok) return response.text();
  throw new Error(refusalSchema.parse(await response.json()).error.message);
}

/** With paths for URIs, and long lists cut. */
function forModel(result: object): string {
  return JSON.stringify(result, (_, value: unknown) => {
    if (typeof value === 'string') return (/^file:\S*$/.test(value) && fileOf(value)) || value;
    if (!Array.isArray(value) || value.length <= MAX_ITEMS) return value;
    return [...(value as unknown[]).slice(0, MAX_ITEMS), `and ${value.length - MAX_ITEMS} more`];
  }).replaceAll('"uri":', '"path":');
}
