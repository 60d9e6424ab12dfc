import type { MEMORY_METHODS } from '../../common/protocol/memory.ts';
import type { Memory } from '../memory/memory.ts';
import { exportNotes, importNotes } from '../memory/notes/sharing.ts';
import { searchAnswer } from '../memory/recall-text.ts';
import { secrets } from '../secrets/secrets.ts';
import type { Caller, Handlers } from '../server/handlers.ts';

const AUTHORS = { user: 'the user', omp: 'OMP terminal' };

export function memoryHandlers(memory: Memory, workspace: string): Handlers<keyof typeof MEMORY_METHODS> {
  return {
    'memory.search': ({ query, limit }, { env }) => memory.search(query, env, limit),
    'memory.recall': async ({ query }, { env }) => secrets.redact(searchAnswer(await memory.recall(query, env))),
    'memory.index': ({ action }) => memory.index.control(action),
    async 'notes.list'({ query, limit }, { env }) {
      const { notebook } = memory.notes(env);
      const { notes, notices } = query
        ? await memory.searchNotes(query, env)
        : {
            notes: notebook
              .all()
              .reverse()
              .sort((a, b) => Number(b.pinned) - Number(a.pinned) || b.at - a.at),
            notices: [],
          };
      return { notes: notes.slice(0, limit).map(notebook.describe), total: notes.length, notices };
    },
    'notes.add'({ by, ...draft }, { env }) {
      const { notebook, rules } = memory.notes(env);
      const { note, merged } = notebook.add({ ...draft, author: AUTHORS[by] }, rules);
      return { id: note.id, merged };
    },
    'notes.change'({ id, ...change }, { env }) {
      const { notebook, rules } = memory.notes(env);
      notebook.change(id, change, rules);
    },
    'notes.delete'({ ids }, { env }) {
      const { notebook } = memory.notes(env);
      notebook.remove(ids.map(notebook.get));
    },
    'notes.clear'({ pinnedToo }, { env }) {
      const { notebook } = memory.notes(env);
      const notes = notebook.all().filter(({ pinned }) => pinnedToo || !pinned);
      notebook.remove(notes);
      return { deleted: notes.length };
    },
    'notes.export': (_, { env }) => exportNotes(workspace, memory.notes(env).notebook),
    'notes.import'(_, { env }) {
      const { notebook, rules } = memory.notes(env);
      return importNotes(workspace, notebook, rules);
    },
  };
}

type Correcting = Handlers<'proposal.comment' | 'plan.decline' | 'task.message'>;

/** The same handlers, which also keep what the user has said as a correction for later runs. */
export function keepingCorrections(memory: Memory, handlers: Correcting): Correcting {
  function keep(runId: string, { env }: Caller, occasion: string, said: string, files: string[] = []): void {
    if (!said.trim()) return;
    try {
      const { notebook, rules } = memory.notes(env);
      const text = `${occasion}: ${said}`;
      notebook.add({ text, files, runId, kind: 'correction', importance: 'low', author: AUTHORS.user }, rules);
    } catch (error) {
      // The user's words have reached the run, and must not seem to have failed.
      console.error(error);
    }
  }
  return {
    async 'proposal.comment'(params, caller) {
      await handlers['proposal.comment'](params, caller);
      for (const { path, text } of params.comments) keep(params.runId, caller, 'In review', text, [path]);
    },
    async 'plan.decline'(params, caller) {
      await handlers['plan.decline'](params, caller);
      keep(params.runId, caller, 'Of a plan', params.feedback);
    },
    async 'task.message'(params, caller) {
      await handlers['task.message'](params, caller);
      keep(params.runId, caller, 'During a task', params.text);
    },
  };
}
