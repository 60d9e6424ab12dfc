import { flat, project, WORLD } from './iso.ts';
import { faded, STATE_COLOURS } from './palette.ts';
import { circle, filled, line, outlined, turned, type Point, type Shape } from './shapes.ts';

export const ROUTE_COLOURS = { assignment: '#A8E1FF', handoff: STATE_COLOURS.done, note: '#FFF1C0' } as const;
export type RouteKind = keyof typeof ROUTE_COLOURS;

const EDGING = faded('#241C3A', 0.5);
const CORNER_RADIUS = 10;

function withRoundCorners(points: readonly Point[]): string {
  const towards = ([x, y]: Point, [toX, toY]: Point): string => {
    const share = Math.min(0.5, CORNER_RADIUS / Math.hypot(toX - x, toY - y));
    return `${x + (toX - x) * share} ${y + (toY - y) * share}`;
  };
  const pieces = points.map((point, index) => {
    const [before, after, here] = [points[index - 1], points[index + 1], point.join(' ')];
    if (before && after) return `L${towards(point, before)}Q${here} ${towards(point, after)}`;
    return `${before ? 'L' : 'M'}${here}`;
  });
  return pieces.join('');
}

/** An arrow on the floor, along a way in tiles. A note's is dotted. */
export function routeLine(way: readonly Point[], kind: RouteKind): Shape {
  const [start, last, end] = [way[0], way.at(-2), way.at(-1)];
  if (!start || !last || !end) return false;
  const colour = ROUTE_COLOURS[kind];
  const path = withRoundCorners(way.map((point) => project(WORLD, point)));
  const heading = (Math.atan2(end[1] - last[1], end[0] - last[0]) * 180) / Math.PI;
  const arrowHead = filled('M.42 0L0 .27V-.27z', colour);
  return [
    line(path, EDGING, 7),
    { ...line(path, colour, 3.2), dash: kind === 'note' ? [0.1, 6.5] : [] },
    flat(WORLD, start, outlined(circle(0, 0, 0.19, colour), EDGING, 0.06)),
    flat(WORLD, end, turned(heading, 0, 0, [outlined(arrowHead, EDGING, 0.12), arrowHead])),
  ];
}
