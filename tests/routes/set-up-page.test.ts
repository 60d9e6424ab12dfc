import { expect, onTestFinished, test } from 'vitest';
import { startFakeModel } from '../support/fake-model.ts';
import { tempDir } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { findTab, openPane } from '../support/office.ts';
import { fakeOllama } from './support.ts';

test('the page finds Ollama, takes a key that it never sees, and connects only what has answered', async () => {
  const key = 'made-up-key-marker';
  const ollama = await fakeOllama(() => ({ content: 'ready' }));
  const model = await startFakeModel(({ headers }) =>
    headers.authorization === `Bearer ${key}` ? { text: 'ready' } : { status: 401, error: 'No key' },
  );
  onTestFinished(() => model.close());
  const noKeyring = `unix:path=${tempDir()}/none`;
  const ide = await startIde(tempDir({ 'a.txt': '' }), {
    env: { OLLAMA_HOST: ollama.url, DBUS_SESSION_BUS_ADDRESS: noKeyring },
    settings: { 'workbench.startupEditor': undefined },
  });
  onTestFinished(() => ide.stop());
  // A folder that is new to Gomi opens on the office.
  const tab = await findTab(ide);
  await tab.button(/^Route: Demo/).waitFor();
  await ide.command('View: Close All Editors');
  const pane = await openPane(ide);
  await pane.frame.evaluate(`addEventListener('message', ({ data }) => (window.heard += JSON.stringify(data)))`);
  await pane.region('Gomi Guide').getByRole('button', { name: 'Connect a model' }).click();
  const page = pane.region('Connect a model');
  const route = async (name: string) => {
    const item = page.getByRole('listitem', { name, exact: true });
    await item.getByRole('button').first().click();
    return item;
  };

  const local = await route('Ollama');
  await local.getByRole('button', { name: 'Test and use' }).click();
  await local.getByText('It answered “ready”').waitFor();
  await pane.frame.locator('.dock').getByText('coder:7b').waitFor({ state: 'attached' });

  const api = await route('OpenAI-compatible API');
  await api.getByLabel('Endpoint').fill(model.url);
  await api.getByLabel('Model').fill('big');
  await api.getByRole('button', { name: 'Test and use' }).click();
  await api.getByText('refused the API key').waitFor();
  await api.getByRole('button', { name: 'Set a key' }).click();
  await ide.page.locator('.quick-input-widget input[type=password]').fill(key);
  await ide.page.keyboard.press('Enter');
  await api.getByRole('button', { name: 'Replace the key' }).waitFor();
  await api.getByRole('button', { name: 'Test and use' }).click();
  await api.getByText('In use').waitFor();

  await page.getByRole('button', { name: 'Remove' }).click();
  await api.getByRole('button', { name: 'Set a key' }).waitFor();
  const heard = await pane.frame.evaluate('window.heard');
  expect(heard).toContain('keys.json');
  expect(heard).not.toContain(key);

  // The page gives way to the first request.
  await pane.send('What does this project do?');
  await page.waitFor({ state: 'detached' });

  // It also works in a window with no folder.
  await ide.page.goto(`${ide.url.origin}/?ew=true`);
  await ide.command('Gomi: Show What Needs You');
  await (await ide.webview('.blank')).getByRole('button', { name: 'Connect a model' }).click();
  const ollamaAgain = (await ide.webview('.set-up')).getByRole('listitem', { name: 'Ollama', exact: true });
  await ollamaAgain.getByRole('button').first().click();
  await ollamaAgain.getByRole('button', { name: 'Test and use' }).click();
  await ollamaAgain.getByText('It answered “ready”').waitFor();
});
