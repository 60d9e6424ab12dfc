import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { loginAdvice } from '../../src/engine/checks/causes.ts';
import { requireTools } from '../sandbox/sandboxes.ts';
import { task, withGomi } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';

requireTools();

test.each([
  ['npm', 'package.json', '{"dependencies": {"private": "1.0.0"}}'],
  ['pip', 'requirements.txt', 'private'],
  ['Go', 'go.mod', 'module app\ngo 1.19\nrequire go.test/private v1.0.0'],
])('a registry that wants a login from %s is named as the cause, and no repair is tried', async (_, file, text) => {
  const server = http.createServer((_request, response) => response.writeHead(401).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://user:secret@127.0.0.1:${(server.address() as AddressInfo).port}`;
  const gomi = withGomi(tempDir(), { NPM_CONFIG_REGISTRY: url, PIP_INDEX_URL: url, GOPROXY: url, GOSUMDB: 'off' });
  const run = await gomi.runPlan([task('a')], `echo '${text}' > ${file}`, '--check', 'true');
  expect(run.check).toBe('failed');
  expect(run.stderr).toMatch(/registry asks for a login.*Install the package there yourself/);
  expect(run.stderr).not.toContain('Fix what the check found');
});

test("a test's own 401 is not taken for a registry's", () => {
  expect(loginAdvice('not ok 1 - GET /me\n  expected 200, got 401 Unauthorized')).toBeUndefined();
  expect(loginAdvice('npm error 404 Not Found - GET https://registry.test/@acme%2fui')).toContain('If that package');
});
