// The IDE's start and its idle cost, beside stock code-server of the same version.
//
// Start: from spawning the command until the explorer lists the project, and a file that is clicked there shows its
// text in an editor. Nothing is running beforehand. Each has a browser profile that earlier launches have warmed, and gets
// the same headless Chromium with the same flags. Gomi starts the browser itself; code-server's is started as soon as
// it says that it listens. The page is polled over the DevTools protocol.
//
// Idle: once a window has settled, the proportional set size of every process but the browser's, which for Gomi
// includes the engine, and the CPU time that they use over the next ten seconds.
//
// code-server comes from the npm registry, installed as its own script would but without compiling its add-ons.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { z } from 'zod';
import { findProgram, requirePrograms } from '../../src/platform/programs.ts';
import { appModeArguments } from '../../src/workbench/browser.ts';
import { cachedStep } from '../build/cached-step.ts';
import { readManifest } from '../build/overlay.ts';
import { cacheDir, dist } from '../repository.ts';
import { medians, type Bench } from './measure.ts';

/** How long each stays open. A first window needs some seconds to fill the browser's cache of compiled code. */
const WARM_UPS_MS = [7000, 1500];
const ROUNDS = 5;
const SETTLE_MS = 12_000;
const IDLE_MS = 10_000;
const TIMEOUT_MS = 120_000;
/** The unit of CPU time in /proc. */
const TICK_MS = 10;
const STOCK_PORT = 18_231;

const TEXT = 'A line to wait for';
const ROW = `[...document.querySelectorAll('.explorer-item')].find((row) => row.textContent.includes('notes.txt'))`;
const SHOWS_TEXT = `document.querySelector('.view-line')?.textContent.replace(/\\s/g, ' ') === '${TEXT}'`;

interface Contender {
  home: string;
  profile: string;
  env: NodeJS.ProcessEnv;
  start(): Promise<unknown>;
}

async function installStock(): Promise<string> {
  const { upstream } = (await readManifest()).targets.server;
  const output = path.join(cacheDir, 'stock-code-server');
  await cachedStep({ title: `Installing ${upstream.package}`, output, inputs: [], key: upstream.package }, async () => {
    const { stdout: tarball } = await execa('npm', ['pack', upstream.package, '--loglevel=error'], { cwd: output });
    await execa('tar', ['-xzf', tarball, '--strip-components=1'], { cwd: output });
    for (const dir of ['.', 'lib/vscode', 'lib/vscode/extensions']) {
      const flags = ['--omit=dev', '--ignore-scripts', '--legacy-peer-deps', '--loglevel=error'];
      await execa('npm', ['install', ...flags], { cwd: path.join(output, dir) });
    }
  });
  // An installed one has no such package above it. This checkout's would try to download Electron at each start.
  await write(path.join(output, 'node_modules/electron/index.js'), 'throw new Error("No Electron here");');
  return output;
}

async function contenders(scratch: string, stock: string): Promise<[Contender, Contender]> {
  const project = path.join(scratch, 'project');
  const browser = path.join(scratch, 'bin', 'chromium');
  const flags = '--headless --window-size=1400,900 --remote-debugging-port=0';
  const offline = "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE *.localhost, EXCLUDE 127.0.0.1'";
  await write(path.join(project, 'notes.txt'), `${TEXT}\n`);
  await execa('git', ['init'], { cwd: project });
  await write(browser, `#!/bin/sh\nDISPLAY= exec '${findProgram('chromium')}' ${flags} ${offline} "$@"\n`);

  async function prepare(name: string): Promise<Omit<Contender, 'start'>> {
    const home = path.join(scratch, name);
    const settings = { 'security.workspace.trust.enabled': false, 'workbench.startupEditor': 'none' };
    await write(path.join(home, 'workbench/data/User/settings.json'), JSON.stringify(settings));
    const env = { PATH: `${path.dirname(browser)}:${process.env.PATH}`, HOME: home, GOMI_HOME: home, DISPLAY: ':0' };
    return { home, env, profile: path.join(home, 'workbench/browser') };
  }

  const [gomi, peer] = [await prepare('gomi'), await prepare('stock')];
  async function startPeer(): Promise<void> {
    const options = { env: peer.env, detached: true };
    const args = [
      '--auth=none',
      `--bind-addr=127.0.0.1:${STOCK_PORT}`,
      '--disable-telemetry',
      '--disable-update-check',
    ];
    const data = `--user-data-dir=${path.join(peer.home, 'workbench/data')}`;
    const server = spawn(dist.node, [stock, ...args, data], { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
    for await (const line of createInterface({ input: server.stdout })) if (line.includes('server listening')) break;
    server.stdout.resume();
    const url = `http://127.0.0.1:${STOCK_PORT}/?folder=${project}`;
    await once(spawn(browser, appModeArguments(url, peer.profile), { ...options, stdio: 'ignore' }), 'spawn');
  }
  return [
    { ...gomi, start: () => execa(dist.launcher, [project], { env: gomi.env, extendEnv: false }) },
    { ...peer, start: startPeer },
  ];
}

async function write(file: string, text: string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, text, { mode: 0o700 });
}

async function until<T>(what: string, probe: () => Promise<T | undefined | false>): Promise<T> {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(30)) {
    const value = await probe().catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

const pagesSchema = z.array(z.object({ type: z.string(), webSocketDebuggerUrl: z.string() }));
const replySchema = z.object({ result: z.object({ result: z.object({ value: z.unknown().optional() }) }) });
type Send = (method: string, params?: object) => Promise<unknown>;

async function connectToPage(portFile: string): Promise<Send> {
  const page = await until('the browser', async () => {
    const [port] = readFileSync(portFile, 'utf8').split('\n');
    const pages = pagesSchema.parse(await (await fetch(`http://127.0.0.1:${port}/json/list`)).json());
    return pages.find(({ type }) => type === 'page');
  });
  const socket = new WebSocket(page.webSocketDebuggerUrl);
  await once(socket, 'open');
  return async (method, params) => {
    socket.send(JSON.stringify({ id: 1, method, params }));
    const [{ data }] = (await once(socket, 'message')) as [{ data: string }];
    return replySchema.safeParse(JSON.parse(data)).data?.result.result.value;
  };
}

/** Each process that was started with the contender's home. Chromium's helpers overwrite their environment. */
async function processesOf({ home }: Contender): Promise<{ pid: number; isBrowser: boolean }[]> {
  const read = (pid: string, file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
  const found = [];
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    const command = await read(pid, 'cmdline');
    const isOurs = command.includes(`${home}/`) || (await read(pid, 'environ')).split('\0').includes(`HOME=${home}`);
    if (isOurs) found.push({ pid: Number(pid), isBrowser: /chrom/.test(await read(pid, 'comm')) });
  }
  return found;
}

async function endAll(contender: Contender): Promise<void> {
  await until('its processes to end', async () => {
    const left = await processesOf(contender);
    for (const { pid } of left) process.kill(pid, 'SIGTERM');
    return left.length === 0;
  });
}

/** Starts from nothing, calls `whileOpen` once the editor is usable, and closes everything. Returns the start's time. */
async function launch(contender: Contender, whileOpen?: () => Promise<unknown>): Promise<number> {
  const portFile = path.join(contender.profile, 'DevToolsActivePort');
  rmSync(portFile, { force: true });
  const started = performance.now();
  const [send] = await Promise.all([connectToPage(portFile), contender.start()]);
  const holds = (expression: string): Promise<unknown> =>
    until(expression, () => send('Runtime.evaluate', { expression: `Boolean(${expression})` }));
  await holds(`${ROW} && !${ROW}.click()`);
  await holds(SHOWS_TEXT);
  const elapsed = performance.now() - started;
  await whileOpen?.();
  // As a user's close does, this lets the workbench save its layout and the browser its caches.
  await send('Page.navigate', { url: 'about:blank' });
  await sleep(300);
  void send('Browser.close');
  await until('the browser to close', async () => !(await processesOf(contender)).some(({ isBrowser }) => isBrowser));
  await endAll(contender);
  return elapsed;
}

async function idleCost(contender: Contender): Promise<{ megabytes: number; cpuPercent: number }> {
  await sleep(SETTLE_MS);
  const pids = (await processesOf(contender)).filter(({ isBrowser }) => !isBrowser).map(({ pid }) => pid);
  const total = (file: string, figure: (text: string) => number): number =>
    pids.reduce(
      (sum, pid) => sum + (existsSync(`/proc/${pid}`) ? figure(readFileSync(`/proc/${pid}/${file}`, 'utf8')) : 0),
      0,
    );
  const cpuMs = (): number =>
    total('stat', (text) => {
      const fields = text.slice(text.lastIndexOf(')')).split(' ');
      return (Number(fields[12]) + Number(fields[13])) * TICK_MS;
    });
  const before = cpuMs();
  await sleep(IDLE_MS);
  return {
    cpuPercent: ((cpuMs() - before) / IDLE_MS) * 100,
    megabytes: total('smaps_rollup', (text) => Number(/^Pss:\s+(\d+)/m.exec(text)?.[1]) / 1024),
  };
}

export const bench: Bench = async () => {
  requirePrograms(['chromium']);
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'gomi-bench-'));
  const both = await contenders(scratch, await installStock());
  try {
    const idle: Awaited<ReturnType<typeof idleCost>>[] = [];
    for (const contender of both) {
      for (const stay of WARM_UPS_MS) await launch(contender, () => sleep(stay));
      await launch(contender, async () => idle.push(await idleCost(contender)));
    }
    const [start = Number.NaN, stockStart = Number.NaN] = await medians(
      ROUNDS,
      both.map((contender) => () => launch(contender)),
    );
    const [gomi, stock] = idle;
    if (!gomi || !stock) throw new Error('The idle cost was not measured.');
    const peer = (value: number): { name: string; value: number } => ({ name: 'stock code-server', value });
    return [
      {
        work: 'process start to a usable editor, warm profile',
        value: start,
        unit: 'ms',
        baseline: peer(stockStart),
        atMost: 0.5,
      },
      {
        work: 'idle IDE, memory of all its server processes',
        value: gomi.megabytes,
        unit: 'MB',
        baseline: peer(stock.megabytes),
        atMost: 0.7,
      },
      { work: 'idle IDE, CPU of all its server processes', value: gomi.cpuPercent, unit: '% of a core', atMost: 0 },
    ];
  } finally {
    for (const contender of both) await endAll(contender);
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
};
