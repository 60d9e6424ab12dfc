import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readFiles, tempDir } from '../support/files.ts';
import { startIde } from '../support/ide.ts';
import { vsix } from '../support/vsix.ts';

/** A gallery on loopback that has one extension. */
async function startGallery() {
  const { manifest, bytes } = await vsix('greeter', "vscode.window.showInformationMessage('The greeter is here');");
  const asked: string[] = [];
  const server = http.createServer(async (request, response) => {
    asked.push(request.url!);
    const query = await text(request);
    response.setHeaders(new Headers({ 'Access-Control-Allow-Origin': '*', 'Access-Control-Allow-Headers': '*' }));
    if (request.url!.includes('VSIXPackage')) return void response.end(bytes);
    if (request.url!.includes('Manifest')) return void response.end(JSON.stringify(manifest));
    const extensions = /greeter|the-id/.test(query) ? [listing] : [];
    response.end(JSON.stringify({ results: [{ extensions, resultMetadata: [] }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const files = ['Code.Manifest', 'Services.VSIXPackage'].map((type) => ({
    assetType: `Microsoft.VisualStudio.${type}`,
    source: url,
  }));
  const properties = [{ key: 'Microsoft.VisualStudio.Code.Engine', value: manifest.engines.vscode }];
  const listing = {
    extensionId: 'the-id',
    extensionName: manifest.name,
    publisher: { publisherId: 'its-id', publisherName: manifest.publisher, displayName: manifest.publisher },
    versions: [{ version: manifest.version, assetUri: url, fallbackAssetUri: url, files, properties }],
    statistics: [],
    flags: '',
  };
  return { url, asked };
}

test.runIf(process.platform === 'linux')('the first launch offers to import from another editor, once', async () => {
  const home = tempDir({
    '.config/Cursor/User/settings.json': '{ "editor.fontSize": 23, // large\n "cursor.cpp.enabled": true, }',
    '.config/Cursor/User/keybindings.json':
      '[{ "key": "ctrl+alt+9", "command": "workbench.action.files.newUntitledFile" }]',
    '.cursor/extensions/extensions.json': JSON.stringify(
      ['made-up.greeter', 'made-up.absent'].map((id) => ({ identifier: { id } })),
    ),
  });
  const theirs = () => ['.config/Cursor', '.cursor'].map((dir) => readFiles(path.join(home, dir)));
  const before = theirs();
  const gallery = await startGallery();
  const env = {
    HOME: home,
    XDG_CONFIG_HOME: undefined,
    EXTENSIONS_GALLERY: JSON.stringify({ serviceUrl: gallery.url }),
  };
  const ide = await startIde(tempDir(), { env });
  onTestFinished(() => ide.stop());
  const { page } = ide;
  // The workbench's policy lets it reach galleries on HTTPS only.
  await (await page.context().newCDPSession(page)).send('Page.setBypassCSP', { enabled: true });
  const offer = page.getByRole('button', { name: 'From Cursor' });
  await offer.waitFor();
  await ide.reload();

  await ide.command('Gomi: Import Settings from Another Editor');
  expect(await offer.count()).toBe(0);
  await ide.pick('Cursor');
  await page
    .getByText('Imported 1 setting and 1 key binding from Cursor. Left out: cursor.cpp.enabled.')
    .first()
    .waitFor();
  await page.getByText('Install these extensions from Open VSX?').waitFor();
  expect(gallery.asked).toEqual([]);
  await page.getByRole('button', { name: 'OK', exact: true }).click();
  await page.getByRole('button', { name: /Trust Publisher/ }).click();
  // Of several notifications at once, only the first few become toasts.
  await page.locator('.statusbar [id="status.notifications"]').click();
  await page
    .getByText(/Installed 1 extension\. Install these from a \.vsix file instead: made-up\.absent/)
    .first()
    .waitFor();
  await page.getByText('The greeter is here').first().waitFor();

  await page.keyboard.press('Control+Alt+9');
  await page.locator('.tab.active', { hasText: 'Untitled-1' }).waitFor();
  await expect
    .poll(() => page.locator('.editor-instance .view-lines').evaluate((lines) => lines.style.fontSize))
    .toBe('23px');
  expect(fs.readFileSync(path.join(ide.env.GOMI_HOME, 'workbench/data/User/settings.json'), 'utf8')).toContain(
    'gpuAcceleration',
  );
  expect(theirs()).toEqual(before);
});
