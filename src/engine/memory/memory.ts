// The engine's one way to the project memory. See docs/memory.md.
import path from 'node:path';
import type { Editor } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import type { FileHit, KeptNote, LiveWorkspace } from '../../common/protocol/memory.ts';
import type { Install } from '../../platform/install.ts';
import { readUserSettings } from '../../settings/user-settings.ts';
import { readExclusions } from '../../privacy/exclusions.ts';
import { PLACEHOLDER } from '../../privacy/redact.ts';
import { homeInWorkspace, type Place } from '../changes/workspace.ts';
import type { EventLog } from '../log/event-log.ts';
import { secrets } from '../secrets/secrets.ts';
import { chooseServer, type EmbeddingsServer } from './embeddings.ts';
import { fuse } from './fusion.ts';
import type { Found } from './index/code-index.ts';
import { indexThread, type IndexThread } from './index/index-thread.ts';
import { boostsOf, shareable } from './live-workspace.ts';
import type { StoredNote } from './notes/note-store.ts';
import { withoutCode } from './notes/note-text.ts';
import { openNotebook, type Notebook, type NoteRules } from './notes/notebook.ts';
import { withoutEmbeddings } from './similarity.ts';

const RECALLED_FILES = 10;
const RECALLED_NOTES = 10;
const MAX_STANDING_NOTES = 20;
/** Of a very long request, this much is searched for. */
const MAX_QUERY_CHARS = 8000;

type Env = Readonly<Record<string, string>>;

export interface Recalled {
  files: FileHit[];
  notes: KeptNote[];
  notices: string[];
  live?: LiveWorkspace;
}

/** Each call takes the environment of the client that it is made for, which settings and embeddings depend on. */
export interface Memory {
  index: IndexThread;
  /** Starts the first index, so that no query has to wait for it. */
  warm(): void;
  /** The files that match best, as the workspace has them now. */
  search(query: string, env: Env, limit: number): Promise<Found>;
  /** Files, and the notes that an agent may be told. It never fails: what went wrong is in `notices`. */
  recall(query: string, env: Env, starting?: { runId: string }): Promise<Recalled>;
  /** The notes, without those that have expired. */
  notes(env: Env): { notebook: Notebook; rules: NoteRules };
  searchNotes(query: string, env: Env): Promise<{ notes: StoredNote[]; notices: string[] }>;
}

export function openMemory(parts: Place & { install: Install; log: EventLog }, editor: Editor): Memory {
  const { workspace: root, stateDir, install, log } = parts;
  const file = path.join(stateDir, 'index.db');
  const index = indexThread(install.program('index-worker'), {
    root,
    file,
    hidden: homeInWorkspace(parts),
    reader: install.program('index-reader'),
  });
  let opened: Notebook | undefined;
  const notebook = (): Notebook => (opened ??= openNotebook(path.join(stateDir, 'notes.db'), root, log));

  const warm = (): void => void index.control('warm').catch(() => {});
  log.listen((event) => {
    if (event.type === 'run.started' || event.type === 'proposal.applied') warm();
    if (event.type !== 'proposal.applied') return;
    const files = new Set(log.run(event.runId).proposal?.files.map((change) => change.path));
    // Not from within the listener: the other listeners must hear of this event before the next.
    void Promise.resolve()
      .then(() => notebook().applied(event.runId, files))
      .catch(console.error);
  });

  function embeddingsFor(env: Env): { server?: EmbeddingsServer; notices: string[] } {
    try {
      return { server: chooseServer(env, readUserSettings(env)), notices: [] };
    } catch (error) {
      return { notices: [withoutEmbeddings(error)] };
    }
  }
  const asQuery = (text: string): string => secrets.redact(text, [0, MAX_QUERY_CHARS]).replace(PLACEHOLDER, ' ');

  async function search(query: string, env: Env, limit: number, hurried = false): Promise<Omit<Recalled, 'notes'>> {
    const { server: embeddings, notices } = embeddingsFor(env);
    const shown = await editor.liveWorkspace?.();
    const live = shown && shareable(root, shown);
    const found = await index.search({
      query: asQuery(query),
      limit,
      embeddings,
      hurried,
      boosts: live && boostsOf(live),
    });
    const files = found.files.map((hit) => ({ ...hit, excerpt: secrets.redact(hit.excerpt) }));
    return { files, notices: [...notices, ...found.notices], live };
  }

  const notes: Memory['notes'] = (env) => {
    const rules = readUserSettings(env).memory;
    notebook().expire(rules);
    return { notebook: notebook(), rules };
  };

  const searchNotes: Memory['searchNotes'] = async (query, env) => {
    const { server, notices } = embeddingsFor(env);
    const found = await notes(env).notebook.search(asQuery(query), server);
    return { notes: found.notes, notices: found.notice ? [found.notice] : notices };
  };

  /** The matches and the notes about the files found. A task that starts also gets what the user or its run holds important. */
  function choose(matches: StoredNote[], files: FileHit[], env: Env, starting?: { runId: string }): KeptNote[] {
    const { notebook: book, rules } = notes(env);
    const isExcluded = readExclusions();
    const mayTell = (note: StoredNote): boolean =>
      book.standingOf(note) !== 'rejected' && !note.files.some((name) => isExcluded(path.join(root, name)));
    const first = (some: Iterable<StoredNote>, count: number): StoredNote[] =>
      Iterator.from(some).filter(mayTell).take(count).toArray();
    const newest = book.all().sort((a, b) => b.at - a.at);
    const noted = starting ? log.run(starting.runId).notes : [];
    const important = new Set(noted.flatMap(({ id, importance }) => (importance === 'high' ? id : [])));
    const about = files.flatMap((hit) => newest.filter((note) => note.files.includes(hit.path)));
    const chosen = new Set([
      ...first(starting ? newest.filter(({ pinned }) => pinned) : [], MAX_STANDING_NOTES),
      ...first(
        newest.filter(({ id }) => important.has(id)),
        MAX_STANDING_NOTES,
      ),
      ...first(fuse([matches, [...new Set(about)]]).keys(), RECALLED_NOTES),
    ]);
    return [...chosen].map((note) => ({
      ...book.describe(note),
      text: rules.strict ? withoutCode(note.text) : note.text,
    }));
  }

  return {
    index,
    warm,
    notes,
    searchNotes,
    async search(query, env, limit) {
      const { files, notices } = await search(query, env, limit);
      return { files, notices };
    },
    async recall(query, env, starting) {
      const recalled: Recalled = { files: [], notes: [], notices: [] };
      const failed = (error: unknown): undefined => void recalled.notices.push(messageOf(error));
      const [found, matches] = await Promise.all([
        search(query, env, RECALLED_FILES, true).catch(failed),
        searchNotes(query, env).catch(failed),
      ]);
      try {
        if (matches) recalled.notes = choose(matches.notes, found?.files ?? [], env, starting);
      } catch (error) {
        failed(error);
      }
      const notices = new Set([recalled, found, matches].flatMap((part) => part?.notices ?? []));
      return { ...recalled, ...found, notices: [...notices] };
    },
  };
}
