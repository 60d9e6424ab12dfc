import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { tempDir } from '../support/files.ts';
import { isolatedEnv, serve } from '../support/ide.ts';

const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
};

/** Node does not resolve `.localhost` names, so this connects to loopback and names the host in the header. */
async function ask(url: URL, target: string, headers = {}, method = 'GET') {
  const options = { host: '127.0.0.1', port: url.port, path: target, method, agent: false };
  const request = http.request({ ...options, headers: { host: url.host, ...headers } }).end();
  const [response, socket] = await Promise.race([once(request, 'response'), once(request, 'upgrade')]);
  socket?.destroy();
  return {
    status: response.statusCode,
    headers: response.headers,
    body: socket ? Buffer.of() : await buffer(response),
  };
}

async function signIn(url: URL) {
  const { headers } = await ask(url, `/${url.search}`);
  return { cookie: headers['set-cookie'][0].split(';')[0] };
}

describe('gomi serve', () => {
  const { env, dispose } = isolatedEnv();
  let server, url, cookie;
  beforeAll(async () => {
    server = await serve(env.HOME, env);
    url = server.url;
    cookie = await signIn(url);
  });
  afterAll(async () => {
    await server.stop();
    await dispose();
  });

  test('trades the token for a cookie that scripts cannot read, on a host name of its own', async () => {
    expect(url.hostname).toMatch(/^gomi-[0-9a-f]{16}\.localhost$/);
    const { status, headers } = await ask(url, `/${url.search}`);
    expect(status).toBe(302);
    expect(headers.location).toBe(`/?folder=${encodeURIComponent(env.HOME)}`);
    expect(headers['set-cookie'][0]).toContain('HttpOnly');
    expect((await ask(url, '/', cookie)).body.toString()).toContain('<title>Gomi IDE</title>');
    expect((await ask(url, '/', { ...cookie, ...UPGRADE, origin: url.origin })).status).toBe(101);
  });

  test.each([
    ['HTTP', {}],
    ['a WebSocket', UPGRADE],
  ])('refuses %s without the token, or with a foreign Host or Origin', async (_, kind) => {
    const status = async (target, headers) =>
      (await ask(url, target, { ...kind, origin: url.origin, ...headers })).status;
    for (const target of ['/', '/version', '/?token=wrong', `/vscode-remote-resource?path=${env.HOME}`]) {
      expect(await status(target, {})).toBe(401);
    }
    expect(await status('/', { cookie: `${cookie.cookie}x` })).toBe(401);
    for (const host of [`127.0.0.1:${url.port}`, `localhost:${url.port}`, 'example.invalid']) {
      expect(await status(`/${url.search}`, { ...cookie, host })).toBe(403);
    }
    for (const origin of ['http://example.invalid', `http://${url.hostname}:1`, 'null']) {
      expect(await status('/', { ...cookie, origin })).toBe(403);
    }
  });

  test('proxies nothing, and survives an address that is not one', async () => {
    expect((await ask(url, `/proxy/${url.port}/`, cookie)).status).toBe(404);
    expect((await ask(url, '*', cookie)).status).toBe(403);
    expect((await ask(url, '/static/%', cookie)).status).toBe(400);
    expect((await ask(url, '/version', cookie)).status).toBe(200);
  });

  test.runIf(process.platform === 'linux')('listens on loopback only', () => {
    const port = Number(url.port).toString(16).toUpperCase().padStart(4, '0');
    const tables = ['tcp', 'tcp6'].map((name) => `/proc/net/${name}`).filter((file) => fs.existsSync(file));
    const rows = tables
      .flatMap((file) => fs.readFileSync(file, 'utf8').split('\n'))
      .map((row) => row.trim().split(/\s+/));
    const bound = rows.filter(([, local, , state]) => state === '0A' && local.endsWith(port)).map(([, local]) => local);
    expect(bound).toContain(`0100007F:${port}`);
    expect(bound.filter((local) => !/^(0100007F|0{24}01000000):/.test(local))).toEqual([]);
  });

  test('keeps its name and the key of extensions’ secrets between launches, but not its token', async () => {
    const second = await serve(env.HOME, env);
    onTestFinished(() => second.stop());
    const key = (await ask(url, '/mint-key', cookie, 'POST')).body;
    expect(key).toHaveLength(32);
    expect((await ask(second.url, '/mint-key', await signIn(second.url), 'POST')).body).toEqual(key);
    expect((await ask(second.url, '/mint-key', {}, 'POST')).status).toBe(401);
    expect(second.url.hostname).toBe(url.hostname);
    expect(second.url.searchParams.get('token')).not.toBe(url.searchParams.get('token'));
  });

  test('names a missing folder, a bad port and a port that is taken', async () => {
    const gomi = (...args) => execa(dist.launcher, args, { env, extendEnv: false, reject: false });
    const taken = net.createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void taken.close());
    await once(taken, 'listening');
    const { port } = taken.address() as net.AddressInfo;
    const failure = (exitCode, text) => ({ exitCode, stdout: '', stderr: expect.stringContaining(text) });
    expect(await gomi('serve', path.join(env.HOME, 'nowhere'))).toMatchObject(failure(1, 'does not exist'));
    expect(await gomi('serve', env.HOME, '--port', '70000')).toMatchObject(failure(2, '0 to 65535'));
    expect(await gomi('serve', env.HOME, '--port', String(port))).toMatchObject(failure(1, `Port ${port} is in use`));
  });
});

describe('gomi DIR', () => {
  function launcher(extra = {}) {
    const { env, dispose, processes } = isolatedEnv(extra);
    onTestFinished(dispose);
    const gomi = (...args) => execa(dist.launcher, args, { env, extendEnv: false });
    return { gomi, processes, open: async (dir) => JSON.parse((await gomi(dir, '--json')).stdout) };
  }

  test('with no display prints the URL; launches share one server, which comes back on the same origin', async () => {
    const { gomi, open, processes } = launcher();
    const dir = path.join(tempDir({ 'a b#&%é/file': '' }), 'a b#&%é');
    const [first, second] = await Promise.all([open(dir), open(tempDir())]);
    expect(first.opened).toBe(false);
    expect(second.pid).toBe(first.pid);
    expect((await gomi('--dir', dir)).stdout).toBe(first.url);
    const url = new URL(first.url);
    expect(url.searchParams.get('folder')).toBe(dir);
    expect((await ask(url, '/', await signIn(url))).status).toBe(200);

    process.kill(first.pid, 'SIGKILL');
    await expect.poll(processes).toEqual([]);
    expect(new URL((await open(dir)).url).origin).toBe(url.origin);
  });

  test('gives the browser its own profile, and a token that works once', async () => {
    const bin = tempDir({ chromium: '#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n' });
    fs.chmodSync(path.join(bin, 'chromium'), 0o755);
    const { open } = launcher({ DISPLAY: ':unused', PATH: `${bin}:${process.env.PATH}` });
    const result = await open(tempDir());
    expect(result.opened).toBe(true);
    const file = path.join(bin, 'chromium.arguments');
    await expect
      .poll(() => fs.existsSync(file) && fs.readFileSync(file, 'utf8'))
      .toMatch(/--user-data-dir=.*workbench\/browser/);
    const url = new URL(/^--app=(.*)/.exec(fs.readFileSync(file, 'utf8'))![1]);
    expect(url.href).not.toBe(result.url);
    expect((await ask(url, `/${url.search}`)).status).toBe(302);
    expect((await ask(url, `/${url.search}`)).status).toBe(401);
  });
});
