// Rules for all art in this folder:
// - Draw in code, with no bitmaps or asset packs. The panels turn the shapes into SVG, and the scene paints them.
// - Light comes from the upper left: use `lit` and `shaded`, and let shadows fall to the right.
// - The office keeps its warm colours in every theme. Each room has one hue and its own props.
// - A state is a shape plus a colour, the same everywhere (state-icon.tsx). Amber means "needs you" and nothing else.
// - Decoration shows no tick, figure or chart that could be read as a result.
// - Outer walls are tall, partitions are low glass, and fronts are open. Lines and walks follow the corridors.
// - Name plates and bubbles are DOM text.

/** Drawings are plain data, so that the scene's canvas and the panels' SVG show the same art. */
export type Shape = Outline | Lettering | Group | readonly Shape[] | false;

export type Point = readonly [x: number, y: number];
export type Matrix = readonly [a: number, b: number, c: number, d: number, x: number, y: number];

/** Evenly spaced colours along a line, or outwards from `from` as far as `to`. */
export interface Gradient {
  radial?: boolean;
  from: Point;
  to: Point;
  colours: readonly string[];
}

export interface Outline {
  /** SVG path data. */
  path: string;
  fill?: string | Gradient;
  stroke?: string;
  width?: number;
  dash?: readonly number[];
}

export interface Lettering {
  text: string;
  at: Point;
  size: number;
  colour: string;
  align: 'left' | 'center' | 'right';
  /** Longer text is cut, with an ellipsis. */
  maxWidth?: number;
}

export interface Group {
  matrix: Matrix;
  content: Shape;
}

type Fill = Outline['fill'];

export const isList = (shape: Shape): shape is readonly Shape[] => Array.isArray(shape);

export const filled = (path: string, fill: Fill): Outline => ({ path, fill });

export const line = (path: string, stroke: string, width = 1): Outline => ({ path, stroke, width });

export const outlined = (shape: Outline, stroke: string, width = 1): Outline => ({ ...shape, stroke, width });

export function ellipse(x: number, y: number, radiusX: number, radiusY: number, fill?: Fill): Outline {
  const half = `a${radiusX} ${radiusY} 0 1 0`;
  return filled(`M${x - radiusX} ${y}${half} ${2 * radiusX} 0${half} ${-2 * radiusX} 0z`, fill);
}

export const circle = (x: number, y: number, radius: number, fill?: Fill): Outline =>
  ellipse(x, y, radius, radius, fill);

export function rect(x: number, y: number, width: number, height: number, fill?: Fill, radius = 0): Outline {
  const r = Math.min(radius, width / 2, height / 2);
  const corner = (dx: number, dy: number): string => (r ? `a${r} ${r} 0 0 1 ${dx * r} ${dy * r}` : '');
  const [across, down] = [width - 2 * r, height - 2 * r];
  const path = `M${x + r} ${y}h${across}${corner(1, 1)}v${down}${corner(-1, 1)}h${-across}${corner(-1, -1)}v${-down}`;
  return filled(`${path}${corner(1, -1)}z`, fill);
}

export const through = (points: readonly Point[]): string => `M${points.join('L')}`;

export const polygon = (points: readonly Point[], fill: Fill): Outline => filled(`${through(points)}z`, fill);

export function glow(x: number, y: number, radius: number): Outline {
  const colours = ['#FFE9A8B0', '#FFE09A40', '#FFD98A00'];
  return circle(x, y, radius, { radial: true, from: [x, y], to: [x + radius, y], colours });
}

export function moved(x: number, y: number, content: Shape, scale = 1): Group {
  return { matrix: [scale, 0, 0, scale, x, y], content };
}

/** Turns `content` about its origin, then moves it. */
export function turned(degrees: number, x: number, y: number, content: Shape): Group {
  const radians = (degrees * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return { matrix: [cos, sin, -sin, cos, x, y], content };
}

export const flipped = (content: Shape): Group => ({ matrix: [-1, 0, 0, 1, 0, 0], content });

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

export function lettering(text: string, at: Point, size: number, colour: string, align: Lettering['align']): Lettering {
  return { text, at, size, colour, align };
}

/** A number from 0 to 1 that looks random, but is always the same for the same seeds. */
export function noise(a: number, b = 0): number {
  const value = Math.sin(a * 127.1 + b * 311.7 + 1) * 43_758.5453;
  return value - Math.floor(value);
}
