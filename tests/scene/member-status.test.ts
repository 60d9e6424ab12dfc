import { expect, test } from 'vitest';
import type { RunEventBody } from '../../src/common/run/events.ts';
import { FOUNDING_STAFF } from '../../src/common/run/staff.ts';
import { seating } from '../../src/webview/art/floor-plan.ts';
import { boardContent, wallContent } from '../../src/webview/scene/board-contents.ts';
import { memberStatus } from '../../src/webview/scene/member-status.ts';
import { officeModel } from '../../src/webview/scene/office-model.ts';
import { asks, failed, finished, logOf, notes, planned, staffOf, started, task, uses, withSleeper } from './story.ts';

const PLAN = planned(task('api', 'backend'), task('cache', 'backend'), task('tests', 'qa', 'api'));
const runAfter = (...bodies: RunEventBody[]) => logOf(...PLAN, ...bodies).run;

function statusOf(id: string, bodies: RunEventBody[], staff = staffOf(32)) {
  return memberStatus(
    staff.find((member) => member.id === id)!,
    staff,
    runAfter(...bodies),
  );
}

const API = started('api', 'backend');
const PROPOSAL = { revision: 1, base: 'a', tree: 'b', taskIds: [], files: [], leftOut: [], warnings: [] };
const OFFER = [
  { type: 'proposal.made', proposal: PROPOSAL },
  { type: 'run.offered', report: '' },
] as RunEventBody[];

test.each<[string, RunEventBody[], string, string]>([
  ['designer', [API], 'idle', 'Available'],
  ['backend', [API], 'working', 'Build the api'],
  ['backend', [API, started('cache', 'backend')], 'working', 'Build the api, and 1 more'],
  ['backend', [API, started('cache', 'backend'), asks('cache')], 'needs-you', 'Waiting for your answer'],
  ['backend', [API, failed('api')], 'failed', 'Build the api'],
  ['backend', [API, failed('api'), { type: 'task.retried', taskId: 'api' }], 'queued', 'Next: Build the api'],
  ['backend-2', [started('api', 'backend-2'), finished('api')], 'done', 'Build the api'],
  ['qa', [API], 'queued', 'Next: Build the tests'],
  ['qa-2', [API], 'idle', 'Available'],
  ['qa', [API, failed('api')], 'blocked', 'Blocked: Build the tests'],
  ['qa', [{ type: 'run.cancelled' }], 'idle', 'Available'],
  ['ceo', [{ type: 'run.paused' }], 'queued', 'Paused'],
  ['ceo', [asks()], 'needs-you', 'Waiting for your answer'],
  ['ceo', [{ type: 'check.started', command: 'npm test' }], 'working', 'Running the check'],
  ['ceo', OFFER, 'needs-you', 'The proposal is ready'],
  ['ceo', [...OFFER, { type: 'proposal.rejected' }], 'idle', 'Available'],
  ['ceo', [{ type: 'run.failed', error: 'No model' }], 'failed', 'The run failed'],
])('case %#: the status of %s', (id, bodies, state, text) => {
  expect(statusOf(id, bodies)).toMatchObject({ state, text });
});

test('the activity is that of the task that is using a tool', () => {
  expect(statusOf('backend', [API]).activity).toBe('thinking');
  expect(statusOf('backend', [API, started('cache', 'backend'), uses('cache', 'running')]).activity).toBe('running');
});

test('a room goes dark when its head sleeps, once nobody in it is still working', () => {
  const staff = withSleeper('backend', staffOf(32));
  const dark = (...bodies: RunEventBody[]) => officeModel(staff, seating(staff), runAfter(...bodies)).darkRooms;
  expect(statusOf('backend-2', [API], staff).state).toBe('asleep');
  expect(dark(API)).toEqual([]);
  expect(dark(API, finished('api'))).toEqual(['backend']);
});

test('with no run, everyone is available and the boards are empty', () => {
  const { occupants, board, wall } = officeModel(FOUNDING_STAFF, seating(FOUNDING_STAFF));
  expect(new Set(occupants.map(({ status }) => status.state))).toEqual(new Set(['idle']));
  expect(board).toEqual({ count: 0, topics: [] });
  expect(wall.figures.map(({ count }) => count)).toEqual([0, 0, 0]);
});

test("the wall counts the departments' tasks, without the CEO's turns or skipped ones", () => {
  const skip = { type: 'task.skipped', taskId: 'tests' } as const;
  const wall = wallContent(
    runAfter(started('@plan', 'ceo'), API, finished('api'), started('cache', 'backend'), asks('cache'), skip),
  );
  expect(wall.segments).toEqual(['done', 'needsYou']);
  expect(wall.figures.map(({ count, label }) => `${count} ${label}`)).toEqual(['1 done', '0 working', '1 need you']);
});

test('the board counts every note and gives a word for each of the last six', () => {
  const texts = ['old', 'A lockout risk', 'Đăng nhập', '!!!', 'x'.repeat(5000)];
  const run = runAfter(
    ...texts.map((text) => notes('qa', text, 'low')),
    notes('qa', 'a', 'low', 'src/auth.ts'),
    notes('qa', 'b', 'low', '.npmrc'),
  );
  expect(boardContent(run)).toEqual({ count: 7, topics: ['lockout', 'Đăng', '…', 'x'.repeat(16), 'auth', '.npmrc'] });
});
