import { OFFICE_BOUNDS } from '../art/floor-plan.ts';
import type { Rect } from '../art/iso.ts';
import type { Point } from '../art/shapes.ts';

export interface Viewport {
  width: number;
  height: number;
  pixelRatio: number;
}

/** Where the user has moved to. A zoom of 1 fits the whole office; the centre is a point of the drawing. */
export interface Camera {
  zoom: number;
  centre: Point;
}

/** A point of the drawing is at `point * scale + origin` on the screen. */
export interface View extends Viewport {
  scale: number;
  origin: Point;
}

const MIDDLE: Point = [OFFICE_BOUNDS.left + OFFICE_BOUNDS.width / 2, OFFICE_BOUNDS.top + OFFICE_BOUNDS.height / 2];
export const FITTED: Camera = { zoom: 1, centre: MIDDLE };

const MIN_ZOOM = 0.5;
const MAX_SCALE = 4;

const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));

const fitScale = ({ width, height }: Viewport): number =>
  Math.min(width / OFFICE_BOUNDS.width, height / OFFICE_BOUNDS.height) * 0.97;

export function viewOf({ zoom, centre }: Camera, viewport: Viewport): View {
  const { width, height, pixelRatio } = viewport;
  const scale = fitScale(viewport) * zoom;
  // On whole device pixels, so that the painted pictures are copied rather than resampled.
  const whole = (value: number): number => Math.round(value * pixelRatio) / pixelRatio;
  return { ...viewport, scale, origin: [whole(width / 2 - centre[0] * scale), whole(height / 2 - centre[1] * scale)] };
}

export const toScreen = ({ scale, origin }: View, [x, y]: Point): Point => [
  x * scale + origin[0],
  y * scale + origin[1],
];

export function rectOnScreen(view: View, { left, top, width, height }: Rect): Rect {
  const [x, y] = toScreen(view, [left, top]);
  return { left: x, top: y, width: width * view.scale, height: height * view.scale };
}

/** The part of the drawing that is on the screen. */
export function visibleArea({ width, height, scale, origin }: View): Rect {
  return { left: -origin[0] / scale, top: -origin[1] / scale, width: width / scale, height: height / scale };
}

/** Moves the drawing by screen pixels, though never out of sight. */
export function panned({ zoom, centre }: Camera, viewport: Viewport, [dx, dy]: Point): Camera {
  const scale = fitScale(viewport) * zoom;
  const { left, top, width, height } = OFFICE_BOUNDS;
  return {
    zoom,
    centre: [clamp(centre[0] - dx / scale, left, left + width), clamp(centre[1] - dy / scale, top, top + height)],
  };
}

/** Keeps what is at `pivot`, a point on the screen, in its place. */
export function zoomed(camera: Camera, viewport: Viewport, factor: number, pivot?: Point): Camera {
  const zoom = clamp(camera.zoom * factor, MIN_ZOOM, Math.max(1, MAX_SCALE / fitScale(viewport)));
  const growth = zoom / camera.zoom - 1;
  const [x, y] = pivot ? [viewport.width / 2 - pivot[0], viewport.height / 2 - pivot[1]] : [0, 0];
  return panned({ ...camera, zoom }, viewport, [x * growth, y * growth]);
}
