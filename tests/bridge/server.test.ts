import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { chooseIde, findIdes } from '../../src/bridge/protocol/lock-files.ts';
import { AUTH_HEADER, MAX_MESSAGE_BYTES } from '../../src/bridge/protocol/messages.ts';
import { startBridgeServer } from '../../src/bridge/server/server.ts';
import { tempDir, writeFiles, type Files } from '../support/files.ts';
import { memoryEditor } from './memory-editor.ts';

const HELLO = { clientName: 'test', clientVersion: '1', pid: 1 };
const until = <Value>(find: () => Value) => vi.waitUntil(find, { interval: 2, timeout: 60_000 });

async function setUp(files: Files = {}) {
  const dir = tempDir(files);
  const lockDir = path.join(tempDir(), 'ide');
  const memory = memoryEditor(dir);
  const clients: number[] = [];
  const onClients = (list) => void clients.push(list.length);
  const server = await startBridgeServer({ editor: memory.editor, lockDir, onClients });
  onTestFinished(() => server.dispose());
  const lockFile = path.join(lockDir, `${server.port}.lock`);
  const lock = () => JSON.parse(fs.readFileSync(lockFile, 'utf8'));

  async function open(headers: Record<string, string> = { [AUTH_HEADER]: lock().authToken }) {
    const socket = new WebSocket(`ws://127.0.0.1:${server.port}`, { headers });
    const received: any[] = [];
    const closed = new Promise((resolve) => socket.on('close', resolve).on('error', () => {}));
    socket.on('message', (data: Buffer) => received.push(JSON.parse(data.toString())));
    await once(socket, 'open');
    onTestFinished(() => socket.terminate());
    function call(method: string, params?: unknown) {
      const id = crypto.randomUUID();
      socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
      return until(() => received.find((message) => message.id === id));
    }
    const last = (method: string) => received.findLast((message) => message.method === method)?.params;
    return { socket, received, closed, call, last };
  }
  async function connect() {
    const client = await open();
    await client.call('initialize', HELLO);
    return client;
  }
  const read = (name) => fs.readFileSync(path.join(dir, name), 'utf8');
  const nextDiff = () => until(() => memory.state.diffs[0]);
  return { ...memory, dir, server, clients, lockDir, lockFile, lock, open, connect, read, nextDiff };
}

test('keeps a private lock file that follows the folders, and removes it on closing', async () => {
  const { dir, state, emit, server, lockDir, lockFile, lock, connect, uriOf } = await setUp();
  expect(server.port).toBeGreaterThanOrEqual(10_000);
  expect([lockDir, lockFile].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(lock()).toMatchObject({ pid: process.pid, workspaceFolders: [dir], ideName: 'Memory', transport: 'ws' });
  const client = await connect();
  state.folders.push(path.join(dir, 'second'));
  emit({ kind: 'folders' });
  expect(lock().workspaceFolders).toEqual(state.folders);
  server.dispose();
  await client.closed;
  expect(client.last('workspace_changed')).toEqual({ folders: state.folders.map(uriOf) });
  expect([client.last('shutdown'), fs.readdirSync(lockDir)]).toEqual([{}, []]);
});

test('a client prefers its port, then the newest window that holds its folder, and clears dead locks', () => {
  const lock = (folder, pid = process.pid) =>
    JSON.stringify({ pid, workspaceFolders: [folder], ideName: 'X', transport: 'ws', authToken: 't' });
  const dir = tempDir({
    '10001.lock': lock('/p/app'),
    '10002.lock': lock('/p'),
    '10003.lock': lock('/p/app', spawnSync('true').pid),
    '10004.lock': '{"pid":',
  });
  fs.utimesSync(path.join(dir, '10002.lock'), 1, 1);
  const chosen = (cwd, port?) => chooseIde(findIdes(dir), cwd, port)?.port;
  expect([chosen('/p/app/src'), chosen('/p/apple'), chosen('/q'), chosen('/q', 10_002), chosen('/p/app', 9)]).toEqual([
    10_001,
    10_002,
    undefined,
    10_002,
    10_001,
  ]);
  expect(fs.readdirSync(dir)).toEqual(['10001.lock', '10002.lock', '10004.lock']);
});

test('refuses a wrong token, an oversize message and a web page, and goes on serving', async () => {
  const { open, connect, lock, clients, server } = await setUp();
  const wrong = new WebSocket(`ws://127.0.0.1:${server.port}`, {
    headers: { [AUTH_HEADER]: 'wrong' },
  });
  wrong.on('open', () => wrong.send(Buffer.alloc(MAX_MESSAGE_BYTES + 1))).on('error', () => {});
  expect(await new Promise((resolve) => wrong.on('close', resolve))).toBe(1008);
  expect(await (await open({})).closed).toBe(1008);
  expect(clients).toEqual([]);
  const large = await connect();
  large.socket.send(Buffer.alloc(MAX_MESSAGE_BYTES + 1));
  expect(await large.closed).toBe(1009);
  await expect(open({ [AUTH_HEADER]: lock().authToken, origin: 'http://localhost' })).rejects.toThrow('403');
  expect(await (await connect()).call('getOpenEditors')).toMatchObject({ result: { editors: [] } });
});

test('refuses more connections, open requests and diagnostics than its limits', async () => {
  const { open, connect, dir } = await setUp();
  const { socket, call } = await connect();
  expect((await call('getDiagnostics', { limit: 10_001 })).error.message).toContain('10,000 at most');
  for (let count = 1; count < 64; count++) await open();
  await expect(open()).rejects.toThrow(/ECONNRESET|hang up/);
  for (let id = 0; id < 256; id++) {
    const params = { uri: `file://${dir}/${id}.txt`, newText: 'new' };
    socket.send(JSON.stringify({ jsonrpc: '2.0', id, method: 'openDiff', params }));
  }
  expect((await call('getOpenEditors')).error.message).toContain('256 requests are open');
});

test('keeps 20 mentions for the first client, refuses one more, and cuts a long selection', async () => {
  const { connect, select, server } = await setUp();
  const texts = Array.from({ length: 20 }, (_, index) => `text ${index}`);
  for (const text of texts) {
    select('a.ts', text);
    server.mention();
  }
  expect(() => server.mention()).toThrow('20 mentions are waiting');
  const { received } = await connect();
  const mentioned = () => received.filter(({ method }) => method === 'at_mentioned');
  await until(() => mentioned().length === 20);
  expect(mentioned().map(({ params }) => params.selection.text)).toEqual(texts);
  select('a.ts', '. '.repeat(30_000));
  server.mention();
  expect((await until(() => mentioned()[20])).params.text).toMatch(/^[^]{50000,50200}the rest is left out/);
});

test('answers every bad request with its error', async () => {
  const { open, select } = await setUp();
  const { socket, call, received } = await open();
  const code = async (method, params?) => (await call(method, params)).error?.code;
  select('a.ts', 'not before initialize');
  expect([await code('getOpenEditors'), await code('initialize', {})]).toEqual([-32602, -32602]);
  expect(received).toHaveLength(2);
  expect((await call('initialize', HELLO)).result).toMatchObject({
    protocolVersion: 1,
    capabilities: { openDiff: true, diagnostics: true, executeCode: false, office: true },
  });
  expect([await code('executeCode'), await code('constructor')]).toEqual([-32601, -32601]);
  for (const params of [{}, [], { uri: 'untitled:1' }, { uri: 'file:///a', line: -1 }]) {
    expect(await code('openFile', params)).toBe(-32602);
  }
  for (const text of ['{', 'null', '[]', '{"jsonrpc":"2.0","id":7}']) socket.send(text);
  await call('getOpenEditors');
  const errors = received.filter(({ error, id }) => error && typeof id !== 'string');
  expect(errors.map(({ id, error }) => `${id} ${error.code}`)).toEqual([
    'null -32700',
    'null -32600',
    'null -32600',
    '7 -32600',
  ]);
});

test('sends the first selection of a drag at once, more while it lasts, and the last', async () => {
  const { connect, select } = await setUp();
  const client = await connect();
  const texts = () => client.received.flatMap(({ params }) => params?.selection?.text ?? []);
  let moves = 0;
  select('a.ts', '0');
  const drag = setInterval(() => select('a.ts', String(++moves)), 1);
  await until(() => texts().length > 5).finally(() => clearInterval(drag));
  await until(() => texts().at(-1) === String(moves));
  expect(texts()[0]).toBe('0');
});

test('guards every message, and forgets the selection of a closed file', async () => {
  const { dir, connect, select, report, closeAll, server, uriOf } = await setUp();
  const client = await connect();
  select('a.py', 'swordfish', { before: 'password = "', after: '"\n' });
  report('a.py', 'Cannot use token="swordfish123"');
  expect((await client.call('getLatestSelection')).result.selection.text).toMatch(/^\[redacted-\w+\]$/);
  writeFiles(dir, { '.gomiignore': 'notes.md' });
  for (const name of ['.env', 'notes.md']) {
    select(name, 'swordfish');
    report(name, 'swordfish');
    expect(() => server.mention()).toThrow('never sent');
    for (const method of ['getCurrentSelection', 'getLatestSelection']) {
      expect((await client.call(method)).result).toEqual({ selection: null });
    }
  }
  expect((await client.call('getDiagnostics')).result).toMatchObject({ counts: { error: 1 } });
  expect(await until(() => client.last('diagnostics_changed'))).toEqual({ uris: [uriOf('a.py')] });
  select('b.py', 'closed');
  await client.call('getLatestSelection');
  closeAll();
  expect((await client.call('getLatestSelection')).result).toEqual({ selection: null });
  expect(JSON.stringify(client.received)).not.toMatch(/swordfish|notes\.md|\.env/);
});

test('takes any spelling of a URI, and limits diagnostics to the gravest', async () => {
  const { dir, connect, report } = await setUp();
  for (let index = 0; index < 10_000; index++) report('é@ x.ts', 'Minor', 'hint');
  report('é@ x.ts', 'Grave');
  const { result } = await (await connect()).call('getDiagnostics', { uri: `file://localhost${dir}/./%c3%a9%40 x.ts` });
  expect([result.diagnostics.length, result.diagnostics[0].message]).toEqual([1000, 'Grave']);
  expect(result.counts).toEqual({ error: 1, warning: 0, information: 0, hint: 10_000 });
});

test('keeps only the newest state for a client that does not read, and drops one that only asks', async () => {
  const { connect, select, clients } = await setUp();
  const [slow, attentive] = [await connect(), await connect()];
  slow.socket.pause();
  const large = '. '.repeat(500_000);
  for (let index = 0; index < 30; index++) {
    select('a.ts', `${index} ${large}`);
    await until(() => attentive.last('selection_changed')?.selection.text.startsWith(`${index} `));
  }
  slow.socket.resume();
  await until(() => slow.last('selection_changed')?.selection.text.startsWith('29 '));
  expect(slow.received.length).toBeLessThan(20);

  slow.socket.pause();
  for (let id = 0; id < 40; id++)
    slow.socket.send(JSON.stringify({ jsonrpc: '2.0', id, method: 'getCurrentSelection' }));
  await until(() => clients.at(-1) === 1);
});

test('an accepted diff writes the file, once, and keeps what the user typed before and during the review', async () => {
  const { dir, connect, state, uriOf, read, nextDiff } = await setUp({ 'a.txt': '1\r\n2\r\n3\r\n4\r\n5\r\n' });
  state.unsaved.set(path.join(dir, 'a.txt'), 'before\r\n2\r\n3\r\n4\r\n5\r\n');
  const answer = (await connect()).call('openDiff', { uri: uriOf('a.txt'), newText: '1\n2\nOMP\n4\n5\n' });
  const first = await nextDiff();
  state.unsaved.set(path.join(dir, 'a.txt'), 'before\r\n2\r\n3\r\n4\r\nduring\r\n');
  first.decide({ accepted: true, text: first.after });
  const second = await until(() => state.diffs.find((diff) => diff !== first));
  expect(read('a.txt')).toBe('1\r\n2\r\n3\r\n4\r\n5\r\n');
  second.decide({ accepted: true, text: second.after });
  const finalText = 'before\r\n2\r\nOMP\r\n4\r\nduring\r\n';
  expect((await answer).result).toEqual({ status: 'accepted', written: true, finalText });
  expect([read('a.txt'), state.unsaved.size]).toEqual([finalText, 0]);
});

test('writes nothing over unsaved lines, into a file that is not UTF-8, or for a client that has gone', async () => {
  const latin = Buffer.from('caf\xe9', 'latin1');
  const { dir, connect, state, uriOf, read, nextDiff } = await setUp({ 'a.txt': 'a', 'b.txt': 'b', 'l.txt': latin });
  const client = await connect();
  const error = async (name, newText = 'new') => (await client.call('openDiff', { uri: uriOf(name), newText })).error;
  state.unsaved.set(path.join(dir, 'a.txt'), 'typed');
  expect((await error('a.txt')).message).toContain('the user has changed the same lines');
  expect((await error('l.txt')).message).toContain('is not UTF-8');
  expect((await error('b.txt', '[redacted-0123456789ab]')).message).toContain('stands for a secret');
  client.socket.send(
    JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'openDiff', params: { uri: uriOf('b.txt'), newText: '' } }),
  );
  await nextDiff();
  client.socket.close();
  await until(() => state.diffs.length === 0);
  expect([read('a.txt'), read('b.txt'), fs.readFileSync(path.join(dir, 'l.txt'))]).toEqual(['a', 'b', latin]);
});
