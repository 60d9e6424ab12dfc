import { setTimeout as sleep } from 'node:timers/promises';
import type { Activity, RunEventBody } from '../../src/common/run/events.ts';
import { startSceneBrowser } from '../../tests/scene/browser.ts';
import { finished, notes, planned, staffOf, started, task, uses } from '../../tests/scene/story.ts';
import type { Bench } from './measure.ts';

const STAFF = staffOf(32);
const WORKERS = STAFF.flatMap(({ id, role }) => (role === 'ceo' ? [] : [{ id, role }]));
const EVENTS_PER_SECOND = 200;
const ACTIVITIES: Activity[] = ['reading', 'typing', 'running'];

/** Everyone takes a task that builds on a neighbour's, uses tools and talks; some leave notes. About five seconds. */
function round(number: number): RunEventBody[] {
  const everyone = (make: (taskId: string, id: string, index: number) => RunEventBody): RunEventBody[] =>
    WORKERS.map(({ id }, index) => make(`${number} ${id}`, id, index));
  const work = Array.from({ length: 30 }, (_, step) =>
    everyone((taskId, id, index) => {
      if (step === index) return notes(id, `Finding ${number}.${index}`, index % 4 ? 'low' : 'high');
      return step % 2
        ? { type: 'agent.said', taskId, text: 'Next' }
        : uses(taskId, ACTIVITIES[(step + index) % 3] ?? 'thinking');
    }),
  );
  return [...everyone(started), ...work.flat(), ...everyone(finished)];
}

const ROUNDS = [0, 1, 2, 3, 4, 5];
const TASKS = ROUNDS.flatMap((number) =>
  WORKERS.map(({ id, role }, index) =>
    task(`${number} ${id}`, role, ...(number ? [`${number - 1} ${WORKERS.at(index - 1)?.id}`] : [])),
  ),
);

export const bench: Bench = async () => {
  const browser = await startSceneBrowser();
  try {
    const { page, call, frames } = await browser.open();
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const metric = async (wanted: string): Promise<number> => {
      const { metrics } = await devTools.send('Performance.getMetrics');
      return metrics.find(({ name }) => name === wanted)?.value ?? Number.NaN;
    };
    const heap = async (): Promise<number> => {
      await devTools.send('HeapProfiler.collectGarbage');
      return (await metric('JSHeapUsedSize')) / 1e6;
    };
    const stream = (...numbers: number[]): Promise<void> => call('stream', numbers.flatMap(round), EVENTS_PER_SECOND);
    const framesDuring = async (work: () => Promise<unknown>): Promise<number> => {
      const before = await frames();
      await work();
      return (await frames()) - before;
    };

    await call('set', { staff: STAFF });
    await call('play', planned(...TASKS));
    const scriptBefore = await metric('ScriptDuration');
    const drawn = await framesDuring(() => stream(0, 1));
    const script = ((await metric('ScriptDuration')) - scriptBefore) * 1000;

    const heapBefore = await heap();
    await stream(2, 3);
    const growth = (await heap()) - heapBefore;

    await call('set', { visible: false });
    const hidden = await framesDuring(() => stream(4));
    await call('set', { visible: true });
    // Stop in mid-round, so that everyone is still at work.
    await call('stream', round(5).slice(0, 200), EVENTS_PER_SECOND);
    await sleep(10_000);
    const idle = await framesDuring(() => sleep(3000));
    return [
      { work: 'scene: script a frame, 32 staff, 200 events a second', value: script / drawn, unit: 'ms', atMost: 4 },
      { work: 'scene: heap growth over 2,000 further events', value: growth, unit: 'MB', atMost: 2 },
      { work: 'scene: drawn while hidden', value: hidden, unit: 'frames', atMost: 0 },
      { work: 'scene: drawn after ten quiet seconds', value: idle, unit: 'frames', atMost: 0 },
    ];
  } finally {
    await browser.stop();
  }
};
