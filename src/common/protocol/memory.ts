// The project memory as its clients see it: the engine's methods for it, and what they return.
import { z } from 'zod';
import { MAX_NOTE_CHARS, MAX_REQUEST_CHARS } from '../run/limits.ts';

export const NOTE_KINDS = ['finding', 'decision', 'correction'] as const;

const query = z.string().trim().min(1, 'it is empty').max(MAX_REQUEST_CHARS);
const noteText = z
  .string()
  .trim()
  .min(1, 'it is empty')
  .max(MAX_NOTE_CHARS, `a note has ${MAX_NOTE_CHARS} characters at most`);
const noteId = z.string().min(1).max(255);

export const draftSchema = z.object({
  text: noteText,
  kind: z.enum(NOTE_KINDS).default('finding'),
  importance: z.enum(['low', 'high']).default('low'),
  /** Relative to the workspace, or absolute. */
  files: z.array(z.string().min(1).max(1000)).max(50).default([]),
});
export type NoteDraft = z.infer<typeof draftSchema>;

/** The tools that agents get, in the office and in the OMP terminal. */
export const MEMORY_TOOLS = {
  search_memory: {
    description:
      "Find the project's files and the team's notes about something, by words or names. Use it before you explore.",
    input: z.object({ query }),
  },
  add_note: {
    description:
      'Record a finding or a decision that later tasks should not have to rediscover. "high" if other tasks depend on it now.',
    input: draftSchema,
  },
};

export const MEMORY_METHODS = {
  /** Brings the index up to date, then ranks. */
  'memory.search': z.object({ query, limit: z.int().min(1).max(1000).default(10) }),
  /** What `search_memory` answers: files and trustworthy notes, as text for a model. */
  'memory.recall': MEMORY_TOOLS.search_memory.input,
  /** `update` and `rebuild` return when the index is complete or has been cancelled. */
  'memory.index': z.object({ action: z.enum(['status', 'update', 'rebuild', 'cancel']) }),
  /** Best first with a query; without one, pinned and then newest first. */
  'notes.list': z.object({
    query: z.string().trim().max(MAX_NOTE_CHARS).default(''),
    limit: z.int().min(1).default(50),
  }),
  'notes.add': draftSchema.extend({ by: z.enum(['user', 'omp']).default('user') }),
  /** Giving a text, even the same one, vouches for the note as its files are now. */
  'notes.change': z.object({ id: noteId, text: noteText.optional(), pinned: z.boolean().optional() }),
  'notes.delete': z.object({ ids: z.array(noteId).min(1) }),
  'notes.clear': z.object({ pinnedToo: z.boolean().default(false) }),
  /** To and from the project's `.gomi-ide/memory`. */
  'notes.export': z.object({}),
  'notes.import': z.object({}),
};

export interface FileHit {
  path: string;
  /** The line that matches best, from 1. */
  line: number;
  score: number;
  /** That line's text. */
  excerpt: string;
}

export interface KeptNote extends NoteDraft {
  id: string;
  author: string;
  runId?: string;
  /** When it was written, or last confirmed. */
  at: number;
  pinned: boolean;
  /** `unconfirmed`: its run has not been applied. `rejected`: its run was rejected or undone, so no agent is told. */
  standing: 'confirmed' | 'unconfirmed' | 'rejected';
  /** Those of its files that have changed since. */
  stale: string[];
}

export interface IndexStatus {
  state: 'idle' | 'building' | 'cancelled';
  /** How many files can be found, and how many more are still to be read. */
  files: number;
  waiting: number;
}

/** `notices` say why an answer is less than it could be, such as an embeddings server that is down. */
export interface MemoryResults {
  'memory.search': { files: FileHit[]; notices: string[] };
  'memory.recall': string;
  'memory.index': IndexStatus;
  'notes.list': { notes: KeptNote[]; total: number; notices: string[] };
  /** `merged`: a note that said the same was there, and `id` is that one's. */
  'notes.add': { id: string; merged: boolean };
  'notes.clear': { deleted: number };
  /** `leftOut` are those that are stale, or not confirmed. */
  'notes.export': { folder: string; exported: number; leftOut: number };
  'notes.import': { imported: number; known: number };
}

/** What a window shows of the workspace now. Paths are absolute, and lines count from 1. */
export const liveWorkspaceSchema = z.object({
  folders: z.array(z.string()),
  /** The active one first. */
  openFiles: z.array(z.string()),
  selection: z.object({ file: z.string(), startLine: z.number(), endLine: z.number(), text: z.string() }).optional(),
  /** Errors and warnings. */
  diagnostics: z.array(z.object({ file: z.string(), line: z.number(), severity: z.string(), message: z.string() })),
  terminal: z.object({ commandLine: z.string(), exitCode: z.number().nullable(), output: z.string() }).optional(),
  changes: z.array(z.object({ file: z.string(), status: z.string() })),
});
export type LiveWorkspace = z.infer<typeof liveWorkspaceSchema>;
