import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { machine, sleeper } from './sandboxes.ts';

const FILES = {
  'user/project/node_modules/a/lib/deep/index.js': 'one',
  'user/.npm/_cacache/entry': 'cached',
  'user/.agent/config.json': '{}',
  'user/.agent/token.json': '{}',
};
const OPTIONS = {
  ignoredFolders: ['node_modules/'],
  login: { config: ['.agent/config.json'], tokens: ['.agent/token.json'] },
};

test('a reset leaves the kept process and its folder, and nothing else that a task left', async () => {
  const sandbox = await machine(FILES).open(OPTIONS);
  const { leaveThree, count } = sleeper();
  const agent = sandbox.spawn(['/bin/sh', '-c', `${leaveThree}; exec cat`]);
  await expect.poll(count).toBe(3);
  const places = '/tmp ~ ~/.agent ~/.npm /var/tmp /dev/shm /dev /run / ..';
  await sandbox.sh(`for dir in ${places}; do echo x > $dir/left; done
    mkdir -p /tmp/agent ~/go/mod; echo state > /tmp/agent/state; touch ~/go/mod/a; chmod -R a-w ~/go
    ln -s "$PWD" /tmp/link; echo work > work; cat node_modules/a/lib/deep/index.js`);

  expect(await sandbox.reset(agent)).toBe(true);
  expect(count()).toBe(0);
  expect(await sandbox.sh(`for dir in ${places}; do ls -d $dir/left $dir/go $dir/link 2>/dev/null; done; :`)).toBe('');
  expect(await sandbox.sh('cat /tmp/agent/state work ~/.agent/config.json')).toBe('state\nwork\n{}');
  agent.stdin.write('still here');
  expect(String(await once(agent.stdout, 'data'))).toBe('still here');

  expect(await sandbox.reset(undefined)).toBe(true);
  expect(await sandbox.reset(agent)).toBe(false);
});

test.each([
  'echo two > node_modules/a/lib/deep/index.js',
  'rm -r node_modules/a',
  'touch ~/.npm/_cacache/new',
  'echo [] > ~/.agent/config.json',
])('a sandbox is not as new after: %s', async (line) => {
  const sandbox = await machine(FILES).open(OPTIONS);
  await sandbox.sh(line);
  expect(await sandbox.reset(undefined)).toBe(false);
});

test.each(Object.keys(FILES).filter((file) => !file.includes('.npm')))(
  'a sandbox is not as new once the user has changed %s',
  async (file) => {
    const { root, open } = machine(FILES);
    const sandbox = await open(OPTIONS);
    expect(await sandbox.reset(undefined)).toBe(true);
    writeFiles(root, { [file]: '[]' });
    expect(await sandbox.reset(undefined)).toBe(false);
  },
);

test('a sandbox is not as new once a mount point has been removed from its copy, or it has closed', async () => {
  const sandbox = await machine(FILES).open(OPTIONS);
  expect(sandbox.mountPoints).toEqual(['node_modules']);
  fs.rmdirSync(path.join(sandbox.copy, 'node_modules'));
  expect(await sandbox.reset(undefined)).toBe(false);
  await sandbox.close();
  expect(await sandbox.reset(undefined)).toBe(false);
});
