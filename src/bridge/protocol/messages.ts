// Every message of the bridge. docs/bridge.md says which are protocol version 1 and which Gomi adds.
import { z } from 'zod';
import { EDITOR_REQUESTS } from '../methods/editor-requests.ts';
import type { Request } from '../methods/request.ts';
import { count, diagnostic, editors, file, folders, none, selection, SEVERITIES, uri } from '../methods/shapes.ts';

export const AUTH_HEADER = 'x-omp-ide-authorization';
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

const limit = z.number().int().min(1).max(10_000).default(1000);
const maybeSelection = z.object({ selection: selection.nullable() });

export type Selection = z.infer<typeof selection>;
export type Diagnostic = z.infer<typeof diagnostic>;

/** The editor's requests, and those that the server answers itself. */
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
    waitsForUser: true,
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

export const requestOf = (method: Method): Request => REQUESTS[method];
