import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openBacklog } from '../../src/engine/memory/index/backlog.ts';
import { openCodeIndex } from '../../src/engine/memory/index/code-index.ts';
import { chunksOf } from '../../src/engine/memory/index/file-rows.ts';
import { queryTerms, termsOf } from '../../src/engine/memory/terms.ts';
import { secrets } from '../../src/engine/secrets/secrets.ts';
import { git, readFiles, tempDir, tempRepository, writeFiles } from '../support/files.ts';

const reader = path.resolve('src/engine/memory/index/reader.ts');

function indexOf(root: string, state = tempDir()) {
  const index = openCodeIndex({ root, file: path.join(state, 'index.db'), hidden: '..', reader });
  onTestFinished(() => index.close().catch(() => {}));
  const hits = async (query: string, more = {}) => (await index.search({ query, limit: 10, ...more })).files;
  const find = async (query: string, more = {}) => (await hits(query, more)).map((hit) => hit.path);
  return { ...index, state, hits, find };
}

/** An index lists fresh folders twice, and only then relies on its watches. */
async function watchedIndexOf(root: string) {
  const index = indexOf(root);
  await index.update();
  await index.update();
  return index;
}

test('finds paths, symbols, packages and keys, in any case style and script', async () => {
  const { find, hits } = indexOf(
    tempDir({
      'src/http/headers.ts': '\uFEFF// one\r\n// two\r\nexport function parseHTTPHeaders(raw) {\r\n}\r\n',
      'src/client.ts': 'parseHTTPHeaders(a);\n'.repeat(300),
      'tests/headers.test.ts': 'test(() => parseHTTPHeaders(raw))',
      'package.json': '{ "dependencies": { "left-pad": "1" } }',
      'config.yml': 'server:\n  max_idle_connections: 4\n',
      'ja.py': '# 請求書を送信する\n',
      'ru.go': '// Проверка Доступа',
      'fr.rb': '# crème brûlée',
      'logo.png': Buffer.from([0, 1, 2, 3]),
    }),
  );
  for (const query of ['parseHTTPHeaders', 'parse_http_headers', 'parsing the http header']) {
    expect((await hits(query))[0]).toMatchObject({ path: 'src/http/headers.ts', line: 3 });
  }
  const best = {
    'left-pad': 'package.json',
    maxIdleConnections: 'config.yml',
    請求書: 'ja.py',
    доступа: 'ru.go',
    'creme brulee': 'fr.rb',
    logo: 'logo.png',
    connec: 'config.yml',
  };
  for (const [query, file] of Object.entries(best)) expect([query, (await find(query))[0]]).toEqual([query, file]);
  expect(await find('"*( NEAR: ^ -')).toEqual([]);
});

test('gives the line of a match deep in a long file', async () => {
  const { hits } = indexOf(tempDir({ 'a.c': `${'int filler;\n'.repeat(4999)}int walrus;\n` }));
  expect(await hits('walrus')).toMatchObject([{ line: 5000, excerpt: 'int walrus;' }]);
});

test('raises a file that the user is working on, but brings in none that does not match', async () => {
  const { find } = indexOf(tempDir({ 'a.ts': 'walrus', 'b.ts': 'walrus', 'c.ts': 'otter' }));
  expect(await find('walrus')).toEqual(['a.ts', 'b.ts']);
  expect(
    await find('walrus', {
      boosts: [
        ['b.ts', 1.2],
        ['c.ts', 9],
      ],
    }),
  ).toEqual(['b.ts', 'a.ts']);
});

test('a word counts most in a short name, and little if every commit says it', async () => {
  const root = tempRepository({ 'a-walrus-on-ice.ts': '', 'walrus.ts': '', 'tweak.ts': '', 'x.ts': '', 'y.ts': '' });
  const { find } = indexOf(root);
  expect(await find('tweak walrus')).toEqual(['tweak.ts', 'walrus.ts', 'a-walrus-on-ice.ts']);
  for (let commit = 0; commit < 30; commit++) git(root, 'commit', '--allow-empty', '--message=Tweak');
  expect((await indexOf(root).find('tweak walrus'))[0]).toBe('walrus.ts');
});

test('honours each kind of ignore rule at once, both ways, and takes the terms off the disk', async () => {
  const outer = tempRepository({ 'app/kept.ts': 'walrus', 'app/lib/gone.ts': 'walrus zyxwvut' });
  const root = path.join(outer, 'app');
  writeFiles(root, { '.env': 'walrus', id_rsa: 'walrus', 'node_modules/x/index.js': 'walrus' });
  fs.symlinkSync('.env', path.join(root, 'link.txt'));
  git(outer, 'config', 'core.excludesFile', 'my-rules');
  const { find, state } = await watchedIndexOf(root);
  for (const rules of [
    'app/.gitignore',
    'app/.gomiignore',
    'app/lib/.gitignore',
    '.gitignore',
    '.gomiignore',
    '.git/info/exclude',
    'my-rules',
  ]) {
    expect((await find('walrus')).sort()).toEqual(['kept.ts', 'lib/gone.ts']);
    writeFiles(outer, { [rules]: rules.includes('lib') ? '*' : '\uFEFFgone.ts\r\n' });
    expect([rules, await find('walrus')]).toEqual([rules, ['kept.ts']]);
    expect(Object.values(readFiles(state)).join()).not.toContain('yxwvut');
    fs.rmSync(path.join(outer, rules));
  }
});

test('holds no secret of an ordinary file', async () => {
  const { find, hits, state } = indexOf(tempDir({ 'db.py': 'connect(password="zyxwvutsrq")' }));
  expect(await find('zyxwvutsrq')).toEqual([]);
  expect(await hits('connect')).toMatchObject([{ excerpt: 'connect(password="***")' }]);
  expect(Object.values(readFiles(state)).join()).not.toContain('yxwvutsrq');
});

test('answers from the files as they are now, after any run of writes, moves and removals', async () => {
  const folder = fc.constantFrom('a', 'b', 'a/c');
  const file = fc
    .tuple(fc.oneof(folder, fc.constant('.')), fc.constantFrom('x.ts', 'y.ts'))
    .map((parts) => path.join(...parts));
  const step = fc.oneof(
    fc.record({ write: file, text: fc.constantFrom('walrus', 'badger') }),
    fc.record({ remove: fc.oneof(file, folder) }),
    fc.record({ move: fc.oneof(fc.tuple(file, file), fc.tuple(folder, folder)) }),
  );
  const root = tempDir();
  const { find } = indexOf(root);
  const inRoot = (name: string) => path.join(root, name);
  const property = fc.asyncProperty(fc.array(step, { maxLength: 4 }), async (steps) => {
    for (const one of steps) {
      try {
        if ('write' in one) writeFiles(root, { [one.write]: one.text });
        else if ('remove' in one) fs.rmSync(inRoot(one.remove), { recursive: true });
        else fs.renameSync(inRoot(one.move[0]), inRoot(one.move[1]));
      } catch {
        // There is no such file, or the target is in the way.
      }
    }
    const holding = Object.entries(readFiles(root)).flatMap(([name, text]) => (text === 'walrus' ? name : []));
    expect((await find('walrus', { limit: 1000 })).sort()).toEqual(holding.sort());
  });
  await fc.assert(property, { seed: 7, numRuns: 250 });
});

test('sees a write after more events than the kernel queues, and what changed while it was closed', async () => {
  const root = tempRepository({ 'a.ts': 'otter', 'sub/b.ts': 'otter' });
  const first = await watchedIndexOf(root);
  for (let change = 0; change < 17_000; change++) fs.chmodSync(path.join(root, change % 2 ? 'a.ts' : 'sub'), 0o755);
  writeFiles(root, { 'sub/b.ts': 'walrus' });
  expect(await first.find('walrus')).toEqual(['sub/b.ts']);
  await first.close();
  git(root, 'checkout', '.');
  writeFiles(root, { 'a.ts': 'walrus' });
  expect(await indexOf(root, first.state).find('walrus')).toEqual(['a.ts']);
});

test('can be cancelled, says so to an agent, and goes on when asked', async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, file) => [`f${file}.ts`, 'walrus']));
  const index = indexOf(tempDir(files));
  const updating = index.update();
  index.cancel();
  expect(await updating).toEqual({ state: 'cancelled', files: 0, waiting: 300 });
  expect(await index.search({ query: 'walrus', limit: 5, hurried: true })).toEqual({
    files: [],
    notices: ['The index holds only 0 of 300 files so far.'],
  });
  expect(await index.find('walrus')).toHaveLength(10);
  expect(index.status()).toEqual({ state: 'idle', files: 300, waiting: 0 });
});

test('a second thread reads a large backlog, hides known secrets, and loses no write that comes meanwhile', async () => {
  const names = Array.from({ length: 2500 }, (_, file) => `f${file}.ts`);
  const root = tempDir(Object.fromEntries(names.map((name) => [name, 'walrus zq7xv9kkpw3'])));
  secrets.known.add('zq7xv9kkpw3');
  onTestFinished(() => secrets.known.clear());
  const index = indexOf(root);
  const updating = index.update();
  await expect.poll(() => index.status().files, { interval: 1, timeout: 20_000 }).toBeGreaterThan(0);
  writeFiles(root, Object.fromEntries(names.map((name) => [name, 'otter zq7xv9kkpw3'])));
  expect(await index.find('walrus kkpw')).toEqual([]);
  await updating;
  expect(await index.find('otter', { limit: 3000 })).toHaveLength(2500);
});

test('a reading counts for nothing if its file has changed or gone meanwhile', () => {
  const backlog = openBacklog();
  for (const file of ['changed', 'gone', 'read', 'unread']) backlog.add(file);
  const first = backlog.lend(4);
  backlog.add('changed');
  backlog.delete('gone');
  const second = backlog.lend(4);
  expect(['changed', 'gone', 'read'].map((file) => backlog.settle(first, file))).toEqual([false, false, true]);
  backlog.takeBack(first);
  expect(backlog.settle(second, 'changed')).toBe(true);
  expect(backlog.paths()).toEqual(['unread']);
});

test('any text is cut into chunks without loss, and each word of it is found by its own terms', async () => {
  const text = fc
    .array(fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.constantFrom('\n', 'x'.repeat(1400))))
    .map((parts) => parts.join(' '));
  const property = fc.property(text, (whole) => {
    expect(chunksOf(whole).join('')).toBe(whole);
    const terms = termsOf(whole);
    for (const { term, kind } of queryTerms(whole)) {
      expect(term).toMatch(/^[^\s"]+$/);
      if (kind !== 'phrase') expect(terms).toContain(term);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
