import { spawn } from 'node:child_process';
import net from 'node:net';
import path from 'node:path';
import { once } from 'node:events';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/platform/programs.ts';
import { tempDir } from '../support/files.ts';
import { isolatedEnv, serve } from '../support/ide.ts';
import { needPrograms } from '../support/screen.ts';

/** The tunnel's near end has the server's port number, so on one machine it needs another loopback address. */
const NEAR_END = '127.0.0.2';

const accepts = (host: string, port: string) => () => {
  const socket = net.connect(Number(port), host);
  return once(socket, 'connect').then(
    () => socket.destroy() && true,
    () => false,
  );
};

test('gomi serve works through a forwarded SSH port, and outlives a dropped tunnel', async () => {
  needPrograms({ ssh: 'openssh-client', sshd: 'openssh-server' });
  const dir = tempDir({ 'far.txt': 'on the bigger machine\n' });
  const { env, dispose } = isolatedEnv();
  onTestFinished(dispose);
  const { url } = await serve(dir, env);

  // A server of the test's own, which ssh starts on a pipe: it listens on no port and knows one made-up account.
  const keys = tempDir({ passwd: 'made-up:*:1234:1234::/:/bin/sh\n' });
  const asAccount = ['--dev-bind', '/', '/', '--unshare-user', '--uid', '1234', '--gid', '1234', '--die-with-parent'];
  asAccount.push('--ro-bind', `${keys}/passwd`, '/etc/passwd');
  for (const name of ['host', 'user'])
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path.join(keys, name)]);
  const { stdout: sshd } = await execa('which', ['sshd']);
  const options = [
    `ProxyCommand=${sshd} -i -f /dev/null -h ${keys}/host -o AuthorizedKeysFile=${keys}/user.pub -o StrictModes=no`,
    `IdentityFile=${keys}/user`,
    'IdentitiesOnly=yes',
    'BatchMode=yes',
    'StrictHostKeyChecking=no',
    'UserKnownHostsFile=/dev/null',
  ].flatMap((option) => ['-o', option]);
  async function forward() {
    const args = [
      '-F',
      '/dev/null',
      ...options,
      '-N',
      '-L',
      `${NEAR_END}:${url.port}:127.0.0.1:${url.port}`,
      'made-up@far',
    ];
    const ssh = spawn('bwrap', [...asAccount, 'ssh', ...args], {
      env: { ...env, SHELL: '/bin/sh' },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    await expect.poll(accepts(NEAR_END, url.port)).toBe(true);
    return ssh;
  }
  const tunnel = await forward();

  const browser = await chromium.launch({
    executablePath: findProgram('chromium'),
    args: [`--host-resolver-rules=MAP ${url.hostname} ${NEAR_END}`],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  expect(await (await page.goto(url.href))!.serverAddr()).toMatchObject({ ipAddress: NEAR_END });
  await page.locator('.explorer-item', { hasText: 'far.txt' }).click();
  await page.locator('.view-line', { hasText: /bigger.machine/ }).click();

  tunnel.kill();
  await expect.poll(accepts(NEAR_END, url.port)).toBe(false);
  await page.keyboard.type(', still');
  await forward();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await page.keyboard.press('Control+s');
  await expect.poll(async () => (await execa('cat', [path.join(dir, 'far.txt')])).stdout).toContain(', still');
});
