import type { Attachment, Editor } from '../../common/engine-api.ts';
import type { Confinement } from '../../common/events.ts';
import type { Install } from '../../platform/install.ts';
import type { Changes } from '../changes/changes.ts';
import type { Desk } from '../desks/desk.ts';
import type { Desks } from '../desks/desks.ts';
import type { Memory } from '../memory/memory.ts';
import type { EventLog } from '../log/event-log.ts';
import type { Questions } from '../log/questions.ts';
import type { Seats } from './seats.ts';

/** The parts of one workspace's engine that runs are made with. */
export interface Office {
  install: Install;
  home: string;
  workspace: string;
  stateDir: string;
  confinement: Confinement;
  log: EventLog;
  changes: Changes;
  editor: Editor;
  memory: Memory;
  questions: Questions;
  seats: Seats;
  desks: Desks;
}

/** What the client that a run works for has brought and allowed. It holds keys, so it is never stored. */
export interface Mandate {
  env: Readonly<Record<string, string>>;
  /** Nobody can answer a question. */
  unattended?: boolean;
  trust?: boolean;
  acceptPlan?: boolean;
  allowHosts?: readonly string[];
}

/** A stretch of work on one run: from a request, a retry or a review comment until the run next waits for the user. */
export interface Shift {
  office: Office;
  runId: string;
  mandate: Mandate;
  /** Aborts when the run is cancelled, or must fail as a whole. */
  signal: AbortSignal;
  /** Ends the whole run with this error. Finished work is kept. */
  fail(error: Error): void;
  /** Stops the tasks that have begun, by id. */
  stoppers: Map<string, AbortController>;
  /** The desks of the tasks that are under way, by task id. */
  desks: Map<string, Desk>;
  /** Tool calls that repeated an earlier one of their task. */
  repeatedCalls: number;
  attachments(): Promise<Attachment[]>;
}
