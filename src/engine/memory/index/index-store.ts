// The FTS5 table. It keeps which rows hold a term, and neither the text nor positions. Scoring is done in rank.ts,
// because FTS5's own bm25() reads a row's size for every match and knows nothing of files.
import fs from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { nameFromBytes, nameToBytes } from '../../files/names.ts';
import { kindOf, type FileKind } from './file-kind.ts';
import { ROWS_PER_FILE } from './file-rows.ts';

/** Raise it whenever the same file would give other rows. An index of another version is built again. */
const FORMAT_VERSION = 3;

export interface IndexedFile {
  id: number;
  path: string;
  /** See `stampOf`. */
  stamp: string;
  rows: number;
  /** Where its rows start, if those of all files are numbered without gaps. */
  offset: number;
  kind: FileKind;
}

export interface IndexStore {
  db: DatabaseSync;
  byPath: ReadonlyMap<string, IndexedFile>;
  byId: readonly (IndexedFile | undefined)[];
  /** Beyond every file's `offset + rows`. */
  rowCount(): number;
  meanRows(): number;
  /** Changes are kept in one transaction until `commit`. */
  put(path: string, stamp: string, rows: readonly string[]): void;
  remove(path: string): void;
  commit(): void;
  /** Takes the terms of removed files off the disk. */
  purge(): void;
  /** The ids, in order, of the rows that hold a term, or with `prefix` any term that starts so. */
  rowsWith(term: string, prefix?: boolean): number[];
  close(): void;
}

export function deleteIndex(file: string): void {
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(file + suffix, { force: true });
}

/** SQLite's codes for a missing table, a corrupt file and a file that is no database. */
export const isDamage = (error: unknown): boolean =>
  error instanceof Error && 'errcode' in error && [1, 11, 26].includes(Number(error.errcode) & 0xff);

export function openIndexStore(file: string): IndexStore {
  const db = new DatabaseSync(file, { timeout: 10_000 });
  try {
    const version = Number(db.prepare('PRAGMA user_version').get()?.user_version);
    if (version === 0) create(db);
    if (version === 0 || version === FORMAT_VERSION) return storeIn(db);
  } catch (error) {
    db.close();
    throw error;
  }
  db.close();
  deleteIndex(file);
  return openIndexStore(file);
}

function create(db: DatabaseSync): void {
  db.exec(`
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB NOT NULL, stamp TEXT NOT NULL, rows INTEGER NOT NULL);
    CREATE VIRTUAL TABLE rows USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
    INSERT INTO rows (rows, rank) VALUES ('hashsize', 1500000), ('automerge', 16);
    PRAGMA user_version = ${FORMAT_VERSION};
    COMMIT`);
}

function storeIn(db: DatabaseSync): IndexStore {
  db.exec('PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -2000');
  const insertFile = db.prepare('INSERT INTO files VALUES (?, ?, ?, ?)');
  const deleteFile = db.prepare('DELETE FROM files WHERE id = ?');
  const insertRow = db.prepare('INSERT INTO rows (rowid, terms) VALUES (CAST(? AS INTEGER), ?)');
  const deleteRow = db.prepare('DELETE FROM rows WHERE rowid = CAST(? AS INTEGER)');
  // One string crosses into JavaScript several times faster than a row for each match.
  const match = db.prepare('SELECT json_group_array(rowid) AS ids FROM rows WHERE rows MATCH ?');

  const byPath = new Map<string, IndexedFile>();
  const byId: (IndexedFile | undefined)[] = [];
  let offset = 0;
  let removedRows = 0;
  const remember = (id: number, path: string, stamp: string, rows: number): void => {
    byId[id] = { id, path, stamp, rows, offset, kind: kindOf(path) };
    offset += rows;
    byPath.set(path, byId[id]);
  };
  for (const { id, path, stamp, rows } of db.prepare('SELECT * FROM files').iterate()) {
    remember(Number(id), nameFromBytes(Buffer.from(path as Uint8Array)), String(stamp), Number(rows));
  }

  const begin = (): void => (db.isTransaction ? undefined : db.exec('BEGIN'));
  const commit = (): void => (db.isTransaction ? db.exec('COMMIT') : undefined);
  const remove = (path: string): void => {
    const file = byPath.get(path);
    if (!file) return;
    begin();
    for (let row = 0; row < file.rows; row++) deleteRow.run(file.id * ROWS_PER_FILE + row);
    deleteFile.run(file.id);
    removedRows += file.rows;
    byPath.delete(path);
    byId[file.id] = undefined;
  };
  return {
    db,
    rowCount: () => offset,
    meanRows: () => (offset - removedRows) / byPath.size,
    byPath,
    byId,
    remove,
    commit,
    put(path, stamp, rows) {
      remove(path);
      begin();
      // Always a new id: FTS5 writes a segment whenever a row's id is lower than the one before.
      const id = byId.length;
      for (const [row, terms] of rows.entries()) insertRow.run(id * ROWS_PER_FILE + row, terms);
      insertFile.run(id, nameToBytes(path), stamp, rows.length);
      remember(id, path, stamp, rows.length);
    },
    purge() {
      commit();
      db.exec("INSERT INTO rows (rows) VALUES ('optimize'); PRAGMA wal_checkpoint(TRUNCATE)");
    },
    // A term has only letters, digits and marks, so it needs no escaping.
    rowsWith: (term, prefix) => JSON.parse(String(match.get(`"${term}"${prefix ? '*' : ''}`)?.ids)) as number[],
    close: () => db.close(),
  };
}
