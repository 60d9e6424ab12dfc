// A workspace's notes: what is kept, what merges, what expires, and how far each can be believed.
import { randomBytes } from 'node:crypto';
import { MAX_NOTE_CHARS } from '../../../common/run/limits.ts';
import type { KeptNote, NoteDraft } from '../../../common/protocol/memory.ts';
import { head } from '../../../common/text/text.ts';
import type { UserSettings } from '../../../settings/user-settings.ts';
import type { EventLog } from '../../log/event-log.ts';
import { secrets } from '../../secrets/secrets.ts';
import type { EmbeddingsServer } from '../embeddings.ts';
import { fuse } from '../fusion.ts';
import { openSimilarity } from '../similarity.ts';
import { contentReader, inWorkspace } from './note-files.ts';
import { openNoteSearch, type NoteSearch } from './note-search.ts';
import { openNoteStore, type StoredNote } from './note-store.ts';
import { saysTheSame, withoutCode } from './note-text.ts';

const DAY_MS = 86_400_000;
const MAX_EMBEDDED_MATCHES = 20;
const STANDINGS = ['rejected', 'unconfirmed', 'confirmed'] as const;

export type NoteRules = Pick<UserSettings['memory'], 'strict' | 'retention'>;
export type NewNote = NoteDraft & Pick<StoredNote, 'author' | 'runId'> & { id?: string };

interface Added {
  note: StoredNote;
  merged: boolean;
}

export interface Notebook {
  all(): StoredNote[];
  /** Throws, for the user to read, if there is no such note. */
  get(id: string): StoredNote;
  describe(note: StoredNote): KeptNote;
  standingOf(note: StoredNote): KeptNote['standing'];
  /** A note whose id is taken replaces that one. */
  add(note: NewNote, rules: NoteRules): Added;
  addAll(notes: readonly NewNote[], rules: NoteRules): Added[];
  change(id: string, change: { text?: string; pinned?: boolean }, rules: NoteRules): void;
  remove(notes: readonly StoredNote[]): void;
  expire(rules: NoteRules): void;
  /** A run's notes describe its own work, so applying that work does not make them stale. */
  applied(runId: string, files: ReadonlySet<string>): void;
  search(query: string, embeddings?: EmbeddingsServer): Promise<{ notes: StoredNote[]; notice?: string }>;
}

export function openNotebook(file: string, root: string, log: EventLog): Notebook {
  const store = openNoteStore(file);
  const similarity = openSimilarity<string>(store.db);
  const contentOf = contentReader(root);
  let notes = new Map(store.all().map((note) => [note.id, note]));
  let index: NoteSearch | undefined;

  function indexed(): NoteSearch {
    if (!index) {
      index = openNoteSearch();
      for (const note of notes.values()) index.add(note);
    }
    return index;
  }

  /** Makes changes in memory and then on the disk. If either fails, neither has happened. */
  function edit<T>(work: (set: (id: string, note?: StoredNote) => void) => T, byUser = false): T {
    const before = new Map<string, StoredNote | undefined>();
    try {
      const result = work((id, note) => {
        const old = notes.get(id);
        if (!before.has(id)) before.set(id, old);
        if (old) index?.remove(old);
        notes.delete(id);
        if (!note) return;
        notes.set(id, note);
        index?.add(note);
      });
      if (before.size > 0) save(before, byUser);
      return result;
    } catch (error) {
      notes = new Map(store.all().map((note) => [note.id, note]));
      index = undefined;
      throw error;
    }
  }

  function save(before: ReadonlyMap<string, StoredNote | undefined>, byUser: boolean): void {
    const gone = [...before].flatMap(([id, old]) => (old && old.text !== notes.get(id)?.text ? old : []));
    const removed = [...before.keys()].filter((id) => !notes.has(id));
    // The log first: a crash in between then leaves a note that can be deleted again, and not a text that nothing names.
    if (gone.length > 0) log.eraseNotes(gone, byUser);
    for (const { text } of gone) similarity.forget(text);
    store.write(
      [...before.keys()].flatMap((id) => notes.get(id) ?? []),
      removed,
      gone.length > 0,
    );
    log.appendToWorkspace({ type: 'notes.changed', erased: gone.map(({ id }) => id) });
  }

  function standingOf({ runId, kind, pinned }: StoredNote): KeptNote['standing'] {
    const status = log.state().runs[runId ?? '']?.status;
    if (!status || pinned || kind === 'correction' || status === 'applied' || status === 'answered') return 'confirmed';
    return status === 'rejected' || status === 'undone' ? 'rejected' : 'unconfirmed';
  }

  function cleaned(text: string, { strict }: NoteRules): string {
    const safe = secrets.redact(strict ? withoutCode(text) : text);
    // A longer one could be exported, and would then stop every import.
    return safe.length > MAX_NOTE_CHARS ? head(safe, MAX_NOTE_CHARS - 1) : safe;
  }

  const asOfNow = (files: string[]): Pick<StoredNote, 'at' | 'files' | 'contents'> => ({
    at: Date.now(),
    files,
    contents: files.map(contentOf),
  });

  function merge(old: StoredNote, fresh: StoredNote): StoredNote {
    const believed = (note: StoredNote): number => STANDINGS.indexOf(standingOf(note));
    const { author, runId, kind } = believed(old) === 2 || believed(old) > believed(fresh) ? old : fresh;
    const importance = old.importance === 'high' ? 'high' : fresh.importance;
    return {
      ...old,
      author,
      runId,
      kind,
      importance,
      ...asOfNow([...new Set([...old.files, ...fresh.files])].slice(-50)),
    };
  }

  function expired({ retention }: NoteRules): StoredNote[] {
    const oldest = Date.now() - retention.days * DAY_MS;
    const loose = [...notes.values()].filter(({ pinned }) => !pinned).sort((a, b) => a.at - b.at);
    return loose.filter(({ at }, place) => at < oldest || place < loose.length - retention.count);
  }

  function get(id: string): StoredNote {
    const note = notes.get(id);
    if (!note) throw new Error(`There is no note "${id}". \`gomi memory\` lists them.`);
    return note;
  }
  const remove = (gone: readonly StoredNote[], byUser = true): void =>
    edit((set) => gone.forEach(({ id }) => set(id)), byUser);

  const addAll: Notebook['addAll'] = (drafts, rules) =>
    edit((set) => {
      const added = drafts.map(({ id = randomBytes(4).toString('hex'), text: raw, files, ...rest }) => {
        const text = cleaned(raw, rules);
        const fresh = {
          ...rest,
          id,
          text,
          pinned: notes.get(id)?.pinned ?? false,
          ...asOfNow(inWorkspace(root, files)),
        };
        const isSame = saysTheSame(text);
        const old = notes.has(id)
          ? undefined
          : [...indexed().resembling(text)].map(get).find((other) => isSame(other.text));
        const note = old ? merge(old, fresh) : fresh;
        set(note.id, note);
        return { note, merged: old !== undefined };
      });
      for (const { id } of expired(rules)) set(id);
      return added;
    });

  return {
    get,
    remove,
    standingOf,
    all: () => [...notes.values()],
    expire: (rules) => remove(expired(rules), false),
    describe(note) {
      const { contents, ...shown } = note;
      const stale = note.files.filter((path, at) => contentOf(path) !== contents[at]);
      return { ...shown, standing: standingOf(note), stale };
    },
    addAll,
    add: (draft, rules) => addAll([draft], rules)[0] as Added,
    change(id, { text, pinned }, rules) {
      const note = get(id);
      const vouched = text !== undefined && { text: cleaned(text, rules), runId: undefined, ...asOfNow(note.files) };
      edit((set) => set(id, { ...note, ...vouched, pinned: pinned ?? note.pinned }), true);
    },
    applied: (runId, files) =>
      edit((set) => {
        for (const note of [...notes.values()].filter((other) => other.runId === runId)) {
          const contents = note.files.map((path, at) =>
            files.has(path) ? contentOf(path) : (note.contents[at] ?? ''),
          );
          set(note.id, { ...note, contents });
        }
      }),
    async search(query, embeddings) {
      const items = (): { key: string; texts(): string[] }[] =>
        [...notes.values()].map(({ id, text }) => ({
          key: `${id}/${text}`,
          texts: () => (notes.get(id)?.text === text ? [text] : []),
        }));
      const near = embeddings && (await similarity.nearest(embeddings, query, items(), MAX_EMBEDDED_MATCHES));
      const nearest = [...(near?.nearest.keys() ?? [])].map((key) => key.slice(0, key.indexOf('/')));
      const fused = fuse([...indexed().rankings(query), nearest]);
      return { notes: [...fused.keys()].flatMap((id) => notes.get(id) ?? []), notice: near?.notice };
    },
  };
}
