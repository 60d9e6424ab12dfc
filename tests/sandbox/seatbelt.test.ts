// sandbox-exec exists only on macOS, so these tests read the profile that it would be given, and start nothing under it.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { seatbeltProfile } from '../../src/engine/sandbox/macos/profile.ts';
import { listeningIn } from '../../src/engine/sandbox/macos/seatbelt.ts';
import { machine } from './sandboxes.ts';

const FILES = {
  'user/project/node_modules/a.js': 'a',
  'user/.nvm/.npmrc': 'SECRET',
  'user/.npmrc': 'registry=https://npm.test\n_auth=SECRET\n',
  'user/.agent/auth.json': '{}',
};

async function opened(readOnly: boolean) {
  const made = machine(FILES);
  const sandbox = await made.open({
    confinement: 'seatbelt',
    readOnly,
    ignoredFolders: ['node_modules'],
    login: { config: [], tokens: ['.agent/auth.json'] },
    answers: { 'localhost:5432': false, 'localhost:6379': true },
    env: { API_KEY: 'SECRET', GOCACHE: made.user },
  });
  const launch = sandbox.launch(['/bin/sh']);
  const rules = fs.readFileSync(launch.args[1]!, 'utf8').split(/\n(?=\()/);
  /** What the last rule that covers a file says of an operation on it. */
  const may = (operation: string, file: string) =>
    rules
      .findLast((rule) => {
        const filters = [...rule.matchAll(/^ {2}\((subpath|literal) "(.*?)"\)/gm)];
        const covers = filters.some(
          ([, kind, named]) => file === named || (kind === 'subpath' && file.startsWith(`${named}/`)),
        );
        return covers && rule.split('\n')[0]!.includes(`file-${operation}*`);
      })
      ?.startsWith('(allow') ?? false;
  return { ...made, sandbox, launch, rules, may };
}

test('the profile opens the copy, the private folders and the tools, and nothing personal', async () => {
  const { sandbox, launch, rules, may, user, workspace, home } = await opened(false);
  expect(launch).toMatchObject({
    file: '/usr/bin/sandbox-exec',
    args: ['-f', expect.any(String), '/bin/sh'],
    cwd: sandbox.copy,
  });
  expect(rules.slice(0, 2)).toEqual(['(version 1)', '(deny default)']);
  const access = (file: string) => (may('read', file) ? 'r' : '') + (may('write', file) ? 'w' : '');
  const expected = {
    rw: [`${sandbox.copy}/a`, `${launch.env.HOME}/a`, `${launch.env.TMPDIR}/a`],
    r: ['/usr/bin/git', `${user}/.nvm/nvm.sh`],
    '': [
      `${workspace}/a`,
      `${user}/.ssh/id`,
      `${user}/.nvm/.npmrc`,
      `${home}/keys`,
      launch.args[1]!,
      '/private/tmp/a',
      `/System/Volumes/Data${user}/a`,
    ],
  };
  for (const [rights, files] of Object.entries(expected))
    for (const file of files) expect(access(file), file).toBe(rights);
  expect(rules.join()).not.toMatch(/SecurityServer|securityd|pasteboard|launchservices|lsopen|appleevent|procargs/);
  expect(
    rules.filter((rule) => rule.includes('network-outbound')).map((rule) => rule.replace(/\s+/g, ' ').trim()),
  ).toEqual([
    expect.stringMatching(
      /^\(allow network-outbound( \(remote unix-socket \(subpath "[^"]+\.gomi-ide\/[^"]+"\)\)){3}\)$/,
    ),
    '(allow network-outbound (remote ip "localhost:*"))',
    expect.stringMatching(/^\(deny network-outbound(?!.*:6379").* \(remote ip "localhost:5432"\)/),
  ]);
});

test('a sandbox has its own home folder, dependencies and proxy, and a read-only one cannot write its copy', async () => {
  const { sandbox, launch, may, user } = await opened(true);
  const { HOME, HTTPS_PROXY, GOCACHE } = launch.env;
  expect([may('read', `${sandbox.copy}/a`), may('write', `${sandbox.copy}/a`)]).toEqual([true, false]);
  expect(fs.readFileSync(`${sandbox.copy}/node_modules/a.js`, 'utf8')).toBe('a');
  expect(fs.readFileSync(`${HOME}/.npmrc`, 'utf8')).toBe('registry=https://npm.test\n');
  expect(fs.readFileSync(`${HOME}/.agent/auth.json`, 'utf8')).toBe('{}');
  expect(fs.readlinkSync(`${HOME}/.nvm`)).toBe(`${user}/.nvm`);
  expect(JSON.stringify(launch.env)).not.toContain('SECRET');
  expect(GOCACHE).toBeUndefined();
  expect(await (await fetch(HTTPS_PROXY!)).text()).toContain('Gomi: This proxy');
});

test('a path stays text in the profile, and an empty list makes no rule', () => {
  const profile = seatbeltProfile({
    readable: ['/a "b")(allow default)\\'],
    writable: [],
    hidden: [],
    secrets: [],
    closedPorts: [],
  });
  expect(profile).toContain(String.raw`(subpath "/a \"b\")(allow default)\\")`);
  const bare = profile.replace(/"(\\.|[^"\\])*"/g, '""');
  expect(bare.split('(').length).toBe(bare.split(')').length);
  expect(bare).not.toMatch(/\(allow default|^\((allow|deny)( file-(read|write)\*| network-\w+)+\)/m);
});

test("netstat's listening ports are read", () => {
  const table = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  192.0.2.1.50000        192.0.2.2.443          ESTABLISHED`;
  expect(listeningIn(table)).toEqual([5432, 3000]);
});
