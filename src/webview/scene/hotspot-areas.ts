import { GUIDE_SPOT, HUB, type Seat } from '../art/floor-plan.ts';
import { project, SLOPE, type Rect } from '../art/iso.ts';
import type { Point } from '../art/shapes.ts';

/** A figure that stands on a point of the drawing, less what a desk hides of it. */
export function figureAt([x, y]: Point, hidden: number): Rect {
  return { left: x - 18, top: y - 66, width: 36, height: 66 - hidden };
}

export const figureOf = ({ room, spot }: Seat): Rect => figureAt(project(room, spot), 20);

export const faceOf = ({ room, spot }: Seat): Rect => figureAt(project(room, spot), 34);

/** The middle of a head's name plate, by the front corner of their room. */
export const plateSpot = ({ room, alone }: Seat): Point => project(room, alone ? [5.15, 4.9] : [5.75, 5.75]);

/** The rectangle that covers something on a wall, once the style sheet has skewed it to the wall's slope. */
export function beforeSkew(bounds: Rect): Rect {
  const rise = bounds.width * SLOPE;
  return { ...bounds, top: bounds.top + rise / 2, height: bounds.height - rise };
}

const [guideX, guideY] = project(HUB, GUIDE_SPOT);
export const GUIDE_AREA: Rect = { left: guideX - 22, top: guideY - 40, width: 44, height: 42 };
