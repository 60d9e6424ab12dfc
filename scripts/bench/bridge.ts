// The bridge in the real IDE, in Chromium, on a file of 1,000 lines.
//
// - Selection: from the page's key or mouse event to a client's notification of that selection or a later one. Keys
//   come 200 ms apart, and a drag moves a line every 30 ms. The baseline is the moment at which Code - OSS tells any
//   extension. With GOMI_BENCH_PEER naming the folder of another built extension that serves the protocol, that one
//   runs in the same window, and is timed on the same events.
// - Hung IDE: the wait before a turn, while the extension host is stopped with SIGSTOP.
// - Diagnostics: the plugin's request, which holds the extension host for as long as it takes.
// - Memory: the extension host's heap and buffers after a full collection, before and after the load.
import { once } from 'node:events';
import { cp } from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { WebSocket } from 'ws';
import { createIdeLink, SHOWN_DIAGNOSTICS } from '../../src/bridge/omp-plugin/ide-link.ts';
import { connectIde, type IdeClient } from '../../src/bridge/protocol/client.ts';
import { findIdes, type FoundIde } from '../../src/bridge/protocol/lock-files.ts';
import { AUTH_HEADER } from '../../src/bridge/protocol/messages.ts';
import { writeFiles } from '../../tests/support/files.ts';
import { isolatedEnv, startIde, type Ide } from '../../tests/support/ide.ts';
import type { Probes } from './bridge-probe.ts';
import { medians, milliseconds, percentile, type Bench, type Row } from './measure.ts';

const SOURCE = Array.from(
  { length: 1000 },
  (_, line) => `const value${line} = compute(${line}, options.limit) + offset;\n`,
);
const LINES_PER_ROUND = 30;
const ROUNDS = 3;
const FLOOD_CHANGES = 600;

type Heard = ReturnType<Probes['selections']>;
type Probe = <Name extends keyof Probes>(name: Name, count?: number) => Promise<Awaited<ReturnType<Probes[Name]>>>;

const now = (): number => performance.timeOrigin + performance.now();

async function installExtensions(dir: string): Promise<void> {
  const manifest = { name: 'probe', publisher: 'bench', version: '1.0.0', engines: { vscode: '^1.100.0' } };
  writeFiles(dir, { 'probe/package.json': JSON.stringify({ ...manifest, main: 'main.cjs', activationEvents: ['*'] }) });
  await build({
    entryPoints: [path.join(import.meta.dirname, 'bridge-probe.ts')],
    outfile: path.join(dir, 'probe/main.cjs'),
    format: 'cjs',
  });
  if (process.env.GOMI_BENCH_PEER) await cp(process.env.GOMI_BENCH_PEER, path.join(dir, 'peer'), { recursive: true });
}

/** Selects one more line at a time, and returns when the page saw each step. */
async function select({ page }: Ide, how: 'keydown' | 'pointermove'): Promise<number[]> {
  const first = await page.locator('.editor-instance .view-line').first().boundingBox();
  if (!first) throw new Error('The editor shows no text.');
  const x = first.x + 60;
  const y = (line: number): number => first.y + (line + 0.5) * first.height;
  // Or the drag would move the text that is still selected.
  await page.keyboard.press('Control+Home');
  await page.mouse.move(x, y(0));
  await page.mouse.down();
  if (how === 'keydown') await page.mouse.up().then(() => page.keyboard.down('Shift'));
  await sleep(600);
  await page.evaluate(`{
    window.steps = [];
    window.onStep = (event) => steps.push(Date.now() - (performance.now() - event.timeStamp));
    addEventListener('${how}', onStep, true);
  }`);
  for (let line = 1; line <= LINES_PER_ROUND; line++) {
    if (how === 'keydown') await Promise.all([page.keyboard.press('ArrowDown'), sleep(200)]);
    else await Promise.all([page.mouse.move(x, y(line)), sleep(30)]);
  }
  const steps = await page.evaluate<number[]>(`removeEventListener('${how}', onStep, true), steps`);
  await (how === 'keydown' ? page.keyboard.up('Shift') : page.mouse.up());
  await sleep(600);
  if (steps.length !== LINES_PER_ROUND) throw new Error(`The page saw ${steps.length} of ${LINES_PER_ROUND} steps.`);
  return steps;
}

async function selectionRows(ide: Ide, probe: Probe, servers: FoundIde[]): Promise<Row[]> {
  const heard = servers.map((): Heard => []);
  const clients = await Promise.all(
    servers.map((server, index) =>
      connectIde(server, ({ method, params }) => {
        if (method === 'selection_changed') heard[index]?.push({ line: params.selection?.end.line ?? 0, at: now() });
      }),
    ),
  );
  const rows: Row[] = [];
  for (const how of ['keydown', 'pointermove'] as const) {
    const waits = Array.from({ length: servers.length + 1 }, (): number[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      const steps = await select(ide, how);
      const listeners = [await probe('selections'), ...heard.map((list) => list.splice(0))];
      for (const [index, list] of listeners.entries()) {
        const arrival = (step: number): number => list.find(({ line }) => line > step)?.at ?? Infinity;
        waits[index]?.push(...steps.map((at, step) => arrival(step) - at));
      }
    }
    const [editor = NaN, value = NaN, peer] = waits.map((list) => percentile(list, 0.95));
    const work = `bridge: a selection ${how === 'keydown' ? 'by key' : 'during a drag'} reaches the client, p95`;
    rows.push({ work, value, unit: 'ms', atMost: 30 });
    rows.push({ work, value, unit: 'ms', baseline: { name: 'reaches any extension', value: editor } });
    if (peer !== undefined) rows.push({ work, value, unit: 'ms', baseline: { name: 'the peer', value: peer } });
  }
  for (const client of clients) client.close();
  return rows;
}

async function hungRow(server: FoundIde, cwd: string, lockDir: string): Promise<Row> {
  const link = createIdeLink({ cwd, lockDir });
  await link.connect(server);
  process.kill(server.pid, 'SIGSTOP');
  try {
    const waits: number[] = [];
    while (waits.length < 20) waits.push(await milliseconds(() => link.refresh()));
    return {
      work: 'bridge: a turn waits on a hung IDE, longest of 20',
      value: Math.max(...waits),
      unit: 'ms',
      atMost: 200,
    };
  } finally {
    process.kill(server.pid, 'SIGCONT');
    link.disconnect();
  }
}

async function growth(probe: Probe, load: () => Promise<unknown>): Promise<number> {
  const before = await probe('megabytes');
  await load();
  return Math.max(0, (await probe('megabytes')) - before);
}

async function diagnosticsRows(probe: Probe, client: IdeClient, count: number): Promise<Row[]> {
  const name = `${count.toLocaleString('en')} diagnostics`;
  const pull = async (): Promise<void> => {
    const { counts } = await client.call('getDiagnostics', { limit: SHOWN_DIAGNOSTICS });
    if (!counts || counts.error + counts.warning !== count) throw new Error(`The bridge did not count ${name}.`);
  };
  await probe('report', count);
  await sleep(1500);
  const [value = NaN] = await medians(15, [() => milliseconds(pull)]);
  const grown = await growth(probe, () => medians(100, [() => milliseconds(pull)]));
  await probe('report', 0);
  return [
    { work: `bridge: the gravest of ${name}`, value, unit: 'ms', atMost: 50 },
    { work: `bridge: memory grown by 100 requests for ${name}`, value: grown, unit: 'MB', atMost: 2 },
  ];
}

async function deafClientRows(probe: Probe, client: IdeClient): Promise<Row[]> {
  const { port, authToken } = client.ide;
  const deaf = new WebSocket(`ws://127.0.0.1:${port}`, { headers: { [AUTH_HEADER]: authToken } });
  await once(deaf, 'open');
  const params = { clientName: 'deaf', clientVersion: '1', pid: process.pid };
  deaf.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }));
  await once(deaf, 'message');
  const answerTime = async (): Promise<number> => {
    const waits: number[] = [];
    const flood = { ended: false };
    void probe('flood', FLOOD_CHANGES).finally(() => (flood.ended = true));
    for (; !flood.ended; await sleep(20)) waits.push(await milliseconds(() => client.call('getOpenEditors', {})));
    return percentile(waits, 0.95);
  };
  const baseline = { name: 'while it reads', value: await answerTime() };
  deaf.pause();
  let value = NaN;
  const grown = await growth(probe, async () => (value = await answerTime()));
  deaf.terminate();
  const load = `${FLOOD_CHANGES} selections of 50 kB for a client that has stopped reading`;
  return [
    { work: `bridge: another client's answer during ${load}, p95`, value, unit: 'ms', baseline, atMost: 1.5 },
    { work: `bridge: memory grown by ${load}`, value: grown, unit: 'MB', atMost: 2 },
  ];
}

export const bench: Bench = async () => {
  const scratch = isolatedEnv();
  const { HOME, GOMI_HOME } = scratch.env;
  const dir = path.join(HOME, 'project');
  const lockDir = path.join(HOME, '.omp', 'ide');
  const socketPath = path.join(HOME, 'probe.sock');
  const probe: Probe = async (name, count = 0) => {
    const request = http.get({ socketPath, path: `/${name}/${count}`, agent: false });
    const [response] = (await once(request, 'response')) as [http.IncomingMessage];
    return (await json(response)) as never;
  };
  writeFiles(dir, { 'code.txt': SOURCE.join('') });
  await installExtensions(path.join(GOMI_HOME, 'workbench', 'extensions'));
  const ide = await startIde(dir, { env: { HOME, GOMI_HOME, BENCH_PROBE_SOCKET: socketPath } });
  try {
    await ide.openFile('code.txt');
    await ide.page.locator('.statusbar [id="gomi.gomi.omp"]').waitFor();
    // The window's own start keeps it busy for a while.
    await sleep(5000);
    const servers = findIdes(lockDir).sort((a, b) => Number(b.trusted ?? false) - Number(a.trusted ?? false));
    const [own] = servers;
    if (!own) throw new Error('The bridge did not start.');
    const rows = [...(await selectionRows(ide, probe, servers)), await hungRow(own, dir, lockDir)];
    const client = await connectIde(own, () => {});
    for (const count of [10_000, 100_000]) rows.push(...(await diagnosticsRows(probe, client, count)));
    rows.push(...(await deafClientRows(probe, client)));
    client.close();
    return rows;
  } finally {
    await ide.stop();
    await scratch.dispose();
  }
};
