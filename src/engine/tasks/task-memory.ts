// One task's share of the project memory: what its agent is told, and what it gives back.
import { randomUUID } from 'node:crypto';
import type { Note } from '../../common/run/events.ts';
import type { NoteDraft } from '../../common/protocol/memory.ts';
import { MANAGING_TURNS, PLANNING_TASK, REPLANNING_TASK } from '../../common/run/plan.ts';
import type { Member } from '../../common/run/staff.ts';
import { paragraphs } from '../../common/text/text.ts';
import type { Agent, Reporter } from '../desks/agent.ts';
import { visibleIn } from '../desks/guarded-desks.ts';
import { briefOf } from '../memory/live-workspace.ts';
import type { Recalled } from '../memory/memory.ts';
import { recallText, searchAnswer } from '../memory/recall-text.ts';
import { termsOf, queryTerms } from '../memory/terms.ts';
import { secrets } from '../secrets/secrets.ts';
import type { Shift } from './office.ts';

/** A note that names no file concerns a task with which it shares this many words. */
const SHARED_WORDS = 3;
/** Each costs a turn, and two agents must not keep each other busy for ever. */
const MAX_DELIVERIES = 2;
/** One agent must not crowd the project's other notes out. */
const MAX_NOTES = 100;

/** For an agent without Gomi's tools. It shows no example, which a program that echoes its prompt would seem to return. */
const HOW_TO_NOTE =
  'To leave the team a finding that later tasks should not have to rediscover, end with a JSON object that has "summary" and "findings": a list of objects with "text", "importance" ("low" or "high") and "files".';

export interface TaskMemory {
  searchMemory(query: string): Promise<string>;
  addNote(draft: NoteDraft): string;
  /** The same agent, told what memory holds before its first prompt, and never told a secret. */
  inform(agent: Agent): Agent;
}

/** The search starts at once, so that it runs while the desk is made ready. */
export function openTaskMemory(shift: Shift, taskId: string, member: Member, reporter: Reporter): TaskMemory {
  const { office, runId, mandate } = shift;
  const { log, memory } = office;
  const run = log.run(runId);
  const request = [...(run.followUps ?? []).toReversed(), run.request].join('\n');
  const task = MANAGING_TURNS.has(taskId) ? undefined : run.tasks.find(({ id }) => id === taskId);
  const plans = taskId === PLANNING_TASK || taskId === REPLANNING_TASK;
  const own = task ? `${task.title}\n${task.prompt}` : '';
  const heard = new Set(run.notes.filter(({ importance }) => importance === 'high').map(({ id }) => id));
  const recalled =
    task || plans
      ? // A task with a prompt of its own is about that, and the rest of the request would only blur it.
        memory.recall(task?.prompt ? own : `${own}\n${request}`, mandate.env, { runId })
      : Promise.resolve({ files: [], notes: [], notices: [] });

  let noted = 0;
  function addNote(draft: NoteDraft): string {
    if (++noted > MAX_NOTES) return `Not noted: a task adds ${MAX_NOTES} notes at most.`;
    const { notebook, rules } = memory.notes(mandate.env);
    // Only the user corrects, and only their corrections outlast a rejection.
    const kind = draft.kind === 'correction' ? 'finding' : draft.kind;
    const { note, merged } = notebook.add({ ...draft, kind, author: member.name, runId }, rules);
    const { id, text, files } = note;
    const { importance } = draft;
    if (!log.run(runId).notes.some((other) => other.id === id && [importance, 'high'].includes(other.importance))) {
      log.append(runId, { type: 'note.added', note: { id, text, files, importance, taskId, memberId: member.id } });
    }
    return merged ? 'The team already has this note.' : 'Noted.';
  }

  function concerns({ files, text }: Note, found: Recalled): boolean {
    if (files.some((file) => own.includes(file) || found.files.some(({ path }) => path === file))) return true;
    const terms = termsOf(own);
    return queryTerms(text).filter(({ term }) => terms.has(term)).length >= SHARED_WORDS;
  }

  /** The important notes that colleagues have written since, and that bear on this task. */
  function news(found: Recalled): string | undefined {
    const isVisible = visibleIn(office.workspace);
    const fresh = log
      .run(runId)
      .notes.filter((note) => note.importance === 'high' && note.taskId !== taskId && !heard.has(note.id))
      .filter((note) => note.files.every(isVisible) && concerns(note, found));
    for (const { id } of fresh) heard.add(id);
    return fresh.length > 0
      ? `Colleagues have found meanwhile:\n${fresh.map(({ text }) => `- ${text}`).join('\n')}`
      : undefined;
  }

  function opening(found: Recalled, agent: Agent): string {
    for (const title of found.notices)
      reporter.tool({ callId: randomUUID(), activity: 'waiting', title, status: 'done' });
    for (const { id } of found.notes) heard.add(id);
    return paragraphs(
      plans && found.live && briefOf(found.live),
      recallText(found, runId),
      news(found),
      task && !agent.interrupt && HOW_TO_NOTE,
    );
  }

  return {
    addNote,
    searchMemory: async (query) => secrets.redact(searchAnswer(await memory.recall(query, mandate.env), runId)),
    inform(agent) {
      let begun = false;
      // A program that runs once for each prompt would do the whole task again.
      let deliveries = task && agent.interrupt ? MAX_DELIVERIES : 0;
      const prompt: Agent['prompt'] = async (text, images) => {
        const found = await recalled;
        const whole = paragraphs(!begun && opening(found, agent), text);
        begun = true;
        const reply = await agent.prompt(secrets.redact(whole), images);
        const more = deliveries > 0 && news(found);
        if (!more) return reply;
        deliveries--;
        return prompt(`${more}\n\nMend your work if this bears on it, then sum the whole task up again.`);
      };
      return { ...agent, prompt };
    },
  };
}
