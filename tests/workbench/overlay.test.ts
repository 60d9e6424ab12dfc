import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { applyOverlay, readManifest } from '../../scripts/build/overlay.ts';
import { dist } from '../../scripts/repository.ts';
import { readFiles, tempDir } from '../support/files.ts';

const manifest = await readManifest();
const edit = { why: 'A reason.', file: 'main.js', anchor: 'start\\((\\w+)\\)', replace: 'begin($1)' };
const target = { remove: ['unwanted'], add: { 'icon.svg': 'resources/branding/gomi.svg' }, edits: [edit] };
const upstream = {
  'package.json': JSON.stringify({ version: manifest.codeOss }),
  'product.json': JSON.stringify({ nameShort: 'Other', commit: 'abc', voiceWsUrl: 'wss://voice.invalid' }),
  'main.js': 'start(a);',
  unwanted: '',
};

test('merges the product, and adds, removes and edits files', async () => {
  const dir = tempDir(upstream);
  await applyOverlay(dir, manifest, target);
  const files = readFiles(dir);
  expect(Object.keys(files).sort()).toEqual(['icon.svg', 'main.js', 'package.json', 'product.json']);
  expect(files['main.js']).toBe('begin(a);');
  expect(JSON.parse(files['product.json'])).toMatchObject({ nameShort: 'Gomi', commit: 'abc' });
  expect(files['product.json']).not.toContain('voice');
});

test.each([
  ['an anchor is gone', { 'main.js': 'launch(a);' }, /main\.js 0 times/],
  ['an anchor is ambiguous', { 'main.js': 'start(a); start(b);' }, /main\.js 2 times/],
  ['the version is another', { 'package.json': '{"version":"2.0.0"}' }, /version 2\.0\.0/],
])('fails when %s', async (_, drift, message) => {
  await expect(applyOverlay(tempDir({ ...upstream, ...drift }), manifest, target)).rejects.toThrow(message);
});

test('fails when a path to remove is gone', async () => {
  await expect(applyOverlay(tempDir(upstream), manifest, { ...target, remove: ['moved'] })).rejects.toThrow('no moved');
});

test('the staged product is Gomi, and keeps upstream’s notices', () => {
  const read = (name) => fs.readFileSync(path.join(dist.codeOss, name), 'utf8');
  expect(JSON.parse(read('product.json'))).toMatchObject({
    nameShort: 'Gomi',
    nameLong: 'Gomi IDE',
    applicationName: 'gomi-ide',
    dataFolderName: '.gomi-ide',
    urlProtocol: 'gomi',
    darwinBundleIdentifier: 'com.gomi.ide',
    enableTelemetry: false,
    extensionsGallery: { serviceUrl: 'https://open-vsx.org/vscode/gallery' },
  });
  expect(read('product.json')).not.toMatch(/code-?server/i);
  expect(read('LICENSE')).toContain('MIT');
  expect(read('ThirdPartyNotices.txt')).toContain('Microsoft');
});
