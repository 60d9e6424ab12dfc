import type { KeptNote } from '../../common/protocol/memory.ts';
import { paragraphs } from '../../common/text/text.ts';
import type { Recalled } from './memory.ts';

function noteLine({ text, kind, author, files, standing, stale, runId }: KeptNote, ownRunId?: string): string {
  const facts = [
    kind === 'correction' ? "the user's correction" : `${kind} by ${author}`,
    files.length > 0 && `about ${files.join(', ')}`,
    standing === 'unconfirmed' && runId !== ownRunId && 'unconfirmed: from work that the user has not applied',
    stale.length > 0 && `stale: ${stale.join(', ')} changed since, so check it`,
  ];
  return `- ${text.replaceAll('\n', '\n  ')} (${facts.filter(Boolean).join('; ')})`;
}

/** What memory has to say, for a model. Empty if it has nothing. */
export function recallText({ files, notes }: Recalled, ownRunId?: string): string {
  const hits = files.map(({ path, line, excerpt }) => `- ${path}:${line}  ${excerpt}`.trimEnd());
  return paragraphs(
    hits.length > 0 && ['Files that a search of the project found, best first:', ...hits].join('\n'),
    notes.length > 0 && ["From the team's notes:", ...notes.map((note) => noteLine(note, ownRunId))].join('\n'),
  );
}

/** The answer of the `search_memory` tool. */
export const searchAnswer = (recalled: Recalled, ownRunId?: string): string =>
  paragraphs(recallText(recalled, ownRunId) || 'Nothing matches. Try other words.', ...recalled.notices);
