import { intersection, type Rect } from '../art/iso.ts';
import type { Point } from '../art/shapes.ts';

export const MAX_BUBBLES = 3;

export interface Wish {
  /** Where the tail points: the top of the speaker's head. */
  anchor: Point;
  width: number;
  height: number;
}

export interface Surroundings {
  width: number;
  height: number;
  /** Never covered. */
  faces: readonly Rect[];
  /** Covered only where nothing else fits. */
  labels: readonly Rect[];
}

const MARGIN = 4;
const TAIL_INSET = 16;
const RISES = [9, 22, 38, 58, 82, 110];
/** How much of the bubble is to the left of its tail. */
const SHARES = [0.5, 0.25, 0.75, 0, 1];

/** Places the first three bubbles that fit, each above its speaker, clear of every face and of each other. */
export function placeBubbles<T extends Wish>(wishes: readonly T[], surroundings: Surroundings): (T & Rect)[] {
  const placed: (T & Rect)[] = [];
  for (const wish of wishes) {
    if (placed.length === MAX_BUBBLES) break;
    const rect = bestPlace(wish, surroundings, placed);
    if (rect) placed.push({ ...wish, ...rect });
  }
  return placed;
}

function bestPlace({ anchor: [x, y], width, height }: Wish, space: Surroundings, taken: Rect[]): Rect | undefined {
  const candidates = RISES.flatMap((rise) =>
    SHARES.map((share) => {
      const left = x - TAIL_INSET - (width - 2 * TAIL_INSET) * share;
      return { left: Math.round(left), top: Math.round(y - rise - height), width, height };
    }),
  );
  const clearOf = (rects: readonly Rect[], { left, top }: Rect): boolean => {
    const padded = { left: left - MARGIN, top: top - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN };
    return !rects.some((rect) => intersection(rect, padded));
  };
  const onScreen = ({ left, top }: Rect): boolean =>
    left >= 0 && top >= 0 && left + width <= space.width && y <= space.height;
  const allowed = candidates.filter((one) => onScreen(one) && clearOf(space.faces, one) && clearOf(taken, one));
  // A long tail is harder to follow than a covered label is to do without.
  return allowed.slice(0, 2 * SHARES.length).find((one) => clearOf(space.labels, one)) ?? allowed[0];
}
