import { depthAt } from './floor-plan.ts';
import { blockShadow, boundsOf, project, roundShadow, standing, type Block, type Frame, type Rect } from './iso.ts';
import type { Point, Shape } from './shapes.ts';

/** One picture in one frame of the scene. */
export interface Sprite {
  /** Equal keys mean equal pictures, so each is painted once. */
  key: string;
  bounds: Rect;
  draw: () => Shape;
  depth: number;
  /** Moves the picture, in pixels. */
  at?: Point;
  alpha?: number;
  /** In a room whose lights are off. */
  dimmed?: boolean;
}

/** Something that stands in a room. Its shadow is painted with the floor. */
export interface Prop {
  shape: Shape;
  shadow: Shape;
  bounds: Rect;
  depth: number;
}

/** Laid over whatever is in a sleeping room. */
export const NIGHT = '#25277070';

export function blockProp(frame: Frame, block: Block, shape: Shape): Prop {
  const [x, y, , width, depth] = block;
  const bounds = boundsOf(frame, block, 3);
  // Leave room for the small things that stand on furniture.
  const headroom = 24;
  return {
    shape,
    shadow: blockShadow(frame, block),
    bounds: { ...bounds, top: bounds.top - headroom, height: bounds.height + headroom },
    depth: depthAt(frame, [x + width / 2, y + depth / 2]),
  };
}

export function roundProp(frame: Frame, spot: Point, radius: number, shape: Shape, scale = 1): Prop {
  const [x, y] = project(frame, spot);
  return {
    shape: standing(frame, spot, shape, scale),
    shadow: standing(frame, spot, roundShadow(radius), scale),
    bounds: { left: x - 42, top: y - 64, width: 70, height: 76 },
    depth: depthAt(frame, spot),
  };
}
