import { faded, lit, shaded } from './palette.ts';
import { ellipse, filled, line, moved, outlined, polygon, through, type Point, type Shape } from './shapes.ts';

/** A tile is 46 by 28 pixels. Places on the floor are in tiles; heights are in pixels. */
const HALF_WIDTH = 23;
const HALF_HEIGHT = 14;
export const SLOPE = HALF_HEIGHT / HALF_WIDTH;
const EDGE = Math.hypot(HALF_WIDTH, HALF_HEIGHT);

/** Where a room's own coordinates start. A mirrored room has its axes swapped, so it faces the other way. */
export interface Frame {
  x: number;
  y: number;
  mirrored: boolean;
}

export type Spot = readonly [x: number, y: number, z?: number];
export type Block = readonly [x: number, y: number, z: number, width: number, depth: number, height: number];
export type Axis = 'x' | 'y';

export interface Rect {
  left: number;
  top: number;
  width: number;
  height: number;
}

export const WORLD: Frame = { x: 0, y: 0, mirrored: false };

export const inWorld = (frame: Frame, [x, y]: Spot): Point =>
  frame.mirrored ? [frame.x + y, frame.y + x] : [frame.x + x, frame.y + y];

export function project(frame: Frame, spot: Spot): Point {
  const [x, y] = inWorld(frame, spot);
  return [(x - y) * HALF_WIDTH, (x + y) * HALF_HEIGHT - (spot[2] ?? 0)];
}

export function around(points: readonly Point[], margin = 0): Rect {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
  return { left, top, width: Math.max(...xs) + margin - left, height: Math.max(...ys) + margin - top };
}

export function intersection(a: Rect, b: Rect): Rect | undefined {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const width = Math.min(a.left + a.width, b.left + b.width) - left;
  const height = Math.min(a.top + a.height, b.top + b.height) - top;
  return width > 0 && height > 0 ? { left, top, width, height } : undefined;
}

/** The corners of a block's top. */
function lid(frame: Frame, [x, y, z, width, depth, height]: Block): Point[] {
  const corner = (across: number, along: number): Point => project(frame, [x + across, y + along, z + height]);
  return [corner(0, 0), corner(width, 0), corner(width, depth), corner(0, depth)];
}

export function boundsOf(frame: Frame, block: Block, margin = 0): Rect {
  const top = lid(frame, block);
  return around([...top, ...top.map(([x, y]): Point => [x, y + block[5]])], margin);
}

export function patch(frame: Frame, [x, y]: Spot, width: number, depth: number, fill: string): Shape {
  return polygon(lid(frame, [x, y, 0, width, depth, 0]), fill);
}

function unmirrored(frame: Frame, [x, y, z, width, depth, height]: Block): Block {
  return [...inWorld(frame, [x, y]), z, frame.mirrored ? depth : width, frame.mirrored ? width : depth, height];
}

/** Lit from the upper left: the top is light and the right face is in shade. */
export function box(frame: Frame, block: Block, colour: string, top = lit(colour), shade = 0.26): Shape {
  const world = unmirrored(frame, block);
  const [x, y, z, width, depth, height] = world;
  const [right, front] = [x + width, y + depth];
  const at = (...spot: Spot): Point => project(WORLD, spot);
  // The hairline closes the gaps that smoothing leaves between faces.
  const side = (points: Point[], fill: string): Shape => outlined(polygon(points, fill), fill, 0.4);
  const [left, near, far] = [at(x, front, z + height), at(right, front, z + height), at(right, y, z + height)];
  return [
    side([at(x, front, z), at(right, front, z), near, left], colour),
    side([at(right, front, z), at(right, y, z), far, near], shaded(colour, shade)),
    side(lid(WORLD, world), top),
    line(through([left, near, far]), faded('#FFF8E8', 0.3), 0.7),
  ];
}

/** Flat art on an upright plane that runs along an axis, never mirrored. `draw` gets the plane's width in pixels. */
export function upright(frame: Frame, axis: Axis, topEdge: Spot, tiles: number, draw: (width: number) => Shape): Shape {
  const [x, y, z] = topEdge;
  const descends = (axis === 'x') !== frame.mirrored;
  const farEnd: Spot = axis === 'x' ? [x + tiles, y, z] : [x, y + tiles, z];
  const origin = project(frame, descends ? topEdge : farEnd);
  const slope = ((descends ? 1 : -1) * HALF_HEIGHT) / EDGE;
  return { matrix: [HALF_WIDTH / EDGE, slope, 0, 1, ...origin], content: draw(tiles * EDGE) };
}

/** Flat art on the floor, measured in tiles. */
export function flat(frame: Frame, origin: Spot, content: Shape): Shape {
  const across = frame.mirrored ? -HALF_WIDTH : HALF_WIDTH;
  return { matrix: [across, HALF_HEIGHT, -across, HALF_HEIGHT, ...project(frame, origin)], content };
}

/** Art that faces the viewer, with its origin on a spot. */
export const standing = (frame: Frame, spot: Spot, content: Shape, scale = 1): Shape =>
  moved(...project(frame, spot), content, scale);

export function rounded(path: string, radius: number, colour: string): Shape {
  const colours = ['#FFF6E038', '#FFF6E000', '#3A2A5566'];
  return [filled(path, colour), filled(path, { from: [-radius, 0], to: [radius, 0], colours })];
}

export function cylinder(radius: number, height: number, colour: string, top = lit(colour, 0.3)): Shape {
  const squashed = (radius * HALF_HEIGHT) / HALF_WIDTH;
  const side = `M${-radius} ${-height}V0A${radius} ${squashed} 0 0 0 ${radius} 0V${-height}z`;
  return [rounded(side, radius, colour), ellipse(0, -height, radius, squashed, top)];
}

// Three faint layers make a soft edge, where a blur filter would cost a pass over the whole canvas.
const SHADOW = faded('#2A1838', 0.09);
const SHADOW_SPREADS = [1, 0, -1];

export function blockShadow(frame: Frame, block: Block): Shape {
  const [x, y, , width, depth, height] = unmirrored(frame, block);
  const reach = Math.min(height / 52, 0.9);
  return SHADOW_SPREADS.map((spread) => {
    const grow = 0.04 + spread * 0.06;
    return patch(WORLD, [x - grow, y - grow], width + reach + 2 * grow, depth + 0.06 + 2 * grow, SHADOW);
  });
}

export function roundShadow(radius: number): Shape {
  return SHADOW_SPREADS.map((spread) =>
    ellipse(radius * 0.35, radius * 0.18, radius * 1.25 + spread * 1.8, radius * 0.66 + spread, SHADOW),
  );
}
