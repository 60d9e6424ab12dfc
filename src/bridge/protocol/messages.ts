// Every message of the bridge. docs/bridge.md says which are protocol version 1 and which Gomi adds.
import { z } from 'zod';

export const AUTH_HEADER = 'x-omp-ide-authorization';
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;

const count = z.number().int().min(0);
const position = z.object({ line: count, character: count });
const range = z.object({ start: position, end: position });
const uri = z.string();
const none = z.object({});
const file = z.object({ uri: uri.regex(/^file:/i, 'it must be a file: URI') });
const limit = z.number().int().min(1).max(10_000).default(1000);

const selection = range.extend({ uri, text: z.string() });
const editors = z.object({ editors: z.array(z.object({ uri, isActive: z.boolean() })) });
const folders = z.object({ folders: z.array(uri) });
const maybeSelection = z.object({ selection: selection.nullable() });
const location = z.object({ uri, range });
const locations = z.object({ locations: z.array(location) });
// The JetBrains server leaves `source` out where it is null.
const diagnostic = location.extend({ severity: z.enum(SEVERITIES), message: z.string(), source: z.string().nullish() });

export type Selection = z.infer<typeof selection>;
export type Diagnostic = z.infer<typeof diagnostic>;
export type Location = z.infer<typeof location>;

interface Request {
  params: z.ZodType;
  result: z.ZodType;
  /** What the server advertises when it answers this request. */
  capability?: string;
}

/** The requests that the editor answers. A new one needs its entry here and the editor's function of that name. */
export const EDITOR_REQUESTS = {
  getWorkspaceFolders: { params: none, result: folders },
  getOpenEditors: { params: none, result: editors },
  openFile: {
    params: file.extend({ line: count.nullish(), character: count.nullish(), preview: z.boolean().nullish() }),
    result: z.object({ opened: z.boolean() }),
  },
  checkDocumentDirty: { params: file, result: z.object({ isDirty: z.boolean() }) },
  saveDocument: { params: file, result: z.object({ saved: z.boolean() }) },
  closeTab: { params: file, result: z.object({ closed: z.boolean() }) },
  getDefinitions: { capability: 'languageServer', params: file.extend(position.shape), result: locations },
  getReferences: { capability: 'languageServer', params: file.extend(position.shape), result: locations },
  getSymbols: {
    capability: 'languageServer',
    params: file.partial().extend({ query: z.string().max(500).default('') }),
    result: z.object({ symbols: z.array(location.extend({ name: z.string(), kind: z.string() })) }),
  },
  getLastCommand: {
    capability: 'terminal',
    params: none,
    result: z.object({
      command: z.object({ commandLine: z.string(), output: z.string(), exitCode: z.number().nullable() }).nullable(),
    }),
  },
  getChanges: {
    capability: 'sourceControl',
    params: file.partial(),
    result: z.object({ changes: z.array(z.object({ uri, status: z.string(), diff: z.string().optional() })) }),
  },
  startOfficeRun: {
    capability: 'office',
    params: file.extend({ request: z.string().trim().min(1), context: z.string().optional() }),
    result: z.object({ runId: z.string() }),
  },
} satisfies Record<string, Request>;

/** With those that the server answers itself. */
export const REQUESTS = {
  ...EDITOR_REQUESTS,
  initialize: {
    params: z.object({ clientName: z.string().max(200), clientVersion: z.string().max(200), pid: z.number().int() }),
    result: z.object({
      ideName: z.string(),
      ideVersion: z.string(),
      protocolVersion: z.literal(1),
      capabilities: z.record(z.string(), z.unknown()),
    }),
  },
  getCurrentSelection: { params: none, result: maybeSelection },
  getLatestSelection: { params: none, result: maybeSelection },
  getDiagnostics: {
    capability: 'diagnostics',
    params: file.partial().extend({ limit }),
    result: z.object({ diagnostics: z.array(diagnostic), counts: z.record(z.enum(SEVERITIES), count).optional() }),
  },
  openDiff: {
    capability: 'openDiff',
    params: file.extend({ newText: z.string(), tabName: z.string().max(500).nullish() }),
    result: z.object({
      status: z.enum(['accepted', 'rejected']),
      finalText: z.string().optional(),
      /** The server has put the accepted text into the file. */
      written: z.boolean().optional(),
      reason: z.string().optional(),
    }),
  },
  decideDiff: {
    capability: 'decideDiff',
    params: file.extend({ accept: z.boolean() }),
    result: z.object({ decided: z.boolean() }),
  },
} satisfies Record<string, Request>;

export const NOTIFICATIONS = {
  selection_changed: maybeSelection,
  editors_changed: editors,
  diagnostics_changed: z.object({ uris: z.array(uri) }),
  workspace_changed: folders,
  at_mentioned: maybeSelection.extend({ text: z.string() }),
  shutdown: none,
};

export type Method = keyof typeof REQUESTS;
export type Params<M extends Method> = z.input<(typeof REQUESTS)[M]['params']>;
export type Result<M extends Method> = z.output<(typeof REQUESTS)[M]['result']>;
export type Handlers<M extends Method> = {
  [Name in M]: (params: z.output<(typeof REQUESTS)[Name]['params']>) => Result<Name> | Promise<Result<Name>>;
};
export type Notification = {
  [Name in keyof typeof NOTIFICATIONS]: { method: Name; params: z.output<(typeof NOTIFICATIONS)[Name]> };
}[keyof typeof NOTIFICATIONS];

export function capabilityOf(method: Method): string | undefined {
  const request: Request = REQUESTS[method];
  return request.capability;
}
