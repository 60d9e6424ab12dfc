import { CORRIDOR_LINES, type Room } from '../art/floor-plan.ts';
import { inWorld } from '../art/iso.ts';
import type { Point } from '../art/shapes.ts';

const JUNCTIONS = CORRIDOR_LINES.flatMap((x) => CORRIDOR_LINES.map((y): Point => [x, y]));

const same = (a: number, b: number): boolean => Math.abs(a - b) < 1e-6;

const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

const legsOf = (way: readonly Point[]): [Point, Point][] =>
  way.slice(1).map((point, index) => [way[index] ?? point, point]);

export const lengthOf = (way: readonly Point[]): number => legsOf(way).reduce((sum, [a, b]) => sum + distance(a, b), 0);

function inOneCorridor([a, b]: [Point, Point]): boolean {
  return CORRIDOR_LINES.some(
    (line) => (same(a[0], line) && same(b[0], line)) || (same(a[1], line) && same(b[1], line)),
  );
}

/** The shortest way from just inside one room's door to just inside another's, in tiles. */
export function wayBetween(from: Room, to: Room): Point[] {
  const [start, end] = [inWorld(from, from.outside), inWorld(to, to.outside)];
  // No two places in a grid of corridors are more than two turns apart.
  const turns = [[], ...JUNCTIONS.flatMap((first) => [[first], ...JUNCTIONS.map((second) => [first, second])])];
  const [shortest = []] = turns
    .map((corners) => [start, ...corners, end])
    .filter((way) => legsOf(way).every(inOneCorridor))
    .toSorted((a, b) => lengthOf(a) - lengthOf(b));
  const way = [inWorld(from, from.inside), ...shortest, inWorld(to, to.inside)];
  return way.filter((point, index) => !way.slice(0, index).some((earlier) => same(distance(point, earlier), 0)));
}

/** The place that is `fraction` of the way along, and the direction of travel there. */
export function along(way: readonly Point[], fraction: number): { spot: Point; heading: Point } {
  let left = lengthOf(way) * fraction;
  let found: ReturnType<typeof along> = { spot: way[0] ?? [0, 0], heading: [0, 1] };
  for (const [a, b] of legsOf(way)) {
    const length = distance(a, b);
    if (same(length, 0)) continue;
    const heading: Point = [(b[0] - a[0]) / length, (b[1] - a[1]) / length];
    const step = Math.min(left, length);
    found = { spot: [a[0] + heading[0] * step, a[1] + heading[1] * step], heading };
    if (left <= length) break;
    left -= length;
  }
  return found;
}
