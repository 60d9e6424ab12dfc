import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import type { Activity, RunEvent, RunEventBody } from '../../src/common/events.ts';
import { FIRST_MEMORY, type HostMessage } from '../../src/common/office-protocol.ts';
import { reduce } from '../../src/common/reducer.ts';
import { EMPTY_STATE } from '../../src/common/state.ts';
import { openEventLog } from '../../src/engine/store/event-log.ts';
import { workspaceStateDir } from '../../src/platform/home.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { finished, planned, staffOf, started, task } from '../../tests/scene/story.ts';
import { isolatedEnv, startIde } from '../../tests/support/ide.ts';
import { openTab } from '../../tests/support/office.ts';
import { webviewDir } from '../build/webview.ts';
import { medians, milliseconds, type Bench, type Row } from './measure.ts';

const STAFF = staffOf(32);
const WORKERS = STAFF.flatMap(({ id, role }) => (role === 'ceo' ? [] : [{ id, role }]));
const OPENING = [
  ...planned(...WORKERS.map(({ id, role }) => task(id, role))),
  ...WORKERS.map(({ id }) => started(id, id)),
];
const ACTIVITIES: Activity[] = ['reading', 'typing', 'running'];
const EVENTS_PER_SECOND = 200;
const LONG_RUN_EVENTS = 50_000;

/** In turn, each worker starts a tool call, ends it and says something. */
function work(index: number): RunEventBody {
  const taskId = WORKERS[index % WORKERS.length]?.id ?? '';
  const turn = Math.floor(index / WORKERS.length);
  const step = Math.floor(turn / 3);
  const call = {
    taskId,
    callId: `${step}`,
    activity: ACTIVITIES[step % 3] ?? 'thinking',
    title: `Read src/file-${step}.ts`,
  };
  if (turn % 3 === 0) return { type: 'agent.tool', ...call, status: 'running' };
  if (turn % 3 === 1)
    return { type: 'agent.tool', ...call, status: 'done', output: 'export const value = 1;\n'.repeat(4) };
  return { type: 'agent.said', taskId, text: 'That file holds the **value**, so I will look at its callers next. ' };
}

/** In the real IDE, from the click on a stored run until its plan and its latest events show. */
async function openLongRun(): Promise<Row[]> {
  const scratch = isolatedEnv();
  const { HOME, GOMI_HOME } = scratch.env;
  const dir = path.join(HOME, 'project');
  const stateDir = workspaceStateDir(GOMI_HOME, dir);
  for (const folder of [dir, stateDir]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const log = openEventLog(path.join(stateDir, 'events.db'));
  for (const body of OPENING) log?.append('1', body);
  for (let index = 0; index < LONG_RUN_EVENTS; index++) log?.append('1', work(index));
  for (const { id } of WORKERS) log?.append('1', finished(id));
  log?.append('1', { type: 'run.answered', report: 'Done.' });
  log?.close();

  const ide = await startIde(dir, { env: { GOMI_HOME } });
  try {
    const office = await openTab(ide);
    await office.frame.locator('canvas').waitFor();
    const [open = Number.NaN, replay = Number.NaN] = await medians(5, [
      async () => {
        await office.button('New conversation').click();
        return milliseconds(async () => {
          await office.region('Runs').getByText('Add sign-in').click();
          await office.region('Activity').getByText('The CEO answered').waitFor();
        });
      },
      () =>
        milliseconds(async () => {
          await office.button('Replay request 1').click();
          await office.region('Replay').waitFor();
        }),
    ]);
    return [
      { work: 'office: open a run of 50,000 events', value: open, unit: 'ms', atMost: 1000 },
      { work: 'office: load that whole run for replay', value: replay, unit: 'ms' },
    ];
  } finally {
    await ide.stop();
    await scratch.dispose();
  }
}

const PAGE = `<!doctype html><link rel="stylesheet" href="office.css"><script>
  window.acquireVsCodeApi = () => ({ setState() {}, postMessage: ({ id }) => postMessage({ type: 'reply', id, result: [] }) });
</script><script type="module" src="office.js"></script><body data-surface="tab">`;

/** The built office tab, scene included, fed directly, because no real agents keep up a fixed rate. */
async function streamEvents(): Promise<Row[]> {
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    await page.route('**', (route) => {
      const name = path.basename(new URL(route.request().url()).pathname);
      return route.fulfill(name ? { path: path.join(webviewDir, name) } : { contentType: 'text/html', body: PAGE });
    });
    await page.goto('http://office.localhost/');
    const post = (message: HostMessage): Promise<unknown> =>
      page.evaluate(`postMessage(JSON.parse(${JSON.stringify(JSON.stringify(message))}))`);
    let seq = 0;
    const stamp = (body: RunEventBody): RunEvent => ({ ...body, runId: '1', seq: ++seq, at: Date.now() });
    const send = (amount: number): Promise<unknown> =>
      post({ type: 'events', events: Array.from({ length: amount }, () => stamp(work(seq))) });
    const info = {
      workspace: '/project',
      pid: 0,
      defaultRoute: { name: 'demo-runtime' },
      confinement: 'none',
    } as const;
    await post({
      type: 'office',
      surroundings: {
        connection: { status: 'ready', info },
        folder: { path: info.workspace, name: 'project' },
        multiRoot: false,
        requirePreview: true,
      },
      state: OPENING.map(stamp).reduce(reduce, { ...EMPTY_STATE, staff: STAFF }),
      memory: { ...FIRST_MEMORY, runId: '1' },
    });
    await page.locator('canvas').waitFor();

    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const metric = async (wanted: string): Promise<number> =>
      (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted)?.value ?? Number.NaN;
    const heapAfter = async (seconds: number): Promise<number> => {
      for (let second = 0; second < seconds; second += 10) await send(10 * EVENTS_PER_SECOND);
      await sleep(500);
      await devTools.send('HeapProfiler.collectGarbage');
      return (await metric('JSHeapUsedSize')) / 1e6;
    };

    await page.evaluate('window.drawn = 0; (function count() { drawn++; requestAnimationFrame(count); })()');
    const before = await metric('ScriptDuration');
    const start = performance.now();
    for (let tick = 1; tick <= 200; tick++) {
      await send(EVENTS_PER_SECOND / 20);
      await sleep(Math.max(0, start + tick * 50 - performance.now()));
    }
    const script = (((await metric('ScriptDuration')) - before) * 1000) / (await page.evaluate<number>('drawn'));
    const early = await heapAfter(60);
    const late = await heapAfter(3600);
    return [
      {
        work: 'office: script a frame, panels and scene, 32 staff, 200 events a second',
        value: script,
        unit: 'ms',
        atMost: 4,
      },
      {
        work: 'office: heap growth over an hour’s 720,000 events, sent at once',
        value: late - early,
        unit: 'MB',
        atMost: 5,
      },
    ];
  } finally {
    await browser.close();
  }
}

export const bench: Bench = async () => {
  const script = gzipSync(readFileSync(path.join(webviewDir, 'office.js'))).length / 1000;
  return [
    { work: 'office: gzipped script before the panels work', value: script, unit: 'KB', atMost: 150 },
    ...(await openLongRun()),
    ...(await streamEvents()),
  ];
};
