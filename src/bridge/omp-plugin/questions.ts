import { setTimeout as sleep } from 'node:timers/promises';
import type { Ui } from './omp-api.ts';
import { rowsOf, showPaged } from './pager.ts';

const REJECT = 'Reject';
const EXPLAIN = 'Reject and say why';
/** What OMP's frame, the choices and the status line take of the screen, beside the question's first row. */
const DIALOG_ROWS = 12;
const DIALOG_COLUMNS = 6;
const TYPING_PAUSE_MS = 2000;

export type Answer = { choice: string } | { choice?: undefined; reason?: string };

/** Text from the model as it really is: a control or direction character could hide part of it. */
const visible = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`);

/** The dialog takes the keys, so the Enter that was meant to send a message would answer it. */
async function untilTypingPauses(ui: Ui, signal: AbortSignal): Promise<void> {
  for (let draft = ''; !signal.aborted && ui.getEditorText() && ui.getEditorText() !== draft;) {
    draft = ui.getEditorText();
    await sleep(TYPING_PAUSE_MS, undefined, { signal }).catch(() => undefined);
  }
}

/** Of a question that does not fit the screen, shows the start, and first offers the rest. */
async function select(ui: Ui, question: string, options: string[], signal: AbortSignal): Promise<string | undefined> {
  while (!signal.aborted) {
    const { isTTY, columns, rows: height } = process.stdout;
    if (!isTTY) return ui.select(question, options, { signal });
    const rows = rowsOf(question, columns - DIALOG_COLUMNS);
    const room = Math.max(2, height - DIALOG_ROWS);
    if (rows.length <= room) return ui.select(rows.join('\n'), options, { signal });
    const readAll = `Read all ${rows.length} lines`;
    const choice = await ui.select([...rows.slice(0, room - 1), '…'].join('\n'), [readAll, ...options], { signal });
    if (choice !== readAll) return choice;
    await showPaged(ui, question, signal);
  }
  return undefined;
}

/** Offers the choices and a rejection. Escape rejects. */
export async function ask(ui: Ui, question: string, choices: string[], signal: AbortSignal): Promise<Answer> {
  await untilTypingPauses(ui, signal);
  const choice = await select(ui, visible(question), [...choices, REJECT, EXPLAIN], signal);
  if (choice && choices.includes(choice)) return { choice };
  return { reason: choice === EXPLAIN ? await ui.input('What should OMP do instead?', '', { signal }) : undefined };
}

/** What the model is told. */
export function rejection(what: string, reason?: string): Error {
  const next = reason?.trim() ? `Their reason: ${reason.trim()}` : 'Do not try it another way; ask what they want.';
  return new Error(`The user rejected ${what}. ${next}`);
}
