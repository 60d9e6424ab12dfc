import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { HostMessage } from '../../src/common/protocol/office-protocol.ts';
import { reduceRun } from '../../src/common/run/reducer.ts';
import { EMPTY_STATE, timeAtWork } from '../../src/common/run/state.ts';
import { createHub } from '../../src/extension/office/hub.ts';
import { frameAt, record } from '../../src/webview/app/recording.ts';
import { layOutLanes } from '../../src/webview/panels/plan/plan-lanes.ts';
import { logOf, notes, planned, task } from '../scene/story.ts';

test('the plan’s graph draws every dependency, and no line through another task', async () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 4 }), { maxLength: 30 });
  await fc.assert(
    fc.property(graphs, (picks) => {
      const tasks = picks.map((own, row) => ({
        id: `${row}`,
        dependsOn: row === 0 ? [] : [...new Set(own.map((pick) => `${pick % row}`))],
      }));
      const rows = layOutLanes(tasks);
      for (const [row, { lane, incoming, passing }] of rows.entries()) {
        expect(incoming.map(({ from }) => from).sort()).toEqual(tasks[row]!.dependsOn.toSorted());
        expect(passing.map((line) => line.lane)).not.toContain(lane);
        for (const line of incoming) expect(line.lane).toBe(rows[Number(line.from)]!.lane);
      }
    }),
    { seed: 5 },
  );
});

test('a replay shows the run as it was at any moment', () => {
  const many = Array.from({ length: 1100 }, (_, index) => notes('qa', `Note ${index}`, 'low'));
  const { events } = logOf(...planned(task('a', 'qa')), ...many);
  const recording = record(events);
  for (const count of [1, 499, 500, 501, 1000, events.length]) {
    const frame = frameAt(recording, events[count - 1]!.at);
    expect(frame.run).toEqual(events.slice(0, count).reduce(reduceRun, undefined));
    expect(frame.events.at(-1)).toBe(events[count - 1]);
  }
});

test('a run’s time leaves out the night that its plan waited', () => {
  const plan = { summary: '', tasks: [] };
  const ending = { type: 'run.offered', report: '' } as const;
  const { events } = logOf(planned()[0]!, { type: 'plan.proposed', plan }, { type: 'plan.accepted', plan }, ending);
  const times = [0, 4000, 36_000_000, 36_003_000];
  const run = events.map((event, index) => ({ ...event, at: times[index]! })).reduce(reduceRun, undefined)!;
  expect(timeAtWork(run, 90_000_000)).toBe(7000);
});

function hubWithPage(state = () => EMPTY_STATE) {
  const call = vi.fn();
  const command = vi.fn(async () => {});
  const hub = createHub({
    surroundings: () => ({
      connection: { status: 'connecting' },
      folder: { path: '/project', name: 'project' },
      multiRoot: false,
      requirePreview: true,
    }),
    state,
    call,
    command,
    start: vi.fn(),
    load: () => undefined,
    save: () => {},
  });
  const heard: HostMessage[] = [];
  return { hub, call, command, heard, page: hub.connect('pane', (message) => heard.push(message)) };
}

test.each([
  ['an engine method that is not listed', '/project', { type: 'call', method: 'proposal.apply', params: {} }],
  ['a command that is not listed', '/project', { type: 'command', command: 'workbench.action.terminal.new' }],
  ['a click that was meant for another folder', '/other', { type: 'command', command: 'gomi.approve', runId: '1' }],
])('the host refuses %s', async (_, folder, ask) => {
  const { page, heard, call, command } = hubWithPage();
  await page.receive({ id: 1, folder, ask });
  expect(heard).toEqual([{ type: 'reply', id: 1, error: expect.any(String) }]);
  expect([...call.mock.calls, ...command.mock.calls]).toEqual([]);
});

test('a hidden page hears no events, and gets everything when it comes back', async () => {
  const { hub, page, heard } = hubWithPage();
  const news = () => heard.map(({ type }) => type).filter((type) => type === 'events' || type === 'office');
  await page.receive({ id: 1, ask: { type: 'ready' } });
  hub.pass(logOf(...planned()).events);
  expect(news()).toEqual([]);
  page.setVisible(true);
  hub.pass(logOf(...planned()).events);
  expect(news()).toEqual(['office', 'events']);
});

test('a page that comes back is sent only the runs that changed meanwhile', async () => {
  const run = logOf(...planned()).run!;
  let runs = { 1: run, 2: { ...run, id: '2' } };
  const { page, heard } = hubWithPage(() => ({ ...EMPTY_STATE, runs }));
  const latest = () => heard.findLast((message) => message.type === 'office')!;
  page.setVisible(true);
  await page.receive({ id: 1, ask: { type: 'ready' } });
  page.setVisible(false);
  runs = { ...runs, 2: { ...runs[2], paused: true } };
  page.setVisible(true);
  expect([latest().unchanged, latest().state.runs]).toEqual([['1'], { 2: runs[2] }]);
  // A page that has been loaded anew has nothing.
  await page.receive({ id: 1, ask: { type: 'ready' } });
  expect(latest().state.runs).toEqual(runs);
});
