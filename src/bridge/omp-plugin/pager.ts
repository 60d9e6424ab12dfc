// OMP cuts the top off a dialog that is taller than the terminal, and the user must be able to read all that they allow.
import type { Ui } from './omp-api.ts';

declare const Bun: {
  wrapAnsi(text: string, columns: number, options: { hard: true; trim: false; wordWrap: false }): string;
};

/** What the pager's footer and OMP's status lines take of the screen. */
const OTHER_ROWS = 4;

/** The rows that a text takes on the screen. */
export const rowsOf = (text: string, columns: number): string[] =>
  Bun.wrapAnsi(text.replaceAll('\t', '    '), Math.max(columns, 1), { hard: true, trim: false, wordWrap: false }).split(
    '\n',
  );

/** Shows a text a screen at a time, until the user goes back or the signal ends it. */
export async function showPaged(ui: Ui, text: string, signal: AbortSignal): Promise<void> {
  const shown = ui.custom(
    (screen, _theme, keys, done) => {
      let wrapped = { columns: 0, rows: [] as string[] };
      let top = 0;
      const height = (): number => Math.max(1, process.stdout.rows - OTHER_ROWS);
      return {
        invalidate() {},
        render(columns) {
          if (wrapped.columns !== columns) wrapped = { columns, rows: rowsOf(text, columns) };
          top = Math.max(0, Math.min(top, wrapped.rows.length - height()));
          const page = wrapped.rows.slice(top, top + height());
          const footer = `── ${top + 1}-${top + page.length} of ${wrapped.rows.length}: space and arrows scroll, esc goes back ──`;
          return [...page, footer.slice(0, columns)];
        },
        handleInput(key) {
          const is = (name: string): boolean => keys.matches(key, `tui.select.${name}`);
          if (is('cancel')) return done();
          if (is('up')) top--;
          else if (is('down')) top++;
          else top += is('pageUp') ? -height() : height();
          screen.requestRender();
        },
      };
    },
    { signal },
  );
  await shown.catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
}
