import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { gomiHome, workspaceStateDir } from '../../src/platform/home.ts';
import { withGomi } from '../support/engine.ts';
import { readFiles, tempDir, writeFiles } from '../support/files.ts';

async function open(files = {}) {
  const dir = tempDir(files);
  const gomi = withGomi(dir);
  const home = gomiHome(gomi.env);
  let engine = await gomi.connect();
  const call: typeof engine.call = (method, params) => engine.call(method, params);
  return {
    ...gomi,
    dir,
    home,
    call,
    state: workspaceStateDir(home, dir),
    texts: async (query = '') => (await call('notes.list', { query })).notes.map(({ text }) => text),
    async restart(meanwhile: () => void) {
      process.kill(engine.info.pid);
      await engine.closed;
      meanwhile();
      engine = await gomi.connect();
    },
  };
}

test('`gomi search` ranks files, and a damaged index rebuilds itself', async () => {
  const { cli, state, restart } = await open({
    'src/cart.ts': '\nexport function cartTotal() {}',
    'README.md': 'The cart',
  });
  const search = async () => JSON.parse((await cli('search', 'cart total', '--json')).stdout);
  const found = await search();
  expect(found).toEqual([
    { path: 'src/cart.ts', line: 2, score: expect.any(Number) },
    { path: 'README.md', line: 1, score: expect.any(Number) },
  ]);
  expect((await cli('search', 'cart', 'total', '-n', '1')).stdout).toBe(
    'src/cart.ts:2  export function cartTotal() {}\n',
  );
  expect((await cli('search', 'cart', '-n', '0')).exitCode).toBe(2);

  const file = path.join(state, 'index.db');
  const damages = [
    () => writeFiles(state, { 'index.db': 'not a database'.repeat(500), 'index.db-wal': '' }),
    () => {
      using db = new DatabaseSync(file, { defensive: false });
      db.exec("UPDATE rows_data SET block = x'ffffffffffffffffff' WHERE id > 10");
    },
  ];
  for (const damage of damages) {
    await restart(damage);
    expect(await search()).toEqual(found);
  }
  expect((await cli('memory', 'index', '--rebuild')).stdout).toBe('2 files indexed.\n');
});

test('`gomi memory` adds, merges, finds, edits, pins, deletes and clears', async () => {
  const { cli, json, dir, texts, call, state } = await open({ 'cart.ts': 'one' });
  const { id } = await json('memory', 'add', 'Payments are validated in cents', '--file', 'cart.ts');
  expect(await json('memory', 'add', 'payments are validated in cents.')).toMatchObject({ id, merged: true });
  const other = await json('memory', 'add', 'The cache needs zyxwvut');
  for (const query of ['paymnets', 'validation', 'valdiated', 'cart'])
    expect(await texts(query)).toEqual(['Payments are validated in cents']);
  expect(await texts('cahce')).toEqual(['The cache needs zyxwvut']);
  expect(await texts('walrus')).toEqual([]);

  writeFiles(dir, { 'cart.ts': 'two' });
  expect((await cli('memory', 'payments')).stdout).toContain('stale: cart.ts changed');
  expect(await call('memory.recall', { query: 'payments' })).toContain('stale: cart.ts changed');
  await cli('memory', 'edit', id, 'Payments are in euros');
  await cli('memory', 'pin', id);
  expect(JSON.parse((await cli('memory', '--json')).stdout)[0]).toMatchObject({
    id,
    pinned: true,
    stale: [],
    author: 'the user',
  });

  expect(await json('memory', 'delete', other.id, 'nonsense')).toMatchObject({
    exitCode: 1,
    error: expect.stringContaining('no note "nonsense"'),
  });
  expect(await json('memory', 'clear')).toMatchObject({ exitCode: 1, error: expect.stringContaining('--yes') });
  expect(await json('memory', 'clear', '--yes')).toMatchObject({ deleted: 1 });
  expect(await texts()).toEqual(['Payments are in euros']);
  expect(Object.values(readFiles(state)).join()).not.toMatch(/zyxwvut|validated in cents/);
});

test('retention goes by count and by days, and spares pinned notes', async () => {
  const { call, texts, home, state, restart } = await open();
  writeFiles(home, { 'settings.json': '{ "memory": { "retention": { "count": 2, "days": 7 } } }' });
  await call('notes.change', { id: (await call('notes.add', { text: 'pinned' })).id, pinned: true });
  for (const text of ['first', 'second', 'third']) await call('notes.add', { text });
  expect(await texts()).toEqual(['pinned', 'third', 'second']);
  await restart(() => {
    using db = new DatabaseSync(path.join(state, 'notes.db'));
    db.exec(
      `UPDATE notes SET note = json_set(note, '$.at', ${Date.now() - 8 * 86_400_000}) WHERE note ->> 'text' != 'third'`,
    );
  });
  expect(await texts()).toEqual(['pinned', 'third']);
});

test('notes go to a teammate through the project, on request only', async () => {
  const [ours, theirs] = [await open({ 'a.ts': '' }), await open({ 'a.ts': '' })];
  const { id } = await ours.call('notes.add', { text: 'Use tabs\n\nand no spaces', kind: 'decision', files: ['a.ts'] });
  expect(Object.keys(readFiles(ours.dir))).toEqual(['a.ts']);
  expect(await ours.call('notes.export', {})).toMatchObject({ exported: 1 });

  writeFiles(theirs.dir, {
    ...readFiles(ours.dir),
    '.gomi-ide/memory/db.md': '\uFEFFThe database is Postgres\r\n',
    '.gomi-ide/memory/bad.md': '',
  });
  await expect(theirs.call('notes.import', {})).rejects.toThrow('bad.md: text: it is empty');
  expect(await theirs.texts()).toEqual([]);
  fs.rmSync(path.join(theirs.dir, '.gomi-ide/memory/bad.md'));
  expect(await theirs.call('notes.import', {})).toEqual({ imported: 2, known: 0 });
  expect(await theirs.call('notes.import', {})).toEqual({ imported: 0, known: 2 });
  expect((await theirs.call('notes.list', { query: 'tabs' })).notes).toMatchObject([
    { id, kind: 'decision', files: ['a.ts'], text: 'Use tabs\n\nand no spaces' },
  ]);

  // A teammate's edit is not overwritten by an export, and replaces the note at the next import.
  writeFiles(ours.dir, { [`.gomi-ide/memory/${id}.md`]: 'Use spaces' });
  await ours.call('notes.export', {});
  await ours.call('notes.import', {});
  expect(await ours.texts()).toEqual(['Use spaces']);

  const elsewhere = tempDir();
  fs.rmSync(path.join(ours.dir, '.gomi-ide'), { recursive: true });
  fs.symlinkSync(elsewhere, path.join(ours.dir, '.gomi-ide'));
  await expect(ours.call('notes.export', {})).rejects.toThrow('.gomi-ide is a link');
});

test('a note that has grown past the limit in redaction can still be shared', async () => {
  const [ours, theirs] = [await open(), await open()];
  await ours.call('notes.add', { text: 'Log in with password = "hunter2". '.padEnd(2000, 'x') });
  await ours.call('notes.export', {});
  fs.cpSync(ours.dir, theirs.dir, { recursive: true });
  expect(await theirs.call('notes.import', {})).toEqual({ imported: 1, known: 0 });
});
