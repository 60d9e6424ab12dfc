// The plugin against servers that know protocol version 1 and no more, and that guard nothing.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { removeLock, writeLock } from '../../src/bridge/protocol/lock-files.ts';
import { listen } from '../../src/bridge/server/listen.ts';
import { ompProject } from './omp-driver.ts';

const project = await ompProject({ 'a.kt': 'old\r\n', '.env': 'KEY=ENV_MARKER\n' });
const { dir, model, read } = project;
const omp = await project.start();
afterAll(() => project.dispose());

const uriOf = (name) => pathToFileURL(path.join(dir, name)).href;
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 3 } };
const write = (content) => ({ tool: 'write', args: { path: 'a.kt', content } });

async function connect(ideName: string, selection: object, openDiff?: object) {
  const capabilities = { openDiff: !!openDiff, diagnostics: true, executeCode: false };
  const results = {
    initialize: { ideName, ideVersion: '1', protocolVersion: 1, capabilities },
    getWorkspaceFolders: { folders: [uriOf('.')] },
    getOpenEditors: { editors: ['a.kt', '.env'].map((name) => ({ uri: uriOf(name), isActive: false })) },
    getCurrentSelection: { selection: { ...range, ...selection } },
    getDiagnostics: {
      diagnostics: [
        { uri: uriOf('.env'), range, severity: 'error', message: 'ENV_MARKER' },
        ...Array.from({ length: 5000 }, () => ({ uri: uriOf('a.kt'), range, severity: 'warning', message: 'Unused' })),
      ],
    },
    openDiff,
  };
  const listener = await listen('token', undefined, (socket) =>
    socket.on('message', (data: Buffer) => {
      const { id, method } = JSON.parse(data.toString());
      if (id) socket.send(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
    }),
  );
  const lockDir = path.join(project.home, '.omp', 'ide');
  const lock = { pid: process.pid, workspaceFolders: [dir], ideName, transport: 'ws', authToken: 'token' } as const;
  writeLock(lockDir, listener.port, lock);
  onTestFinished(() => {
    removeLock(lockDir, listener.port);
    listener.close();
  });
  expect(await omp.command('/ide')).toContain(`1. ${ideName}`);
  expect(await omp.command('/ide 1')).toContain(`Connected to ${ideName}`);
}

test('where the IDE has no diff, the context is guarded by the plugin and the edit is reviewed in the terminal', async () => {
  await connect('No Diff', { uri: uriOf('.env'), text: 'KEY=ENV_MARKER' });
  model.replies.push(write('new\n'));
  const [, question] = await Promise.all([omp.prompt('edit'), omp.answer('Accept')]);
  expect([question.title, read('a.kt')]).toEqual([expect.stringContaining('-old\n+new'), 'new\r\n']);
  expect(model.last().prompt).toContain('Open tabs: a.kt\nDiagnostics: warning 5000\n');
  expect(JSON.stringify(model.last().body)).not.toMatch(/ENV_MARKER|ide_open_diff|ide_get_symbols/);
  expect(await omp.command('/office more')).toContain('No Diff has no office');
});

test('where the IDE accepts a diff and does not write it, the plugin writes the accepted text', async () => {
  await connect('Plain', { uri: uriOf('a.kt'), text: 'new' }, { status: 'accepted', finalText: 'as changed\n' });
  model.replies.push(write('proposed\n'));
  await omp.prompt('edit');
  expect([read('a.kt'), model.result()]).toEqual(['as changed\r\n', expect.stringContaining('changes of their own')]);
  expect(await omp.command('/ide off')).toContain('Not connected');
});
