import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import ompManifest from '../../build/omp/package.json' with { type: 'json' };
import { DEMO_REQUEST } from '../../src/common/run/demo.ts';
import { readFiles, tempDir, tempRepository } from '../support/files.ts';
import { isolatedEnv, startIde } from '../support/ide.ts';
import { openPane } from '../support/office.ts';
import { SHOP, SHOP_CHANGED, SHOP_REQUEST, startShopModel } from '../support/shop.ts';

/** Real OMP agents propose a change through an installed `gomi`, and it is reviewed and approved in its IDE. */
export async function runMainJob(launcher: string) {
  const dir = tempRepository(SHOP);
  const before = readFiles(dir);
  const model = await startShopModel();
  const ide = await startIde(dir, { launcher, env: model.env });
  try {
    const run = await ide.gomi('run', SHOP_REQUEST, '--route', 'openai-compatible-api', '--trust', '--yes', '--json');
    expect(JSON.parse(run.stdout), run.stderr).toMatchObject({ status: 'proposed', check: 'passed' });
    const office = await openPane(ide);
    await office.review();
    expect(readFiles(dir)['src/tax.js']).toBe(before['src/tax.js']);
    await office.approve();
    expect(readFiles(dir)).toMatchObject(SHOP_CHANGED);

    const product = path.resolve(fs.realpathSync(launcher), '../..');
    const engines = ide.processes().map((pid) => fs.promises.readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => ''));
    expect((await Promise.all(engines)).filter((line) => line.includes('engine.mjs'))).toEqual([
      expect.stringContaining(`${product}/lib/engine.mjs`),
    ]);
  } finally {
    await ide.stop();
  }
}

/** The demo, and OMP's start, where there is no network at all. */
export async function runWithoutNetwork(launcher: string) {
  const dir = tempDir();
  fs.cpSync(path.resolve(fs.realpathSync(launcher), '../../resources/sample'), dir, { recursive: true });
  const { env, dispose } = isolatedEnv();
  onTestFinished(dispose);
  const offline = ['--dev-bind', '/', '/', '--unshare-net', launcher];
  const gomi = (...args: string[]) => execa('bwrap', [...offline, ...args], { cwd: dir, env, extendEnv: false });
  const { stdout } = await gomi('run', DEMO_REQUEST, '--yes', '--trust', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ status: 'proposed', check: 'passed' });
  expect((await gomi('omp', '--version')).stdout).toBe(ompManifest.dependencies['@oh-my-pi/pi-coding-agent']);
}
