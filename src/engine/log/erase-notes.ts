// The one exception to an append-only log: the text of a deleted note is overwritten wherever agents have put it.
import type { DatabaseSync } from 'node:sqlite';
import type { GomiEvent, Note } from '../../common/run/events.ts';
import type { WorkspaceState } from '../../common/run/state.ts';
import { mapStrings } from '../../privacy/redact.ts';

const ERASED = '(deleted note)';
/** A shorter line would also be found in words that have nothing to do with the note. */
const MIN_QUOTE_CHARS = 12;
const QUOTES_AT_ONCE = 500;
const QUOTING_EVENTS = /^(agent\.|task\.(finished|failed)|run\.(offered|answered|failed)|question\.asked)/;
const PROSE = /^(text|title|output|summary|report|error)$/;

/** With `quotes`, also from transcripts and reports, which takes a pass over the whole log. Returns the new state. */
export function eraseNotes(
  db: DatabaseSync,
  state: WorkspaceState,
  notes: readonly Pick<Note, 'id' | 'text'>[],
  quotes: boolean,
): WorkspaceState {
  const ids = new Set(notes.map(({ id }) => id));
  const runs = Object.values(state.runs).filter((run) => run.notes.some(({ id }) => ids.has(id)));
  if (!quotes && runs.length === 0) return state;
  const patterns = quotes ? patternsFor(notes) : [];
  const unquote = (text: string, key: string): string =>
    PROSE.test(key) ? patterns.reduce((rest, pattern) => rest.replace(pattern, ERASED), text) : text;
  const erase = (event: GomiEvent): GomiEvent => {
    if (event.type === 'note.added' && ids.has(event.note.id))
      return { ...event, note: { ...event.note, text: ERASED } };
    return QUOTING_EVENTS.test(event.type) ? mapStrings(event, unquote) : event;
  };

  const rows = quotes
    ? db.prepare('SELECT event FROM events').iterate()
    : db
        .prepare('SELECT event FROM events WHERE NOT transcript AND run IN (SELECT value FROM json_each(?))')
        .iterate(JSON.stringify(runs.map(({ id }) => id)));
  const changed = new Map<number, GomiEvent>();
  for (const row of rows) {
    const event = erase(JSON.parse(String(row.event)) as GomiEvent);
    if (JSON.stringify(event) !== row.event) changed.set(event.seq, event);
  }
  const update = db.prepare('UPDATE events SET event = ? WHERE seq = ?');
  for (const [seq, event] of changed) update.run(JSON.stringify(event), seq);
  db.exec('PRAGMA wal_checkpoint(TRUNCATE)');

  // Later prompts and reports are made from the state, and would write the text again.
  const touched = new Set([...changed.values()].map(({ runId }) => runId));
  const cleaned = Object.values(state.runs).map(
    (run) => [run.id, touched.has(run.id) ? mapStrings(run, unquote) : run] as const,
  );
  return { ...state, runs: Object.fromEntries(cleaned) };
}

/** Each note's lines, as they are and as a tool call's JSON spells them. */
function patternsFor(notes: readonly Pick<Note, 'text'>[]): RegExp[] {
  const lines = notes.flatMap(({ text }) => text.split('\n').map((line) => line.trim()));
  const quotes = [...new Set(lines.flatMap((line) => [line, JSON.stringify(line).slice(1, -1)]))]
    .filter(({ length }) => length >= MIN_QUOTE_CHARS)
    .sort((a, b) => b.length - a.length)
    .map(RegExp.escape);
  const batches = Map.groupBy(quotes, (_, at) => Math.floor(at / QUOTES_AT_ONCE));
  return [...batches.values()].map((batch) => new RegExp(batch.join('|'), 'g'));
}
