// Every server here is the test's own. Names under .test are resolved by the mock below, or by a mock proxy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { covers, nameOf, parseTarget } from '../../src/engine/sandbox/network/hosts.ts';
import { mirroredPorts } from '../../src/engine/sandbox/network/local-services.ts';
import { outerProxyFor } from '../../src/engine/sandbox/network/outer-proxy.ts';
import { findRegistries } from '../../src/engine/sandbox/network/registries.ts';
import { machine } from './sandboxes.ts';
import { serve } from './servers.ts';

const lookup = vi.hoisted(() => vi.fn(async (_name: string) => [{ address: '127.0.0.1', family: 4 }]));
vi.mock('node:dns/promises', () => ({ lookup }));

function user(...allowed: string[]) {
  const asked: string[] = [];
  return { asked, allowHost: async (host: string) => asked.push(host) > 0 && allowed.includes(host) };
}

test('the provider needs no question, and any other host does', async () => {
  const [provider, liked, other] = await Promise.all([serve(), serve({}, '127.0.0.2'), serve({}, '127.0.0.2')]);
  const { asked, allowHost } = user(`127.0.0.2:${liked.port}`);
  const { sh, fails } = await machine().open({ providerHosts: [`*.model.test:${provider.port}`], allowHost });

  expect(await sh(`curl -s -d hello http://api.model.test:${provider.port}/chat?a=b`)).toBe('got /chat?a=b hello');
  expect(await sh(`curl -s --proxytunnel http://api.model.test:${provider.port}/tunnelled`)).toBe('got /tunnelled');
  expect(
    await sh(`node -e "fetch('http://api.model.test:${provider.port}/n').then((r) => r.text()).then(console.log)"`),
  ).toBe('got /n');
  expect(asked).toEqual([]);

  expect(await sh(`curl -s -H 'Host: elsewhere.test' ${liked.url}/yes`)).toBe('got /yes');
  expect(liked.requests[0]?.headers.host).toBe(`127.0.0.2:${liked.port}`);
  expect(await sh(`curl -s ${other.url}`)).toBe(
    `Gomi: The user has not allowed this sandbox to reach 127.0.0.2:${other.port}.`,
  );
  expect(await fails(`curl -s --proxytunnel ${other.url}`)).toBe(true);
  expect(asked).toEqual([liked, other, other].map(({ port }) => `127.0.0.2:${port}`));

  expect(await fails(`curl -s --noproxy '*' ${liked.url}`)).toBe(true);
  expect([liked.requests.length, other.requests.length]).toEqual([1, 0]);
  expect(await sh("tail -n +3 /proc/net/dev | grep -v ' 0 *0 *0 *0 *0 *0 *0 *0 *0 *0 *0 ' | cut -d: -f1")).toBe('lo');
});

test('a refused name is not looked up, and an allowed one that leads to this machine needs its own answer', async () => {
  const local = await serve();
  const { asked, allowHost } = user(`liked.test:${local.port}`);
  const { sh } = await machine().open({ allowHost });
  expect(await sh(`curl -s http://refused.test:${local.port}`)).toContain('has not allowed');
  expect(lookup).not.toHaveBeenCalledWith('refused.test', expect.anything());
  expect(await sh(`curl -s http://liked.test:${local.port}`)).toContain(`to reach localhost:${local.port}`);
  expect(asked.at(-1)).toBe(`localhost:${local.port}`);
  expect(local.requests).toEqual([]);
});

test('a large answer arrives whole, a server that is down is named, and closing ends an open question', async () => {
  const provider = await serve({ '/big': Buffer.alloc(20_000_000) });
  const asked = Promise.withResolvers<void>();
  const sandbox = await machine().open({
    providerHosts: [`model.test:${provider.port}`, `down.test:${provider.port}`],
    allowHost: () => new Promise(() => asked.resolve()),
  });
  for (const how of ['', '--proxytunnel'])
    expect(await sandbox.sh(`curl -s ${how} http://model.test:${provider.port}/big | wc -c`)).toBe('20000000');
  lookup.mockRejectedValueOnce(new Error('no such name'));
  expect(await sandbox.sh(`curl -s http://down.test:${provider.port}`)).toBe('Gomi could not connect: no such name.');
  const waiting = sandbox.fails('curl -s http://waiting.test');
  await asked.promise;
  await sandbox.close();
  expect(await waiting).toBe(true);
});

test("a local service asks under the machine's name, and is on localhost once it is allowed", async () => {
  const [liked, other] = await Promise.all([serve(), serve()]);
  const { asked, allowHost } = user(`localhost:${liked.port}`);
  const { open } = machine();
  const first = await open({ allowHost });
  expect(await first.fails(`curl -s ${liked.url}`)).toBe(true);
  expect(await first.sh(`curl -s http://host.gomi.internal:${liked.port}/a`)).toBe('got /a');
  expect(asked).toEqual([`localhost:${liked.port}`]);

  // The second answer has been taken back since the sandbox was opened.
  const answers = { [`localhost:${liked.port}`]: true, [`localhost:${other.port}`]: true };
  const second = await open({ allowHost, answers });
  expect(await second.sh(`curl -s http://localhost:${liked.port}/b`)).toBe('got /b');
  expect(await second.fails(`curl -s ${other.url}`)).toBe(true);
  expect(other.requests).toEqual([]);
});

test("a running database is on the sandbox's localhost unless it was refused, and a development server is not", () => {
  expect(mirroredPorts(new Map([[6379, false]]), [3000, 5173, 5432, 6379, 8080])).toEqual([5432]);
});

test("two sandboxes and the user each have a server on one port, and a trial's server is published", async () => {
  const users = await serve();
  const { open } = machine();
  const script = `http.createServer((_, r) => r.end(process.argv[1])).listen(${users.port}, () => console.log())`;
  const sandboxes = await Promise.all([open(), open({ publishPorts: true })]);
  const { file, args } = sandboxes[1].launch(['/bin/sh', '-c', 'echo ready; exec cat']);
  const terminal = spawn(file, args);
  let shown = '';
  terminal.stdout.on('data', (bytes) => (shown += bytes));
  await expect.poll(() => shown).toContain('ready');

  for (const [index, sandbox] of sandboxes.entries())
    await once(sandbox.spawn(['node', '-e', script, `#${index}`]).stdout, 'data');
  expect(await Promise.all(sandboxes.map(({ sh }) => sh(`curl -s ${users.url}`)))).toEqual(['#0', '#1']);
  expect(users.requests).toEqual([]);
  await expect.poll(() => shown).toMatch(/is taken on this machine. Open \S+ instead/);
  expect(await (await fetch(/Open (\S+)/.exec(shown)![1]!)).text()).toBe('#1');
});

test("connections go through the user's proxy, whose login stays outside", async () => {
  const [proxy, near] = await Promise.all([serve(), serve()]);
  const url = proxy.url.replace('//', '//me:p%40ss@');
  const { sh } = await machine().open({
    env: { HTTP_PROXY: url, https_proxy: url, NO_PROXY: '.near.test' },
    providerHosts: ['http://far.test', `a.near.test:${near.port}`],
  });
  expect(await sh('curl -s http://far.test/a')).toBe('got http://far.test/a');
  expect(await sh('curl -s --proxytunnel http://far.test/a')).toBe('tunnel to far.test:80');
  expect(await sh(`curl -s http://a.near.test:${near.port}/b`)).toBe('got /b');
  expect(await sh('curl -s http://refused.test')).toContain('has not allowed');
  const login = `Basic ${btoa('me:p@ss')}`;
  expect(proxy.requests.map(({ headers }) => headers['proxy-authorization'])).toEqual([login, login]);
  expect(await sh('env')).not.toContain('me:');
});

test.each([
  ['corp.test', 'a.corp.test', true],
  ['corp.test', 'notcorp.test', false],
  ['*.corp.test, other.test', 'corp.test', true],
  ['corp.test:8080', 'corp.test:443', false],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/8,10.0.0.0/99', 'corp.test', false],
  ['*', 'corp.test', true],
  ['', 'corp.test', false],
])('no_proxy=%s sends %s directly: %s', (no_proxy, host, direct) => {
  expect(!outerProxyFor({ https_proxy: 'proxy.test:3128', no_proxy }, parseTarget(host)!, 'https')).toBe(direct);
});

test('one place has one name', async () => {
  const name = (text: string) => (parseTarget(text) ? nameOf(parseTarget(text)!) : undefined);
  for (const text of ['127.1:80', '[::1]:80', 'http://0x7f000001/', 'LOCALHOST.:80', 'app.localhost:80', '0:80'])
    expect(name(text)).toBe('localhost:80');
  expect(['', 'a b', 'a.test:0', 'a.test:99999', 'ftp://a.test', 'a,b'].map(name)).toEqual(Array(6).fill(undefined));
  expect(covers(parseTarget('*.a.test')!, parseTarget('nota.test')!)).toBe(false);
  const texts = fc.oneof(
    fc.string(),
    fc.webUrl(),
    fc.webAuthority({ withIPv6: true, withPort: true, withIPv4Extended: true }),
  );
  await fc.assert(
    fc.property(texts, (text) => {
      const first = name(text);
      if (first) expect(name(first)).toBe(first);
    }),
    { seed: 1, numRuns: 500 },
  );
});

const SETTINGS = {
  'user/.npmrc':
    '\uFEFFregistry=https://npm.test/\r\n//npm.test/:_authToken=SECRET\r\n; registry=https://old.test\r\n@a:registry = https://me:SECRET@scoped.test\r\n',
  'user/.config/pip/pip.conf':
    '[global]\nindex-url = https://me:SECRET@pip.test/simple\nextra-index-url =\n  https://extra.test:8443/simple\nproxy = http://SECRET.test\n',
  'user/.config/go/env': 'GOPROXY=https://go.test,direct\nGOAUTH=SECRET\n',
  'user/.cargo/config.toml':
    '[source.crates-io]\nreplace-with = "own"\n[registries.own]\nindex = "sparse+https://cargo.test/"\ntoken = "SECRET"\n[env]\nindex = "SECRET"\n',
  'user/.m2/settings.xml':
    '<settings><servers><password>SECRET</password></servers><mirrors><mirror><mirrorOf>*</mirrorOf><url>https://maven.test/</url></mirror></mirrors></settings>',
  'user/project/.npmrc': '@b:registry=http://project.test\n',
};

test("the registries are those of the user's settings, which a sandbox sees without credentials", async () => {
  const { env, workspace, open } = machine(SETTINGS);
  const hosts = findRegistries({ ...env, UV_INDEX: 'own=https://uv.test' }, workspace).places.map((place) =>
    nameOf(parseTarget(place)!),
  );
  const secure = ['npm', 'scoped', 'pip', 'uv', 'go', 'cargo', 'maven'].map((name) => `${name}.test:443`);
  expect(hosts).toEqual(expect.arrayContaining([...secure, 'extra.test:8443', 'project.test:80']));
  expect(hosts.join()).not.toMatch(/secret|old\.test|registry\.npmjs|proxy\.golang|crates\.io|maven\.org/);

  const { sh } = await open({}, { '.npmrc': 'registry=http://planted.test\n' });
  const seen = await sh('cd; cat .npmrc .config/pip/pip.conf .config/go/env .cargo/config.toml .m2/settings.xml');
  expect(seen).toContain('@a:registry = https://scoped.test');
  expect(seen).not.toContain('SECRET');
  expect(await sh('curl -s http://planted.test')).toContain('has not allowed');
});

test('no line of a settings file is lent unless it names a registry', async () => {
  const { env, workspace, user: home } = machine();
  const line = fc.constantFrom(
    'registry=https://a.test',
    '[x]',
    '',
    '_auth=SECRET',
    '  _password = SECRET',
    '//a.test/:_authToken=SECRET',
    'registry=https://u:SECRET@a.test',
    '# SECRET',
    'SECRET',
  );
  await fc.assert(
    fc.property(fc.array(line), fc.constantFrom('\n', '\r\n'), (lines, end) => {
      fs.writeFileSync(path.join(home, '.npmrc'), lines.join(end));
      expect(findRegistries(env, workspace).files.get(path.join(home, '.npmrc'))).toMatch(
        /^(registry=https:\/\/a\.test\n)*$/,
      );
    }),
    { seed: 1 },
  );
});
