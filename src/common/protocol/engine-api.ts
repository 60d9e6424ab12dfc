// The JSON-RPC interface between the engine and its clients: the CLI, the IDE and, through the IDE, the office.
import { z } from 'zod';
import type { ApplyOutcome, Conflict, FileChange, Hunk, UnsavedBuffer } from '../run/changes.ts';
import type { Confinement, GomiEvent, RunEvent } from '../run/events.ts';
import { MAX_IMAGE_BYTES, MAX_PLAN_MIB, MAX_REQUEST_CHARS, tooMuchAttached } from '../run/limits.ts';
import { MEMORY_METHODS, type LiveWorkspace, type MemoryResults } from './memory.ts';
import { WORKER_ROLES } from '../run/roles.ts';
import type { Route } from '../routes/routes.ts';
import { memberSchema, planSchema, routeSchema, settingsSchema } from '../run/schemas.ts';
import { SET_UP_METHODS, type SetUpResults } from './set-up-api.ts';
import type { CheckBadge, Run, WorkspaceState } from '../run/state.ts';

const text = z.string().trim().min(1, 'it is empty').max(MAX_REQUEST_CHARS);
const tree = z.string().regex(/^[0-9a-f]{40}$/);
const path = z.string().min(1).max(32_767);
const none = z.object({});
const run = z.object({ runId: z.string() });
const task = run.extend({ taskId: z.string() });
/** `tree` is the proposal that the user is looking at. The call is refused if the run has moved on from it. */
const proposal = run.extend({ tree });

const attachmentSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('file'), path }),
  /** A selection, a problem, a failed command or the editor's context. `path` is the file that it came from. */
  z.object({
    kind: z.literal('text'),
    label: z.string().max(500),
    text: z.string().max(MAX_REQUEST_CHARS),
    path: path.optional(),
  }),
  z.object({
    kind: z.literal('image'),
    label: z.string().max(500),
    mimeType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    base64: z
      .base64()
      .max(Math.ceil(MAX_IMAGE_BYTES / 3) * 4, `an image has ${MAX_IMAGE_BYTES / 1024 ** 2} MiB at most`),
  }),
]);
export type Attachment = z.infer<typeof attachmentSchema>;

export const attachmentsSchema = z.array(attachmentSchema).superRefine((attachments, context) => {
  const refusal = tooMuchAttached(attachments);
  if (refusal) context.addIssue(refusal);
});

export const METHODS = {
  /** The first call. Runs that this client starts use `env`. An editor is asked for its unsaved buffers. */
  hello: z.object({
    env: z.record(z.string(), z.string()),
    editor: z.boolean(),
    /** Nobody can answer, so a question fails at once. */
    unattended: z.boolean(),
  }),
  /** Returns the state and then sends `events`. With `after`, the events since that one are sent instead of a state. */
  subscribe: z.object({ after: z.number().int().min(0).optional() }),
  /** Files or buffers have changed, so that checks may be stale. */
  'workspace.touched': none,
  /** The user has begun to type a request, so the snapshot and the CEO's agent can be made ready. */
  'workspace.warm': none,
  /** Paths for `@` mentions, best first. */
  'workspace.files': z.object({ query: z.string().max(500) }),
  'workspace.diagnose': none,
  /** What `hello` returned, as it is now. */
  'workspace.info': none,
  'settings.change': settingsSchema.partial(),

  'staff.hire': z.object({ role: z.enum(WORKER_ROLES), name: memberSchema.shape.name.optional() }),
  'staff.offboard': z.object({ memberId: z.string() }),
  /** A null route goes back to the default. */
  'staff.change': memberSchema
    .pick({ name: true, instructions: true, asleep: true })
    .partial()
    .extend({ memberId: z.string(), route: routeSchema.nullable().optional() }),

  'run.start': z.object({
    request: text,
    attachments: attachmentsSchema.default([]),
    /** The run before it in the conversation. If that run has an open proposal, it takes the request, and its id returns. */
    follows: z.string().optional(),
    origin: z.enum(['cli', 'ide', 'omp']),
    /** Trusts the workspace and the detected check, for this run only. */
    trust: z.boolean().default(false),
    acceptPlan: z.boolean().default(false),
    /** `host:port`s that this run's sandboxes may reach without asking. */
    allowHosts: z.array(z.string()).max(1000).default([]),
    /** The text of a plan file, to skip planning. */
    plan: z
      .string()
      .max(MAX_PLAN_MIB * 1024 ** 2)
      .optional(),
    options: z
      .object({
        route: routeSchema.optional(),
        check: settingsSchema.shape.check,
        concurrency: settingsSchema.shape.concurrency.optional(),
        maxTokens: z.number().int().positive().optional(),
      })
      .default({}),
  }),
  /** No new task starts until the run is resumed. Tasks that are under way finish. */
  'run.pause': run,
  'run.resume': run,
  'run.get': run,
  'run.list': none,
  'run.cancel': run,
  /** The run's whole log, transcripts included, a page at a time: call again after the last until none comes. */
  'run.events': run.extend({
    after: z.number().int().min(0).default(0),
    /** Only the newest so many, as one page. */
    last: z.number().int().min(1).optional(),
    /** Only the events of these tasks. */
    taskIds: z.array(z.string()).optional(),
  }),
  /** A Markdown record of who changed what and why. */
  'run.export': run,
  /** Accepts the proposed plan, or the user's edit of it. */
  'plan.accept': run.extend({ plan: planSchema.optional() }),
  /** Asks the CEO for another. */
  'plan.decline': run.extend({ feedback: z.string().max(MAX_REQUEST_CHARS) }),
  'task.message': task.extend({ text }),
  'task.stop': task,
  /** For a failed, stopped or skipped task, also once the run has ended, until it is decided. */
  'task.retry': task,
  /** Its dependents go ahead without it. */
  'task.skip': task,
  /** What the task has changed so far. */
  'task.changes': task,
  'question.answer': run.extend({ questionId: z.string(), answer: text }),

  /** A file's bytes in any tree of this workspace; null if it is not there. */
  'tree.read': z.object({ tree, path }),
  /** For a diff: a file's bytes if it is text, and otherwise a line that tells it from any other version. */
  'tree.text': z.object({ tree, path }),
  'tree.diff': z.object({ from: tree, to: tree }),
  /** A patch that `git apply` takes, of the whole proposal or one file. */
  'proposal.patch': run.extend({ path: path.optional() }),
  'proposal.hunks': proposal.extend({ path }),
  /** Records that the user has opened the preview. */
  'proposal.view': proposal,
  /** Makes a revision without one hunk, by its index in `proposal.hunks`, or without the whole file. */
  'proposal.drop': proposal.extend({ path, hunk: z.number().int().min(0).optional() }),
  /** Makes a revision in which the file is again as the agents left it. */
  'proposal.restore': proposal.extend({ path }),
  /** Makes a revision with the user's own text of a file. */
  'proposal.edit': proposal.extend({ path, base64: z.base64() }),
  /** Sends comments to the authors of the lines, who make the next revision. Lines count from 1 in the new text. */
  'proposal.comment': proposal.extend({
    comments: z
      .array(z.object({ path, line: z.number().int().min(1), text }))
      .min(1)
      .max(200),
  }),
  /** Checks the tree that applying would give now. `command` also becomes the workspace's check. */
  'proposal.check': proposal.extend({ command: settingsSchema.shape.check }),
  /** The approval. `force` skips a stale check and applies over new failures; it never overrides a conflict. */
  'proposal.apply': proposal.extend({ force: z.boolean().default(false), dryRun: z.boolean().default(false) }),
  /** Settles one conflict with the result of the merge editor. `current` is the tree from `proposal.conflict`. */
  'proposal.resolve': proposal.extend({ path, current: tree, base64: z.base64() }),
  /** The three trees whose versions of a conflicted file the merge editor shows. */
  'proposal.conflict': proposal.extend({ path }),
  /** Has the author redo the conflicting changes on the workspace as it is now. */
  'proposal.sendBack': proposal,
  'proposal.reject': run,
  'proposal.undo': run,
  /** A sandbox that holds the proposal, for as long as this client stays connected, and a shell to start in it. */
  'proposal.try': proposal,

  ...MEMORY_METHODS,
  ...SET_UP_METHODS,
} satisfies Record<string, z.ZodType>;

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.input<(typeof METHODS)[M]>;

export interface EngineInfo {
  workspace: string;
  pid: number;
  /** The route of members who have none, given this client's environment. */
  defaultRoute: Route;
  /** That route's model, or else its title. */
  routeLabel?: string;
  /** The policy puts the demo in the place of every route. */
  demoOnly?: boolean;
  /** On the sample project: the request that the demo knows how to carry out. */
  demoRequest?: string;
  confinement: Confinement;
}

export interface RunSummary extends Pick<Run, 'request' | 'status' | 'demo' | 'startedAt'> {
  runId: string;
  files: number;
  check: CheckBadge;
}

export interface Finding {
  name: string;
  ok: boolean;
  /** What was found, or how to get what is missing. */
  detail: string;
}

interface Returned extends SetUpResults, MemoryResults {
  hello: EngineInfo;
  'workspace.info': EngineInfo;
  subscribe: WorkspaceState | null;
  'workspace.files': string[];
  'workspace.diagnose': Finding[];
  'staff.hire': { memberId: string };
  /** `after` is the last event before this request's first. */
  'run.start': { runId: string; after: number };
  'run.events': RunEvent[];
  'run.export': string;
  /** `seq` is the last event that `run` includes. */
  'run.get': { run: Run; seq: number };
  'run.list': RunSummary[];
  'task.changes': FileChange[];
  'tree.read': { base64: string } | null;
  'tree.text': { base64: string } | { summary: string };
  'tree.diff': FileChange[];
  'proposal.patch': { base64: string };
  'proposal.hunks': Hunk[];
  'proposal.apply': ApplyOutcome;
  'proposal.conflict': { base: string; current: string; proposed: string };
  'proposal.undo': { status: 'undone'; files: FileChange[] } | { status: 'conflict'; conflicts: Conflict[] };
  'proposal.try': { file: string; args: string[]; cwd: string; env: Record<string, string> };
}
export type Result<M extends Method> = M extends keyof Returned ? Returned[M] : null;

/** Calls the engine. A refusal is an Error whose message is written for the user. */
export type EngineCall = <M extends Method>(method: M, params: Params<M>) => Promise<Result<M>>;

/** The engine's notification to subscribers. */
export interface EventsNotification {
  events: GomiEvent[];
}

/** What the engine asks of a client that is an editor. */
export interface Editor {
  /** The unsaved documents of files in the workspace. */
  buffers(): Promise<UnsavedBuffer[]>;
  /**
   * Gives each buffer its new bytes as one edit that Ctrl+Z takes back, and leaves it unsaved. All or nothing: false,
   * with nothing changed, if any buffer is no longer at the given version.
   */
  editBuffers(edits: UnsavedBuffer[]): Promise<boolean>;
  /** Asked before every search, so it must answer from what the window already knows. */
  liveWorkspace?(): Promise<LiveWorkspace | undefined>;
}
