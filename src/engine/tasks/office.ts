import type { Attachment, Editor } from '../../common/protocol/engine-api.ts';
import type { Desk } from '../desks/desk.ts';
import type { Desks } from '../desks/desks.ts';
import type { Premises } from '../desks/premises.ts';
import type { Memory } from '../memory/memory.ts';
import type { Mandate } from '../policy/mandates.ts';
import type { Seats } from './seats.ts';

/** The parts of one workspace's engine that runs are made with. */
export interface Office extends Premises {
  editor: Editor;
  memory: Memory;
  seats: Seats;
  desks: Desks;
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
