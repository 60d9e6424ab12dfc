import { expect, onTestFinished, test } from 'vitest';
import { tempDir, writeFiles } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { openPane } from '../support/office.ts';

test('the board edits the notes, and the search command ranks as `gomi search` does', async () => {
  const dir = tempDir({
    'src/invoice.ts': '// Money\n\nexport function roundInvoice() {}\n',
    'src/cart.ts': 'roundInvoice();\n',
    'docs/round invoice.md': 'Words',
  });
  const ide = await startIde(dir);
  onTestFinished(() => ide.stop());
  const pane = await openPane(ide);
  const board = pane.region('Memory');
  const note = (text: string) => board.getByRole('listitem').filter({ hasText: text });
  const press = (text: string, name: string) => note(text).getByRole('button', { name, exact: true }).click();

  await pane.button('Add a note').click();
  await board.getByRole('textbox').fill('We deploy on Tuesdays');
  await pane.button('Add').click();
  await ide.gomi('memory', 'add', 'Invoices round <b>half</b> up', '--file', 'src/invoice.ts');
  await note('<b>half</b>').waitFor();
  writeFiles(dir, { 'src/invoice.ts': '// Cents\n\nexport function roundInvoice() {}\n' });
  await press('Tuesdays', 'Pin');
  await note('stale: src/invoice.ts changed').waitFor();

  await board.getByRole('searchbox').fill('tuesdya');
  await note('Invoices').waitFor({ state: 'detached' });
  await press('Tuesdays', 'Edit the note');
  await board.getByRole('textbox').fill('We deploy on Tuesdays only');
  await pane.button('Save').click();
  await note('Tuesdays only').getByRole('button', { name: 'Unpin' }).waitFor();
  await press('Tuesdays only', 'Delete the note');
  await pane.button('Delete for good').click();
  await board.getByText('No note matches.').waitFor();

  await ide.command('Gomi: Search Project Memory');
  await ide.page.getByPlaceholder("Search the project's files").fill('round invoice');
  const rows = ide.page.locator('.quick-input-list .monaco-list-row .label-name');
  const ranked = JSON.parse((await ide.gomi('search', 'round invoice', '--json')).stdout);
  await expect
    .poll(async () => (await rows.allInnerTexts()).map((text) => text.trim()))
    .toEqual([
      'Invoices round <b>half</b> up',
      expect.stringContaining('stale'),
      ...ranked.map(({ path, line }: any) => `${path}:${line}`),
    ]);
  await rows.filter({ hasText: 'src/invoice.ts:3' }).click();
  await ide.page.locator('.statusbar').getByText('Ln 3, Col 1').waitFor();
});
