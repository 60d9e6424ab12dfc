import { DatabaseSync } from 'node:sqlite';
import { messageOf } from '../../../common/text/errors.ts';
import type { KeptNote } from '../../../common/protocol/memory.ts';

const FORMAT_VERSION = 1;

export interface StoredNote extends Omit<KeptNote, 'standing' | 'stale'> {
  /** What each of `files` held when the note was last known to be true. */
  contents: string[];
}

export interface NoteStore {
  db: DatabaseSync;
  all(): StoredNote[];
  /** All or nothing. What is replaced or removed is overwritten on the disk. */
  write(put: readonly StoredNote[], remove: readonly string[], erase: boolean): void;
}

/** Unlike the index, notes cannot be made again, so a file that cannot be read is left for the user to deal with. */
export function openNoteStore(file: string): NoteStore {
  const db = new DatabaseSync(file);
  try {
    const version = Number(db.prepare('PRAGMA user_version').get()?.user_version);
    if (version > FORMAT_VERSION) throw new Error(`a newer Gomi wrote them, in format ${version}, so update Gomi`);
    db.exec(`
      PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
      CREATE TABLE IF NOT EXISTS notes (id TEXT PRIMARY KEY, note TEXT NOT NULL)`);
    if (version < FORMAT_VERSION) db.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
  } catch (error) {
    db.close();
    throw new Error(
      `The notes in ${file} cannot be opened: ${messageOf(error)}. If the file is damaged, move it away.`,
    );
  }
  const insert = db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?)');
  const drop = db.prepare('DELETE FROM notes WHERE id = ?');
  return {
    db,
    all: () =>
      db
        .prepare('SELECT note FROM notes ORDER BY rowid')
        .all()
        .map(({ note }) => JSON.parse(String(note)) as StoredNote),
    write(put, remove, erase) {
      db.exec('BEGIN');
      try {
        for (const note of put) insert.run(note.id, JSON.stringify(note));
        for (const id of remove) drop.run(id);
        db.exec('COMMIT');
      } finally {
        if (db.isTransaction) db.exec('ROLLBACK');
      }
      if (erase) db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    },
  };
}
