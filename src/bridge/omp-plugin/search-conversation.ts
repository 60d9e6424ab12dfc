import type { Entry, Message } from './omp-api.ts';

const MAX_MATCHES = 8;
const EXCERPT_CHARS = 2000;
const PAGE_CHARS = 20_000;
export const SEARCH_TOOL = 'search_conversation';

/** OMP's log keeps every turn, also those that compaction has replaced with a summary. */
function turnsOf(entries: Entry[]): { role: string; text: string }[] {
  const messages = entries.flatMap(({ message }) => message ?? []);
  return messages.map((message) => ({ role: message.role ?? '', text: messageText(message) }));
}

function messageText({ content = '', toolName }: Message & { toolName?: string }): string {
  // A search would otherwise find itself and the searches before it.
  if (toolName === SEARCH_TOOL) return '';
  if (typeof content === 'string') return content;
  return content
    .map(
      ({ text, name, arguments: args }) =>
        text ?? (name && name !== SEARCH_TOOL ? `${name} ${JSON.stringify(args)}` : ''),
    )
    .join('\n');
}

/** The messages that have the most of the query's words, with their original text around the first. */
export function searchConversation(entries: Entry[], query: string): string {
  const words = [...new Set(query.split(/\s+/).filter(Boolean))];
  const patterns = words.map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu'));
  const matches = turnsOf(entries)
    .map((turn, index) => ({
      ...turn,
      index,
      found: patterns.map((word) => turn.text.search(word)).filter((at) => at >= 0),
    }))
    .filter(({ found }) => found.length > 0)
    .sort((a, b) => b.found.length - a.found.length);
  if (matches.length === 0) return 'No earlier message has any of these words.';
  const excerpts = matches.slice(0, MAX_MATCHES).map(({ role, text, index, found }) => {
    const from = Math.max(0, Math.min(Math.min(...found) - EXCERPT_CHARS / 4, text.length - EXCERPT_CHARS));
    return excerpt(index, role, text, from, EXCERPT_CHARS);
  });
  return [`${excerpts.length} of ${matches.length} matching messages:`, ...excerpts].join('\n\n');
}

export function readMessage(entries: Entry[], index: number, from: number): string {
  const turn = turnsOf(entries)[index];
  if (!turn) throw new Error(`There is no message ${index}. Search first.`);
  return excerpt(index, turn.role, turn.text, from, PAGE_CHARS);
}

function excerpt(index: number, role: string, text: string, from: number, length: number): string {
  const part = text.slice(from, from + length).toWellFormed();
  return `[message ${index}, ${role}, characters ${from}-${from + part.length} of ${text.length}]\n${part}`;
}
