const MAX_MENTION_CHARS = 300;

/** What has been typed since the `@` that starts the word before the caret. A path may hold an `@` of its own. */
export function mentionAt(draft: string, caret: number): string | undefined {
  const from = Math.max(0, caret - MAX_MENTION_CHARS);
  const before = draft.slice(from, caret);
  return /\s@(\S*)$/.exec(from === 0 ? ` ${before}` : before)?.[1];
}
