import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { extensionsOf, findEditors, mergeBindings, mergeSettings } from '../../src/extension/import/other-editors.ts';
import { parseJsonc } from '../../src/platform/jsonc.ts';
import { tempDir, writeFiles } from '../support/files.ts';

function merged(merge: typeof mergeSettings, files: { from?: string; into?: string }) {
  const dir = tempDir(files);
  const result = merge(path.join(dir, 'from'), path.join(dir, 'into'));
  return { ...result, value: parseJsonc(result.text, 'The result') };
}

test.runIf(process.platform === 'linux')('finds each editor that has been used, and lists its extensions', () => {
  const ids = ['Golang.Go', 'github.copilot-chat', 'anysphere.pyright', 'golang.go'];
  const home = tempDir({
    'xdg/Cursor/User/settings.json': '',
    '.config/Code/User/settings.json': '',
    '.config/VSCodium/User/keybindings.json': '',
    '.cursor/extensions/extensions.json': JSON.stringify(ids.map((id) => ({ identifier: { id } }))),
  });
  expect(findEditors(home, {}).map((editor) => [editor.name, extensionsOf(editor)])).toEqual([
    ['VS Code', []],
    ['VSCodium', []],
  ]);
  expect(findEditors(home, { XDG_CONFIG_HOME: path.join(home, 'xdg') }).map(extensionsOf)).toEqual([['golang.go']]);
});

test('takes settings as people save them, keeps Gomi’s own, and leaves out trust, telemetry and other AI', () => {
  const from = `\uFEFF{\r\n  // mine\r\n  "editor.fontSize": 19, "editor.tabSize": 8, "[go]": { "editor.tabSize": 4, },\r\n
    "security.workspace.trust.enabled": false, "telemetry.telemetryLevel": "all", "cursor.cpp.enabled": true,\r\n}`;
  const result = merged(mergeSettings, { from, into: '{\n  // Chosen here.\n  "editor.tabSize": 2,\n}' });
  expect(result.value).toEqual({ 'editor.tabSize': 2, 'editor.fontSize': 19, '[go]': { 'editor.tabSize': 4 } });
  expect(result.text).toContain('// Chosen here.');
  expect(result.leftOut).toEqual([
    'security.workspace.trust.enabled',
    'telemetry.telemetryLevel',
    'cursor.cpp.enabled',
  ]);
});

test.each(['', '// Place your key bindings here\n', '// Note\n[\n]'])('adds key bindings to %j', (into) => {
  const bindings = [
    { key: 'ctrl+e', command: 'a' },
    { key: 'ctrl+e', command: '-b', when: 'c' },
  ];
  const from = JSON.stringify([...bindings, { key: 'ctrl+i', command: 'composerMode.agent' }]);
  expect(merged(mergeBindings, { from, into })).toMatchObject({
    value: bindings,
    added: 2,
    leftOut: ['composerMode.agent'],
  });
});

test('puts imported key bindings before Gomi’s own, which so win, and adds none twice', () => {
  const [own, other] = [
    { key: 'f2', command: 'own' },
    { key: 'f2', command: 'other' },
  ];
  expect(merged(mergeBindings, { from: JSON.stringify([own, other]), into: JSON.stringify([own]) }).value).toEqual([
    other,
    own,
  ]);
});

test('names the file and line that cannot be read, and refuses one that is too large', () => {
  expect(() => merged(mergeSettings, { from: '{\n"a": 1\n"b": 2}' })).toThrow(/from is not valid JSON.*line 3/);
  expect(() => merged(mergeSettings, { from: '{}', into: '[]' })).toThrow(/into cannot be read/);
  expect(() => merged(mergeBindings, { from: JSON.stringify(Array(2001).fill({})) })).toThrow('over 2000 entries');
});

test('the result is the union of both, with Gomi’s values first, and a second import adds nothing', async () => {
  const dir = tempDir();
  const [from, into] = [path.join(dir, 'from'), path.join(dir, 'into')];
  const settings = fc.dictionary(
    fc.string({ maxLength: 2 }).map((name) => `editor.${name}`),
    fc.oneof(fc.string(), fc.integer(), fc.array(fc.boolean())),
  );
  await fc.assert(
    fc.property(settings, settings, (theirs, ours) => {
      writeFiles(dir, { from: JSON.stringify(theirs), into: JSON.stringify(ours) });
      const { text } = mergeSettings(from, into);
      expect(parseJsonc(text, 'The result')).toEqual({ ...theirs, ...ours });
      writeFiles(dir, { into: text });
      expect(mergeSettings(from, into)).toMatchObject({ text, added: 0 });
    }),
    { seed: 8 },
  );
});
