import { describe, expect, test } from 'vitest';
import type { RunEventBody } from '../../src/common/run/events.ts';
import { WORKER_ROLES } from '../../src/common/run/roles.ts';
import { seating } from '../../src/webview/art/floor-plan.ts';
import { STILLNESS, withCue, withoutFinished } from '../../src/webview/scene/choreography.ts';
import { arrivals, cueOf, type Cue } from '../../src/webview/scene/cues.ts';
import { failed, finished, logOf, notes, planned, staffOf, started, task, uses } from './story.ts';

const PLAN = planned(task('table', 'database'), task('api', 'backend'), task('tests', 'qa', 'table', 'api'));
const API = started('api', 'backend');

function lastCue(...bodies: RunEventBody[]) {
  const { run, events } = logOf(...PLAN, ...bodies);
  return cueOf(events.at(-1)!, run!);
}

describe('cues', () => {
  test('a first task comes from the CEO, and a later one from whoever finished last', () => {
    expect(lastCue(API)).toEqual({ kind: 'assignment', from: 'ceo', to: 'backend', text: 'Build the api' });
    const both = [API, started('table', 'database'), finished('api'), finished('table')];
    expect(lastCue(...both, started('tests', 'qa'))).toMatchObject({ kind: 'handoff', from: 'database', to: 'qa' });
  });

  test('nobody hands over work that was skipped, or to themselves', () => {
    const skipped = [API, failed('api'), { type: 'task.skipped', taskId: 'api' } as const];
    expect(lastCue(...skipped, started('tests', 'qa'))?.kind).toBe('assignment');
    expect(lastCue(started('api', 'qa'), finished('api'), started('tests', 'qa'))?.kind).toBe('assignment');
  });

  test('a failure is said in its own words', () => {
    expect(lastCue(API, failed('api', 'Out of tokens'))).toEqual({
      kind: 'remark',
      from: 'backend',
      text: 'Out of tokens',
    });
  });

  test("tool calls, chatter and the CEO's own turns move nobody", () => {
    for (const body of [
      uses('api', 'typing'),
      started('@report', 'ceo'),
      { type: 'agent.said', taskId: 'api', text: 'Hm' } as const,
    ]) {
      expect(lastCue(API, body)).toBeUndefined();
    }
  });
});

describe('arrivals', () => {
  const { events } = logOf(...PLAN, API, uses('api', 'typing'), notes('backend', 'Found it', 'low'));

  test('are the events after the last one seen', () => {
    expect(arrivals(events[2], events)).toEqual(events.slice(3));
    expect(arrivals(events.at(-1), events)).toEqual([]);
  });

  test('include one event after a long silence', () => {
    const late = { ...events[4]!, at: events[4]!.at + 600_000 };
    expect(arrivals(events[3], [...events.slice(0, 4), late])).toEqual([late]);
  });

  test('are none on first sight, in another run, or after a jump either way', () => {
    expect(arrivals(undefined, events)).toBeUndefined();
    expect(arrivals({ ...events[2]!, runId: '2' }, events)).toBeUndefined();
    expect(arrivals(events[4], events.slice(0, 3))).toBeUndefined();
    expect(arrivals(events[0], events.slice(3))).toBeUndefined();
    expect(
      arrivals(
        events[0],
        events.map((event) => ({ ...event, at: event.seq * 60_000 })),
      ),
    ).toBeUndefined();
  });
});

describe('choreography', () => {
  const seats = seating(staffOf(36));
  const perform = (cues: Cue[], reducedMotion = false) =>
    cues.reduce((all, cue) => withCue(all, cue, { seats, now: 0, reducedMotion }), STILLNESS);
  const note = (from: string, important = false): Cue => ({ kind: 'note', from, text: '', important });

  test('a quiet note is carried to the board, and an important one flies there', () => {
    expect(perform([note('qa')])).toMatchObject({
      errands: [{ memberId: 'qa' }],
      deliveries: [{ flightMs: undefined }],
    });
    expect(perform([note('qa', true)])).toMatchObject({ errands: [], deliveries: [{ flightMs: expect.any(Number) }] });
  });

  test('a member walks one way at a time, and one who has left the office not at all', () => {
    expect(perform([note('qa'), { kind: 'handoff', from: 'qa', to: 'devops', text: '' }]).errands).toHaveLength(1);
    expect(perform([note('qa-9')])).toEqual(STILLNESS);
  });

  test('with reduced motion there is only the line', () => {
    const performance = perform([note('qa'), { kind: 'finished', from: 'qa', text: '' }], true);
    expect(performance).toMatchObject({ errands: [], cheers: [], deliveries: [{ flightMs: undefined }] });
  });

  test('a flood of cues stays small, and is over within eight seconds', () => {
    const flood = seats.flatMap(({ member: { id } }) =>
      WORKER_ROLES.flatMap((to): Cue[] => [
        note(id),
        { kind: 'handoff', from: id, to, text: '' },
        { kind: 'finished', from: id, text: '' },
      ]),
    );
    const performance = perform(flood);
    expect(Object.values(performance).map((list) => list.length)).toEqual([5, 6, 36]);
    expect(withoutFinished(performance, 8000)).toEqual(STILLNESS);
  });
});
