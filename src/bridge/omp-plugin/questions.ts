import type { Ui } from './omp-api.ts';

const REJECT = 'Reject';
const EXPLAIN = 'Reject and say why';

export type Answer = { choice: string } | { choice?: undefined; reason?: string };

/** Text from the model as it really is: a control or direction character could hide part of it. */
const visible = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`);

/** Offers the choices and a rejection. Escape rejects. */
export async function ask(ui: Ui, question: string, choices: string[], signal: AbortSignal): Promise<Answer> {
  if (signal.aborted) return {};
  const choice = await ui.select(visible(question), [...choices, REJECT, EXPLAIN], { signal });
  if (choice && choices.includes(choice)) return { choice };
  return { reason: choice === EXPLAIN ? await ui.input('What should OMP do instead?', '', { signal }) : undefined };
}

/** What the model is told. */
export function rejection(what: string, reason?: string): Error {
  const next = reason?.trim() ? `Their reason: ${reason.trim()}` : 'Do not try it another way; ask what they want.';
  return new Error(`The user rejected ${what}. ${next}`);
}
