// How the command line and the memory board speak of notes.
import type { KeptNote, MemoryResults } from '../protocol/memory.ts';
import { plural } from './text.ts';

/** Why a note should not be taken at its word. */
export function noteDoubts({ standing, stale }: KeptNote): string[] {
  const doubts = [
    standing === 'rejected' && 'its run was rejected, so agents are not told',
    standing === 'unconfirmed' && 'its run is not applied',
    stale.length > 0 && `stale: ${stale.join(', ')} changed`,
  ];
  return doubts.filter((doubt) => doubt !== false);
}

export function noteFacts({ kind, author, runId, importance, pinned, files }: KeptNote): string[] {
  const facts = [
    `${kind} by ${author}`,
    runId && `run ${runId}`,
    importance === 'high' && 'important',
    pinned && 'pinned',
  ];
  return [...facts.filter((fact) => typeof fact === 'string'), ...files];
}

export const exportedText = ({ folder, exported, leftOut }: MemoryResults['notes.export']): string =>
  `Exported ${plural(exported, 'note')} to ${folder}.${leftOut > 0 ? ` Left out ${leftOut}, as stale or not confirmed.` : ''}`;

export const importedText = ({ imported, known }: MemoryResults['notes.import']): string =>
  `Imported ${plural(imported, 'note')}.${known > 0 ? ` Memory already had ${known}.` : ''}`;
