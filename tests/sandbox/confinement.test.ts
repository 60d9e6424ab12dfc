// What a program inside can see and change, shown with files and sockets that these tests make.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/platform/programs.ts';
import { detectConfinement } from '../../src/engine/sandbox/open-sandbox.ts';
import { readFiles, tempDir, writeFiles } from '../support/files.ts';
import { machine, sleeper } from './sandboxes.ts';

/** A folder with a `bwrap` that does `line` for the arguments that match, and is the real one otherwise. */
function bwrapThat(pattern: string, line: string) {
  const bin = tempDir({
    bwrap: `#!/bin/sh\ncase "$*" in ${pattern}) ${line};; esac\nexec ${findProgram('bubblewrap')} "$@"\n`,
  });
  fs.chmodSync(path.join(bin, 'bwrap'), 0o755);
  return bin;
}

async function listenAt(address: string) {
  const server = net.createServer((socket) => socket.end());
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  return address;
}

const CONNECT = `const place = process.argv[1].replace(/^@/, '\\0');
  net.connect({ path: place }).on('connect', () => console.log('reached')).on('error', () => console.log('no')).end()`;

test("the copy stands at the workspace's path, and nothing else outlives the sandbox", async () => {
  const { root, user, workspace, home, open } = machine({ 'user/project/a.txt': 'mine', 'user/notes': 'mine' });
  const before = readFiles(root);
  const sandbox = await open({}, { 'a.txt': 'copy' });
  expect(
    await sandbox.sh(`pwd; cat a.txt; echo new > ${workspace}/a.txt; echo x > ${user}/notes; echo x > /tmp/t`),
  ).toBe(`${workspace}\ncopy`);
  expect(await sandbox.sh('for dir in /usr /etc /opt /sys /run/gomi; do [ ! -w $dir ] || echo $dir; done')).toBe('');
  expect(await sandbox.sh('grep -E "^(CapEff|NoNewPrivs)" /proc/self/status')).toMatch(/^CapEff:\t0+\nNoNewPrivs:\t1$/);
  expect(await (await open()).fails('ls /tmp/t')).toBe(true);
  await sandbox.close();
  expect(readFiles(sandbox.copy)).toEqual({ 'a.txt': 'new\n' });
  expect(Object.entries(readFiles(root)).filter(([file]) => !file.includes('.gomi-ide'))).toEqual(
    Object.entries(before),
  );
  expect(fs.readdirSync(home).filter((name) => name.startsWith('scratch'))).toHaveLength(1);
});

test('a read-only copy cannot be changed, nor can its dependencies', async () => {
  const { open } = machine({ 'user/project/node_modules/a.js': 'a' });
  const { sh, fails } = await open({ readOnly: true, ignoredFolders: ['node_modules'] }, { b: 'b' });
  expect(await sh('cat node_modules/a.js b')).toBe('ab');
  for (const line of ['touch c', 'rm b', 'touch node_modules/c']) expect(await fails(line), line).toBe(true);
});

test('no credential is in reach, while the toolchains beside them work', async () => {
  const secrets = [
    '.ssh/id_ed25519',
    '.aws/credentials',
    '.netrc',
    '.docker/config.json',
    '.gomi-ide/keys.json',
    '.cargo/credentials.toml',
    '.nvm/.npmrc',
    '.nvm/versions/node/v1/etc/npmrc',
    '.local/share/keyrings/login',
    'other-project/.env',
    'project/.env',
    '../elsewhere/key',
  ];
  const { root, user, env, open } = machine({
    ...Object.fromEntries(secrets.map((name) => [`user/${name}`, 'SECRET'])),
    'user/.local/lib/tool.txt': 'tool works',
    'user/.local/bin/tool': '#!/bin/sh\ncat ~/.local/lib/tool.txt',
    'user/company.pem': 'certificate',
  });
  fs.chmodSync(`${user}/.local/bin/tool`, 0o755);
  fs.symlinkSync(`${user}/.ssh`, `${user}/project/node_modules`);
  const tokens = [
    'OPENAI_API_KEY',
    'NPM_TOKEN',
    'CARGO_REGISTRY_TOKEN',
    'SSH_AUTH_SOCK',
    'DOCKER_HOST',
    'DBUS_SESSION_BUS_ADDRESS',
    'GOMI_HOME',
  ];
  const { sh } = await open({
    ignoredFolders: ['node_modules'],
    env: {
      ...Object.fromEntries(tokens.map((name) => [name, 'SECRET'])),
      PIP_INDEX_URL: 'https://me:SECRET@pip.test/',
      PATH: `${user}/.local/bin:${user}:${env.PATH}`,
      NODE_EXTRA_CA_CERTS: `${user}/company.pem`,
    },
  });
  expect(await sh('tool; cat $NODE_EXTRA_CA_CERTS')).toBe('tool workscertificate');
  expect(await sh(`grep -Rl SECRET ${root} /run; :`)).toBe('');
  expect(await sh('cat /proc/[0-9]*/environ; :')).toMatch(/^(?!.*SECRET).*PIP_INDEX_URL=https:\/\/pip.test/s);
});

test('no socket is in reach, even in a folder that is shown, and no process', async () => {
  const { user, home, root, open } = machine({
    'user/.nvm/nvm.sh': '',
    'user/.docker/a': '',
    'user/project/node_modules/a': '',
  });
  const names = [
    `${home}/engine.sock`,
    `${user}/.docker/docker.sock`,
    `${root}/bus`,
    `${user}/.nvm/early.sock`,
    `${user}/project/node_modules/a.sock`,
  ];
  const sockets = await Promise.all([...names, `\0${root}/abstract`].map(listenAt));
  const { run, sh, spawn } = await open({ ignoredFolders: ['node_modules'] });
  sockets.push(await listenAt(`${user}/.nvm/late.sock`));
  const reach = async (socket: string) => (await run('node', '-e', CONNECT, socket.replace('\0', '@'))).stdout;
  expect(await Promise.all(sockets.map(reach))).toEqual(sockets.map(() => 'no'));

  await once(
    spawn(['node', '-e', "net.createServer((s) => s.end()).listen('/tmp/own.sock', () => console.log())"]).stdout,
    'data',
  );
  expect(await reach('/tmp/own.sock')).toBe('reached');
  expect(await sh('ls /run')).toBe('gomi');
  expect(await sh('cat /proc/[0-9]*/cmdline')).not.toContain('vitest');
});

test("a route sees its own login alone, and only its tokens' changes are kept", async () => {
  const files = {
    '.one/config.json': '{"a":1}',
    '.one/auth.json': '{"token":1}',
    '.one/history': 'private',
    '.two/auth.json': '{}',
  };
  const { user, open } = machine();
  writeFiles(user, files);
  const { sh, close } = await open({
    login: { config: ['.one/config.json', '.one/missing'], tokens: ['.one/auth.json'] },
  });
  expect(await sh('cd; find .one .two -type f 2>/dev/null | sort')).toBe('.one/auth.json\n.one/config.json');
  await sh(`cd ~/.one; echo hook > config.json; printf '{"token":2}' > new; mv new auth.json`);
  await expect.poll(() => fs.readFileSync(`${user}/.one/auth.json`, 'utf8')).toBe('{"token":2}');
  await sh(`printf '{"tok' > ~/.one/auth.json`);
  await close();
  expect(readFiles(user)).toEqual({ ...files, '.one/auth.json': '{"token":2}' });

  const linking = await open({ login: { config: [], tokens: ['.one/auth.json'] } });
  await linking.sh(`ln -sf ${user}/.two/auth.json ~/.one/auth.json`);
  await linking.close();
  expect(fs.readFileSync(`${user}/.one/auth.json`, 'utf8')).toBe('{"token":2}');
  await expect(open({ login: { config: ['../up'], tokens: [] } })).rejects.toThrow('inside the home folder');
});

describe.each(['overlays', 'a bubblewrap without overlays', 'no sandbox'])('with %s', (kind) => {
  function project() {
    const made = machine({
      'user/project/node_modules/a/index.js': 'one',
      'user/project/local/index.js': 'original',
      'user/project/.venv/pyvenv.cfg': '',
      'user/project/dist/built.js': '',
      'user/.npm/_cacache/entry': 'cached',
    });
    fs.symlinkSync(`${made.workspace}/local`, `${made.workspace}/node_modules/local`);
    writeFiles(made.workspace, { '.venv/bin/pip': `#!${made.workspace}/.venv/bin/python\n` });
    const old = bwrapThat('*-overlay*', 'echo "bwrap: Unknown option --overlay-src" >&2; exit 1');
    const options = {
      ignoredFolders: ['node_modules/', '.venv/', 'dist/'],
      confinement: kind === 'no sandbox' ? ('none' as const) : ('bubblewrap' as const),
      env: kind.includes('without') ? { PATH: `${old}:${made.env.PATH}` } : made.env,
    };
    return { ...made, open: () => made.open(options, { 'local/index.js': 'copied' }) };
  }

  test("an install changes the sandbox's dependencies, and never the user's", async () => {
    const { workspace, user, open } = project();
    const before = [readFiles(workspace), readFiles(`${user}/.npm`)];
    const [first, second] = await Promise.all([open(), open()]);
    expect(await first.sh('cat node_modules/*/index.js; head -1 .venv/bin/pip; ls')).toBe(
      `onecopied#!${first.cwd}/.venv/bin/python\nlocal\nnode_modules`,
    );
    await first.sh(
      'echo x > node_modules/local/index.js; echo two > node_modules/a/index.js; rm -r node_modules/* .venv/*',
    );
    if (kind === 'overlays') expect(await first.sh('cat ~/.npm/_cacache/entry')).toBe('cached');
    if (kind !== 'no sandbox') {
      await first.sh('echo x > ~/.npm/_cacache/entry');
      expect((await first.sh('cat /proc/mounts')).includes(`${workspace}/node_modules overlay`)).toBe(
        kind === 'overlays',
      );
      expect([await first.reset(undefined), await second.reset(undefined)]).toEqual([false, true]);
    }
    expect(await second.sh('cat node_modules/a/index.js')).toBe('one');
    await first.close();
    expect([readFiles(workspace), readFiles(`${user}/.npm`)]).toEqual(before);
    expect(readFiles(first.copy)).toEqual({ 'local/index.js': 'x\n' });
  });

  test('closing ends every process, and removes links without following them', async () => {
    const { root, open } = project();
    writeFiles(root, { 'kept/marker': 'here' });
    const { leaveThree, count } = sleeper();
    const sandbox = await open();
    await sandbox.sh(
      `ln -s ${root}/kept ${sandbox.temp.inside}/link; ln -s ${root}/kept node_modules/link; ${leaveThree}`,
    );
    await expect.poll(count).toBe(3);
    await sandbox.close();
    expect(count()).toBe(0);
    expect(readFiles(`${root}/kept`)).toEqual({ marker: 'here' });
    expect(() => sandbox.spawn(['true'])).toThrow('has closed');
  });
});

test('an active environment outside the workspace takes an install too, and keeps none of it', async () => {
  const { root, open } = machine({ 'envs/app/pyvenv.cfg': '' });
  const { sh } = await open({ env: { VIRTUAL_ENV: `${root}/envs/app` } });
  expect(await sh('cd $VIRTUAL_ENV; touch new; ls')).toBe('new\npyvenv.cfg');
  expect(fs.readdirSync(`${root}/envs/app`)).toEqual(['pyvenv.cfg']);
});

test('where bubblewrap is missing or cannot work, there is no sandbox and the reason is given', async () => {
  expect(await detectConfinement(process.env)).toMatchObject({ confinement: 'bubblewrap' });
  expect(await detectConfinement({ PATH: tempDir() })).toEqual({
    confinement: 'none',
    detail: expect.stringContaining('install bubblewrap'),
  });
  const PATH = bwrapThat('*', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  expect(await detectConfinement({ PATH })).toEqual({
    confinement: 'none',
    detail: expect.stringMatching(/uid map.*AppArmor/),
  });
  await expect(machine().open({ env: { PATH } })).rejects.toThrow(
    'The sandbox did not start: bwrap: setting up uid map',
  );
});
