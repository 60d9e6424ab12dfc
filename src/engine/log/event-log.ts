import { DatabaseSync } from 'node:sqlite';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { METHODS } from '../../common/protocol/engine-api.ts';
import type { GomiEvent, Note, RunEvent, RunEventBody, WorkspaceEventBody } from '../../common/run/events.ts';
import { reduce, reduceRun } from '../../common/run/reducer.ts';
import type { WorkspaceSettings } from '../../common/run/settings.ts';
import { EMPTY_STATE, type Run, type WorkspaceState } from '../../common/run/state.ts';
import { redactData } from '../secrets/secrets.ts';
import { eraseNotes } from './erase-notes.ts';
import { pruneLog } from './prune-log.ts';

const FORMAT_VERSION = 1;
const PAGE_SIZE = 10_000;
/** A page is one message, and one event can hold megabytes. */
const PAGE_CHARS = 8_000_000;

/** The bulk of a log. No state that outlives an engine depends on these, so a start does not read them. */
const TRANSCRIPT_TYPES: ReadonlySet<GomiEvent['type']> = new Set(['agent.said', 'agent.tool']);
/** These must survive a power cut, because the workspace's files have changed with them. */
const SYNCED_TYPES: ReadonlySet<GomiEvent['type']> = new Set(['proposal.applied', 'proposal.undone']);

export interface EventLog {
  state(): WorkspaceState;
  /** Throws, for the user to read, if there is no such run. */
  run(runId: string): Run;
  /** Stores the event without its secrets, then changes the state and tells the listeners. If storing throws, nothing has happened. */
  append(runId: string, body: RunEventBody): void;
  appendToWorkspace(body: WorkspaceEventBody): void;
  /** Logs nothing if the settings are so already. */
  changeSettings(change: Partial<WorkspaceSettings>): void;
  /** Overwrites the texts of notes on the disk. With `quotes`, also where agents have repeated them. */
  eraseNotes(notes: readonly Pick<Note, 'id' | 'text'>[], quotes: boolean): void;
  /** Removes the agents' and the checks' output from those of the runs in which nothing has happened since `before`. */
  prune(runIds: readonly string[], before: number): Promise<void>;
  /** The next page of the whole log, or of one run's. */
  eventsAfter(seq: number): GomiEvent[];
  runEvents(query: z.output<(typeof METHODS)['run.events']>): RunEvent[];
  listen(listener: (event: GomiEvent) => void): Disposable;
  /** Resolves at the next event. */
  next(): Promise<void>;
  close(): void;
}

/** Opens a workspace's log and holds its lock until `close`. Returns undefined if another engine holds it. */
export function openEventLog(file: string): EventLog | undefined {
  const db = openLocked(file);
  if (!db) return undefined;
  const insert = db.prepare('INSERT INTO events (seq, run, transcript, event) VALUES (?, ?, ?, ?)');
  const read = <T>(where: string, values: (string | number)[], maxChars = PAGE_CHARS): T[] => {
    const events: T[] = [];
    const query = db.prepare(`SELECT event FROM events WHERE ${where}`);
    let chars = 0;
    for (const row of query.iterate(...values)) {
      const text = String(row.event);
      events.push(JSON.parse(text) as T);
      if ((chars += text.length) > maxChars) break;
    }
    return events;
  };

  const lastSeq = Number(db.prepare('SELECT coalesce(max(seq), 0) AS seq FROM events').get()?.seq);
  let state = { ...restore(read<GomiEvent>('NOT transcript ORDER BY seq', [], Infinity)), seq: lastSeq };
  const listeners = new Set<(event: GomiEvent) => void>();
  let next = Promise.withResolvers<void>();

  const store = (event: GomiEvent): void => {
    const synced = SYNCED_TYPES.has(event.type);
    if (synced) db.exec('PRAGMA synchronous = FULL');
    try {
      insert.run(event.seq, event.runId ?? null, Number(TRANSCRIPT_TYPES.has(event.type)), JSON.stringify(event));
    } finally {
      if (synced) db.exec('PRAGMA synchronous = NORMAL');
    }
    state = reduce(state, event);
    next.resolve();
    next = Promise.withResolvers();
    for (const listener of listeners) listener(event);
  };

  const appendToWorkspace = (body: WorkspaceEventBody): void => store({ ...body, seq: state.seq + 1, at: Date.now() });

  return {
    state: () => state,
    run(runId) {
      const run = Object.hasOwn(state.runs, runId) ? state.runs[runId] : undefined;
      if (!run) throw new Error(`This workspace has no run "${runId}". \`gomi runs\` lists them.`);
      return run;
    },
    append: (runId, body) => store({ ...redactData(body), runId, seq: state.seq + 1, at: Date.now() }),
    appendToWorkspace,
    changeSettings(change) {
      const settings = { ...state.settings, ...change };
      if (!isDeepStrictEqual(settings, state.settings)) appendToWorkspace({ type: 'settings.changed', settings });
    },
    eraseNotes: (notes, quotes) => void (state = eraseNotes(db, state, notes, quotes)),
    prune: (runIds, before) => pruneLog(db, runIds, before),
    eventsAfter: (seq) => read(`seq > ? ORDER BY seq LIMIT ${PAGE_SIZE}`, [seq]),
    runEvents({ runId, after, last, taskIds }) {
      const ofTasks = taskIds ? "AND event ->> 'taskId' IN (SELECT value FROM json_each(?))" : '';
      const values = [
        runId,
        after,
        ...(taskIds ? [JSON.stringify(taskIds)] : []),
        Math.min(last ?? PAGE_SIZE, PAGE_SIZE),
      ];
      const events = read<RunEvent>(
        `run = ? AND seq > ? ${ofTasks} ORDER BY seq ${last ? 'DESC' : ''} LIMIT ?`,
        values,
      );
      return last ? events.reverse() : events;
    },
    listen(listener) {
      listeners.add(listener);
      return { [Symbol.dispose]: () => void listeners.delete(listener) };
    },
    next: () => next.promise,
    close: () => db.close(),
  };
}

/** The same as folding `reduce`, without copying the table of runs at each event. */
function restore(events: readonly GomiEvent[]): WorkspaceState {
  let state = EMPTY_STATE;
  const runs: Record<string, Run> = {};
  for (const event of events) {
    if (event.runId === undefined) {
      state = reduce({ ...state, runs }, event);
      if (state.runs !== runs) Object.assign(runs, state.runs);
    } else {
      const run = reduceRun(runs[event.runId], event);
      if (run) runs[run.id] = run;
    }
  }
  return { ...state, runs };
}

const SQLITE_BUSY = 5;

function openLocked(file: string): DatabaseSync | undefined {
  const db = new DatabaseSync(file);
  try {
    // In this mode SQLite keeps the lock of the first write until the process ends, however it ends.
    db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE');
  } catch (error) {
    db.close();
    if (error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
  const version = Number(db.prepare('PRAGMA user_version').get()?.user_version);
  if (version > FORMAT_VERSION) {
    db.close();
    throw new Error(`${file} was written by a newer Gomi (format ${version}). Update Gomi to open it.`);
  }
  db.exec(`
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, run TEXT, transcript INTEGER NOT NULL, event TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS by_run ON events (run, seq);
    CREATE INDEX IF NOT EXISTS of_state ON events (seq) WHERE NOT transcript`);
  // Setting it is a write even if it is the same, and an engine must start on a full disk.
  if (version < FORMAT_VERSION) db.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
  db.exec('COMMIT');
  return db;
}
