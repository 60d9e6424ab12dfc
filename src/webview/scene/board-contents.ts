import type { Note } from '../../common/run/events.ts';
import { workTasks, type Run } from '../../common/run/state.ts';
import { BOARD_SLOTS, type BoardContent, type Progress, type WallContent } from '../art/boards.ts';

/** A sticky note has room for one word: the name of the note's first file, or else the longest of its first words. */
function topicOf({ files: [file], text }: Note): string {
  const name = file
    ?.split('/')
    .at(-1)
    ?.replace(/(?<=.)\.\w+$/, '');
  const words = text.slice(0, 60).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return (name || (words.toSorted((a, b) => b.length - a.length)[0] ?? '…')).slice(0, 16);
}

export function boardContent(run?: Run): BoardContent {
  return { count: run?.notes.length ?? 0, topics: run?.notes.slice(-BOARD_SLOTS).map(topicOf) ?? [] };
}

export function wallContent(run?: Run): WallContent {
  const asking = new Set(run?.questions.map(({ taskId }) => taskId));
  const segments = (run ? workTasks(run) : []).flatMap(({ id, status }): Progress[] => {
    if (status === 'skipped') return [];
    return [status === 'working' && asking.has(id) ? 'needsYou' : status];
  });
  const figure = (progress: Progress, label: string): WallContent['figures'][number] => ({
    progress,
    label,
    count: segments.filter((segment) => segment === progress).length,
  });
  const trouble = [figure('needsYou', 'need you'), figure('failed', 'failed')].find(({ count }) => count > 0);
  return {
    segments,
    figures: [figure('done', 'done'), figure('working', 'working'), trouble ?? figure('queued', 'queued')],
  };
}
