import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { WORKER_ROLES } from '../../src/common/run/roles.ts';
import { MAX_MEMBERS_PER_ROLE } from '../../src/common/run/staff.ts';
import { CORRIDOR_LINES, HUB, ROOM_SIZE, ROOMS, seating } from '../../src/webview/art/floor-plan.ts';
import { intersection, inWorld } from '../../src/webview/art/iso.ts';
import { lookOf } from '../../src/webview/art/looks.ts';
import { placeBubbles } from '../../src/webview/scene/bubble-layout.ts';
import { along, lengthOf, wayBetween } from '../../src/webview/scene/corridors.ts';
import { faceOf } from '../../src/webview/scene/hotspot-areas.ts';
import { FITTED, rectOnScreen, toScreen, viewOf, visibleArea, zoomed } from '../../src/webview/scene/view.ts';
import { staffOf } from './story.ts';

const FULL_HOUSE = 1 + WORKER_ROLES.length * MAX_MEMBERS_PER_ROLE;
const VIEWPORT = { width: 1000, height: 760, pixelRatio: 1 };
const pairs = <T>(items: T[]) => items.flatMap((a, index) => items.slice(index + 1).map((b) => [a, b] as const));

test('every way between two rooms keeps to the corridors', () => {
  const rooms = [HUB, ...Object.values(ROOMS)];
  for (const [from, to] of pairs(rooms)) {
    const way = wayBetween(from, to);
    expect([way[0], way.at(-1)]).toEqual([inWorld(from, from.inside), inWorld(to, to.inside)]);
    expect(lengthOf(wayBetween(to, from))).toBeCloseTo(lengthOf(way));
    for (let step = 0; step <= 100; step++) {
      const [x, y] = along(way, step / 100).spot;
      const inside = (room) => x > room.x && x < room.x + ROOM_SIZE && y > room.y && y < room.y + ROOM_SIZE;
      const inCorridor = CORRIDOR_LINES.some((line) => Math.min(Math.abs(x - line), Math.abs(y - line)) < 0.61);
      expect(inCorridor || inside(from) || inside(to)).toBe(true);
    }
  }
});

test('new roles get rooms of their own, each with a way to the hub', async () => {
  const roles = await import('../../src/common/run/roles.ts');
  const ROLES = [...roles.ROLES, ...'a b c d e f g'.split(' ')];
  vi.resetModules();
  vi.doMock('../../src/common/run/roles.ts', () => ({ ...roles, ROLES }));
  const grown = await import('../../src/webview/art/floor-plan.ts');
  const corridors = await import('../../src/webview/scene/corridors.ts');
  const rooms = Object.values(grown.ROOMS);
  expect(new Set([HUB, ...rooms].map(({ x, y }) => `${x} ${y}`)).size).toBe(ROLES.length + 1);
  for (const room of rooms) expect(corridors.wayBetween(room, HUB)).toContainEqual(inWorld(room, room.outside));
});

test('neighbours on one corridor do not go round the block', () => {
  expect(lengthOf(wayBetween(ROOMS.analyst, ROOMS.backend))).toBeCloseTo(7.2 + 2 * 1.3);
});

test('everyone has a desk where their face shows, and a look of their own', () => {
  for (let count = 8; count <= FULL_HOUSE; count++) {
    const seats = seating(staffOf(count));
    expect(seats).toHaveLength(count);
    expect(pairs(seats).filter(([a, b]) => intersection(faceOf(a), faceOf(b)))).toEqual([]);
  }
  const sameHaircut = ([a, b]) => a.role === b.role && lookOf(a).style === lookOf(b).style;
  expect(pairs(staffOf(FULL_HOUSE)).map(([a, b]) => sameHaircut([a, b]))).not.toContain(true);
});

test('at most three bubbles show, on the screen, over no face and over no other bubble', async () => {
  const cases = fc.record({
    count: fc.integer({ min: 8, max: FULL_HOUSE }),
    zoom: fc.double({ min: 0.5, max: 3, noNaN: true }),
    speakers: fc.array(fc.nat(), { maxLength: 6 }),
    width: fc.integer({ min: 60, max: 196 }),
  });
  const property = fc.property(cases, ({ count, zoom, speakers, width }) => {
    const view = viewOf({ ...FITTED, zoom }, VIEWPORT);
    const faces = seating(staffOf(count)).map((seat) => rectOnScreen(view, faceOf(seat)));
    const wishes = speakers.map((index) => wishOver(faces[index % count], width));
    const placed = placeBubbles(wishes, { ...VIEWPORT, faces, labels: [] });
    expect(placed.length).toBeLessThanOrEqual(3);
    expect(pairs(placed).filter(([a, b]) => intersection(a, b))).toEqual([]);
    for (const bubble of placed) {
      expect(faces.filter((face) => intersection(face, bubble))).toEqual([]);
      expect(intersection(bubble, { left: 0, top: 0, ...VIEWPORT })).toMatchObject({ width, height: 57 });
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
});

const wishOver = (face, width: number) => ({
  anchor: [face.left + face.width / 2, face.top] as const,
  width,
  height: 57,
});

test.each([8, 15])('with %i staff, there is room for a bubble over anyone', (count) => {
  const faces = seating(staffOf(count)).map((seat) => rectOnScreen(viewOf(FITTED, VIEWPORT), faceOf(seat)));
  const silenced = faces.filter((face) => !placeBubbles([wishOver(face, 196)], { ...VIEWPORT, faces, labels: [] })[0]);
  expect(silenced).toEqual([]);
});

test('zooming keeps the point under the pointer in place', () => {
  const before = viewOf(FITTED, VIEWPORT);
  const { left, top } = visibleArea(before);
  const point = [left + 300 / before.scale, top + 400 / before.scale] as const;
  const [x, y] = toScreen(viewOf(zoomed(FITTED, VIEWPORT, 2, [300, 400]), VIEWPORT), point);
  expect(Math.hypot(x - 300, y - 400)).toBeLessThan(2);
});
