// The messages between the office's pages (the Activity Bar pane and the editor tab) and their host.
import type { Attachment, EngineInfo, Method } from './engine-api.ts';
import type { GomiEvent } from '../run/events.ts';
import type { WorkspaceState } from '../run/state.ts';

/** All that a page may ask of the engine. Approving, trusting, keys and policy are commands, which the host runs. */
export const OFFICE_METHODS = [
  'workspace.files',
  'workspace.warm',
  'staff.hire',
  'staff.offboard',
  'staff.change',
  'run.pause',
  'run.resume',
  'run.cancel',
  'run.events',
  'plan.accept',
  'plan.decline',
  'task.message',
  'task.stop',
  'task.retry',
  'task.skip',
  'task.changes',
  'question.answer',
  'proposal.patch',
  'proposal.check',
  'notes.list',
  'notes.add',
  'notes.change',
  'notes.delete',
  'notes.clear',
  'notes.export',
  'notes.import',
  'setUp.status',
  'setUp.routes',
  'setUp.models',
  'setUp.connect',
] as const satisfies Method[];
export type OfficeMethod = (typeof OFFICE_METHODS)[number];

/** All the commands that a page may run. */
export const OFFICE_COMMANDS = [
  'gomi.review',
  'gomi.reviewChanges',
  'gomi.approve',
  'gomi.reject',
  'gomi.undo',
  'gomi.try',
  'gomi.resolveConflicts',
  'gomi.sendBack',
  'gomi.savePatch',
  'gomi.editCheck',
  'gomi.workspaceSettings',
  'gomi.pickFolder',
  'gomi.openOmp',
  'gomi.exportRun',
  'gomi.sendSelection',
  'gomi.sendProblem',
  'gomi.reconnect',
  'gomi.setKey',
  'gomi.removeKey',
  'gomi.editPolicy',
  'gomi.openSettings',
] as const;
export type OfficeCommand = (typeof OFFICE_COMMANDS)[number];

export const LAYOUTS = ['standard', 'expanded', 'full'] as const;
export type Layout = (typeof LAYOUTS)[number];
export type Surface = 'pane' | 'tab';

/** The parts of the office that one page, or the host, can bring into view on every page. */
export const PLACES = ['composer', 'needs', 'plan', 'proposal', 'notes', 'guide', 'set-up'] as const;
export type Place = (typeof PLACES)[number];

/** While both pages are on screen, these are in the pane and the rest are in the tab. */
export const PANE_PLACES: readonly Place[] = ['needs', 'notes', 'guide', 'set-up'];

export const MAX_HISTORY = 50;

/** What the pages share, and what comes back after a reload. */
export interface Memory {
  layout: Layout;
  /** The run on show. Null is a new conversation. */
  runId: string | null;
  draft: string;
  attachments: Attachment[];
  /** Sent requests, newest first. */
  history: string[];
  /** The ids of the sections that are folded. */
  folded: string[];
}

export const FIRST_MEMORY: Memory = {
  layout: 'standard',
  runId: null,
  draft: '',
  attachments: [],
  history: [],
  folded: [],
};

export type Connection =
  { status: 'no-folder' | 'connecting' } | { status: 'failed'; error: string } | { status: 'ready'; info: EngineInfo };

/** What the pages know of the window around them. */
export interface Surroundings {
  connection: Connection;
  folder?: { path: string; name: string };
  multiRoot: boolean;
  requirePreview: boolean;
}

export interface Request {
  request: string;
  attachments: Attachment[];
  follows?: string;
}

export type Ask =
  | { type: 'call'; method: OfficeMethod; params: unknown }
  | { type: 'command'; command: OfficeCommand; runId?: string; path?: string }
  | ({ type: 'start' } & Request)
  | { type: 'remember'; memory: Partial<Memory> }
  | { type: 'show'; place: Place }
  | { type: 'ready' };

/** `folder` is the one that the page was showing, so that a late click cannot reach another folder's run. */
export interface PageMessage {
  id: number;
  folder?: string;
  ask: Ask;
}

export type HostMessage =
  /** Everything at once: sent when a page starts or comes into view, and when the engine's connection changes. The
   * runs in `unchanged` are left out of `state`, since the page has them. */
  | { type: 'office'; surroundings: Surroundings; state: WorkspaceState; memory: Memory; unchanged?: string[] }
  | { type: 'events'; events: readonly GomiEvent[] }
  | { type: 'visible'; surfaces: Surface[] }
  | { type: 'memory'; memory: Partial<Memory> }
  | { type: 'show'; place: Place }
  | { type: 'reply'; id: number; result?: unknown; error?: string };
