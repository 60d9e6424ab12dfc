// The office's panels. The workspace has 1,000 past runs, and a last one of 64 tasks, 32 staff and 50,000 events.
// - Opening is timed in the real IDE, from the click until the content shows. Driving the browser is included.
// - A steady 200 events a second go straight to the built tab, scene included, because no real agents keep a rate.
//   Script time is the thread's CPU time, from Chromium's own metrics, over the frames of ten seconds.
// - The script's size is that of the files fetched until the composer shows, while the scene's file is held back.
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import type { Activity, RunEvent, RunEventBody } from '../../src/common/run/events.ts';
import { MAX_TASKS } from '../../src/common/run/limits.ts';
import { FIRST_MEMORY, type HostMessage } from '../../src/common/protocol/office-protocol.ts';
import type { WorkspaceState } from '../../src/common/run/state.ts';
import { openEventLog } from '../../src/engine/log/event-log.ts';
import { workspaceStateDir } from '../../src/platform/home.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { finished, planned, staffOf, started, task } from '../../tests/scene/story.ts';
import { isolatedEnv, startIde } from '../../tests/support/ide.ts';
import { openPane } from '../../tests/support/office.ts';
import { webviewDir } from '../build/webview.ts';
import { medians, milliseconds, percentile, type Bench, type Row } from './measure.ts';

const STAFF = staffOf(32);
const WORKERS = STAFF.flatMap(({ id, role }) => (role === 'ceo' ? [] : [{ id, role }]));
const PAST_RUNS = 1000;
const RUN = String(PAST_RUNS + 1);
const LONG_RUN_EVENTS = 50_000;
const EVENTS_PER_SECOND = 200;
const ACTIVITIES: Activity[] = ['reading', 'typing', 'running'];

/** One for each worker, and then a chain that waits for them. */
const TASKS = Array.from({ length: MAX_TASKS }, (_, index) => {
  const { role } = WORKERS[index % WORKERS.length] as (typeof WORKERS)[number];
  const after = index < WORKERS.length ? [] : [`t${index - 1}`, `t${index - WORKERS.length}`];
  return {
    ...task(`t${index}`, role, ...after),
    prompt: 'Change the files that this needs, and test them. '.repeat(8),
  };
});

/** In turn, each worker starts a tool call, ends it and says something. */
function work(index: number): RunEventBody {
  const taskId = `t${index % WORKERS.length}`;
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

/** Writes the workspace's log, and returns its state in the midst of the last run. */
function writeLog(file: string): WorkspaceState {
  const log = openEventLog(file);
  if (!log) throw new Error(`${file} is in use.`);
  const few = TASKS.slice(0, 6);
  const past: RunEventBody[] = [
    ...planned(...few),
    ...few.flatMap(({ id, role }) => [started(id, role), finished(id)]),
    { type: 'run.answered', report: 'Nothing needed to change, for these reasons. '.repeat(10) },
  ];
  log.appendToWorkspace({ type: 'staff.changed', staff: STAFF });
  for (let id = 1; id <= PAST_RUNS; id++) for (const body of past) log.append(String(id), body);
  for (const body of [...planned(...TASKS), ...WORKERS.map(({ id }, index) => started(`t${index}`, id))])
    log.append(RUN, body);
  const state = log.state();
  for (let index = 0; index < LONG_RUN_EVENTS; index++) log.append(RUN, work(index));
  for (const { id } of TASKS) log.append(RUN, finished(id));
  log.append(RUN, { type: 'run.answered', report: 'Done.' });
  log.close();
  return state;
}

async function inTheIde(dir: string, home: string): Promise<Row[]> {
  const ide = await startIde(dir, { env: { GOMI_HOME: home } });
  try {
    const { frame } = await openPane(ide);
    await frame.locator('canvas').waitFor();
    // In the page, and by CSS, since a search by role takes longer than what is measured.
    const timed = (button: string, result: string) => (): Promise<number> =>
      frame.evaluate(`(async () => {
        const start = performance.now();
        document.querySelector(${JSON.stringify(button)}).click();
        do await new Promise(requestAnimationFrame); while (!document.querySelector(${JSON.stringify(result)}));
        await new Promise(requestAnimationFrame);
        return performance.now() - start;
      })()`);
    const icon = ide.page.locator('.activitybar').getByRole('tab', { name: /^Gomi/ });
    const [, open = Number.NaN, replay = Number.NaN, back = Number.NaN] = await medians(3, [
      timed('[aria-label="New conversation"]', '.section-plan > .section-body > p'),
      timed('.runs .row', 'main:has(.task):has(.events li)'),
      timed(`[aria-label="Replay request ${RUN}"]`, '.replay'),
      async () => {
        await frame.locator('[aria-label="End replay"]').click();
        await ide.command('View: Toggle Primary Side Bar Visibility');
        // A page that comes into view is sent what it has missed.
        await frame.evaluate(`void (window.back = new Promise((drawn) =>
          addEventListener('message', ({ data }) => data.type === 'office' && requestAnimationFrame(drawn))))`);
        return milliseconds(async () => {
          await icon.click();
          await frame.evaluate('back');
        });
      },
    ]);
    return [
      { work: 'office: open a run of 50,000 events and 64 tasks', value: open, unit: 'ms', atMost: 1000 },
      { work: 'office: load that whole run for replay', value: replay, unit: 'ms' },
      { work: 'office: come back to the pane, with 1,000 past runs', value: back, unit: 'ms', atMost: 1000 },
    ];
  } finally {
    await ide.stop();
  }
}

const PAGE = `<!doctype html><link rel="stylesheet" href="office.css"><script>
  window.acquireVsCodeApi = () => ({ setState() {}, postMessage: ({ id }) => postMessage({ type: 'reply', id, result: [] }) });
</script><script type="module" src="office.js"></script><body data-surface="tab">`;

async function underLoad(state: WorkspaceState): Promise<Row[]> {
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  try {
    const page = await browser.newPage({ viewport: { width: 1300, height: 940 } });
    const usable = Promise.withResolvers<void>();
    let fetched = 0;
    await page.route('**', async (route) => {
      const name = path.basename(new URL(route.request().url()).pathname);
      if (!name) return route.fulfill({ contentType: 'text/html', body: PAGE });
      const file = path.join(webviewDir, name);
      if (name.startsWith('office-scene')) await usable.promise;
      if (name.endsWith('.js')) fetched += gzipSync(readFileSync(file)).length;
      return route.fulfill({ path: file });
    });
    await page.goto('http://office.localhost/');
    const post = (message: HostMessage): Promise<unknown> =>
      page.evaluate(`postMessage(JSON.parse(${JSON.stringify(JSON.stringify(message))}))`);
    let { seq } = state;
    const stamp = (body: RunEventBody): RunEvent => ({ ...body, runId: RUN, seq: ++seq, at: Date.now() });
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
      state,
      memory: { ...FIRST_MEMORY, runId: RUN },
    });
    await page.locator('.composer textarea').focus();
    const size = fetched / 1000;
    usable.resolve();
    await page.locator('canvas').waitFor();

    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const metric = async (wanted: string): Promise<number> =>
      (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted)?.value ?? Number.NaN;
    const stream = async (seconds: number, eachTick?: () => Promise<unknown>): Promise<void> => {
      const start = performance.now();
      for (let tick = 1; tick <= seconds * 20; tick++) {
        await Promise.all([send(EVENTS_PER_SECOND / 20), eachTick?.()]);
        await sleep(Math.max(0, start + tick * 50 - performance.now()));
      }
    };
    const heapAfter = async (seconds: number): Promise<number> => {
      for (let second = 0; second < seconds; second += 10) await send(10 * EVENTS_PER_SECOND);
      await sleep(500);
      await devTools.send('HeapProfiler.collectGarbage');
      return (await metric('JSHeapUsedSize')) / 1e6;
    };

    await stream(2);
    await page.evaluate('window.drawn = 0; (function count() { drawn++; requestAnimationFrame(count); })()');
    const before = await metric('ScriptDuration');
    await stream(10);
    const script = (((await metric('ScriptDuration')) - before) * 1000) / (await page.evaluate<number>('drawn'));

    await page.evaluate(`window.waits = [];
      addEventListener('keydown', ({ timeStamp }) => requestAnimationFrame(() => waits.push(performance.now() - timeStamp)))`);
    await stream(3, () => page.keyboard.press('a'));
    const typing = percentile(await page.evaluate<number[]>('waits'), 0.95);

    const early = await heapAfter(60);
    const late = await heapAfter(3600);
    return [
      { work: 'office: gzipped script before the panels work', value: size, unit: 'KB', atMost: 150 },
      {
        work: 'office: script a frame, panels and scene, at 200 events a second',
        value: script,
        unit: 'ms',
        atMost: 4,
      },
      { work: 'office: from a key to the next frame meanwhile, p95', value: typing, unit: 'ms', atMost: 100 },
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
  const scratch = isolatedEnv();
  try {
    const { HOME, GOMI_HOME } = scratch.env;
    const dir = path.join(HOME, 'project');
    const stateDir = workspaceStateDir(GOMI_HOME, dir);
    for (const folder of [dir, stateDir]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const state = writeLog(path.join(stateDir, 'events.db'));
    return [...(await underLoad(state)), ...(await inTheIde(dir, GOMI_HOME))];
  } finally {
    await scratch.dispose();
  }
};
