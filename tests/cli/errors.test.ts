import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createRpcServer } from '../../src/engine/server/rpc-server.ts';
import { engineAddress, gomiHome, workspaceStateDir } from '../../src/platform/home.ts';
import { task, withGomi } from '../support/engine.ts';
import { readFiles, tempDir } from '../support/files.ts';
import { SHOP } from '../support/shop.ts';

test('an unreachable endpoint is a clear error and changes nothing', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = `http://127.0.0.1:${(server.address() as net.AddressInfo).port}/v1`;
  server.close();
  const dir = tempDir(SHOP);
  const gomi = withGomi(dir, { GOMI_CLOUD_LLM_ENDPOINT: endpoint, GOMI_CLOUD_LLM_MODEL: 'any' });
  const run = await gomi.json('run', 'Anything', '--trust', '--yes');
  expect(run).toMatchObject({ status: 'failed', files: [], exitCode: 1 });
  expect(run.error).toContain(`Cannot reach the model at ${endpoint} (connect ECONNREFUSED`);
  expect(readFiles(dir)).toEqual(SHOP);
});

test('bad input is refused with its cause before anything starts', async () => {
  const dir = tempDir(SHOP);
  const gomi = withGomi(dir);
  const errorOf = async (result) => {
    expect(await result).toMatchObject({ status: 'failed', exitCode: 1 });
    return (await result).error;
  };
  expect(await errorOf(gomi.runPlan([task('a', 'qa', 'b'), task('b', 'qa', 'a')], 'touch x'))).toContain(
    'cycle: a → b → a',
  );
  expect(await errorOf(gomi.json('run', 'x', '--dir', path.join(dir, 'gone')))).toContain(`${dir}/gone does not exist`);
  expect(await errorOf(gomi.json('run', 'x', '--plan', 'gone.json'))).toContain('Cannot read the plan file');
  expect(await errorOf(gomi.json('run', ' '))).toContain('request: it is empty');
  expect(await errorOf(gomi.json('run', 'x', '--agent-command', 'touch x'))).toContain('--trust');
  expect(await errorOf(gomi.json('run', 'x', '--trust', '--route', 'openai-compatible-api'))).toContain(
    'GOMI_CLOUD_LLM_ENDPOINT',
  );
  expect(await gomi.json('apply', '7')).toMatchObject({ exitCode: 1, error: expect.stringContaining('no run "7"') });
  expect((await gomi.cli('runs', '--json')).stdout).toBe('[]\n');
  expect(readFiles(dir)).toEqual(SHOP);
});

test('wrong usage exits with 2', async () => {
  const gomi = withGomi(tempDir());
  for (const args of [
    ['run'],
    ['run', 'x', '--concurrency', '0'],
    ['run', 'x', '--route', 'nope'],
    ['runs', '--nope'],
  ]) {
    expect((await gomi.cli(...args)).exitCode, args.join(' ')).toBe(2);
  }
});

test('without a terminal, a question fails at once and names the option that answers it', async () => {
  const gomi = withGomi(tempDir(SHOP));
  await gomi.cli('config', 'trusted', 'true');
  const args = ['run', 'x', '--plan', gomi.planFile([task('a'), task('b')]), '--agent-command', 'touch x'];
  expect((await gomi.json(...args)).error).toContain('--yes');
  const run = await gomi.json(...args, '--yes');
  expect(run.error).toMatch(/`npm test`.*--check CMD or --no-check/);
  expect(run.stderr).not.toContain('Task a\n');
});

test("an agent's control characters never reach the terminal", async () => {
  const gomi = withGomi(tempDir());
  const { stdout, stderr } = await gomi.cli(
    'run',
    'x',
    '--trust',
    '--yes',
    '--plan',
    gomi.planFile([task('a')]),
    '--agent-command',
    String.raw`touch "$(printf 'a\033[2Jb')"; printf 'safe\rnot'`,
  );
  expect(stdout).toContain('a�[2Jb');
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
});

test('doctor reports the sandbox, the storage and the missing model', async () => {
  const { stdout, exitCode } = await withGomi(tempDir()).cli('doctor');
  expect(stdout).toMatch(/✓ OMP +omp\/18\.2\.3/);
  expect(stdout).toMatch(/✓ Storage +[\d.]+ MB/);
  expect(stdout).toMatch(/✗ Model .*GOMI_CLOUD_LLM_ENDPOINT/);
  expect(exitCode).toBe(0);
});

test('a plan file in another encoding is refused, not misread', async () => {
  const plan = JSON.stringify({ tasks: [{ ...task('a'), title: 'Café' }] });
  const dir = tempDir({
    'latin.json': Buffer.from(plan, 'latin1'),
    'wide.json': Buffer.from(`\uFEFF${plan}`, 'utf16le'),
  });
  const gomi = withGomi(dir);
  for (const file of ['latin.json', 'wide.json']) {
    expect((await gomi.json('run', 'x', '--plan', file)).error).toMatch(/plan file.*is not UTF-8 text/);
  }
});

test('a folder named package.json is no obstacle', async () => {
  const { exitCode, stderr } = await withGomi(tempDir({ 'package.json/notes.txt': '' })).cli('runs');
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
});

test('a warning names its file once', async () => {
  const gomi = withGomi(tempDir({ 'a.txt': 'one\r\ntwo\r\n' }));
  const agent = String.raw`printf 'one\nthree\n' > a.txt`;
  const { stdout } = await gomi.cli(
    'run',
    'x',
    '--trust',
    '--plan',
    gomi.planFile([task('a')]),
    '--agent-command',
    agent,
  );
  expect(stdout).toContain('\nNote: a.txt had its line endings changed');
});

test('a command ends, with the reason, when the engine refuses its greeting', async () => {
  const dir = tempDir();
  const gomi = withGomi(dir);
  const stateDir = workspaceStateDir(gomiHome(gomi.env), dir);
  fs.mkdirSync(stateDir, { recursive: true });
  const hello = () => Promise.reject(new Error('Not today.'));
  await using engine = createRpcServer(() => ({ hello }) as never).listen(engineAddress(stateDir));
  await once(engine, 'listening');
  expect(await gomi.cli('runs')).toMatchObject({ exitCode: 1, stderr: 'gomi: Not today.\n' });
});
