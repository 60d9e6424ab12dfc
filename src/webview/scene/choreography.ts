import { HUB, type Seat } from '../art/floor-plan.ts';
import { inWorld } from '../art/iso.ts';
import type { RouteKind } from '../art/route-line.ts';
import type { Point } from '../art/shapes.ts';
import { lengthOf, wayBetween } from './corridors.ts';
import type { Cue } from './cues.ts';

interface Timed {
  start: number;
  end: number;
}

export interface Delivery extends Timed {
  /** The same for every delivery of a kind between the same two rooms. */
  key: string;
  kind: RouteKind;
  way: Point[];
  /** How long the envelope or note takes. Missing when a member carries it. */
  flightMs?: number;
}

export interface Errand extends Timed {
  memberId: string;
  kind: RouteKind;
  /** From the member's chair. They come back the same way. */
  way: Point[];
  walkMs: number;
}

export interface Cheer extends Timed {
  memberId: string;
}

/** What is being acted out now. Each list is bounded, and everything in it is over within eight seconds. */
export interface Performance {
  deliveries: Delivery[];
  errands: Errand[];
  cheers: Cheer[];
}

export const STILLNESS: Performance = { deliveries: [], errands: [], cheers: [] };

const MAX_DELIVERIES = 5;
const MAX_ERRANDS = 6;
const DELIVERY_MS = 5000;
const CHEER_MS = 1500;
const STAY_MS = 900;
const MS_PER_TILE = 170;
const LONGEST_WALK_MS = 3500;

export function withoutFinished({ deliveries, errands, cheers }: Performance, now: number): Performance {
  const going = ({ end }: Timed): boolean => end > now;
  return { deliveries: deliveries.filter(going), errands: errands.filter(going), cheers: cheers.filter(going) };
}

interface Setting {
  seats: readonly Seat[];
  now: number;
  reducedMotion: boolean;
}

/** Nothing queues: a cue that finds its member out, or the corridors full, is shown as a line alone. */
export function withCue(performance: Performance, cue: Cue, { seats, now, reducedMotion }: Setting): Performance {
  const seatOf = (id: string): Seat | undefined => seats.find(({ member }) => member.id === id);
  const others = <T extends { memberId: string }>(list: T[]): T[] => list.filter((one) => one.memberId !== cue.from);
  const seat = seatOf(cue.from);
  if (!seat || cue.kind === 'remark') return performance;
  if (cue.kind === 'finished') {
    const cheer = { memberId: cue.from, start: now, end: now + CHEER_MS };
    return reducedMotion ? performance : { ...performance, cheers: [...others(performance.cheers), cheer] };
  }
  const destination = cue.kind === 'note' ? HUB : seatOf(cue.to)?.room;
  if (!destination || destination === seat.room) return performance;

  const { kind } = cue;
  const { errands, deliveries } = performance;
  const way = wayBetween(seat.room, destination);
  const walkMs = Math.min(LONGEST_WALK_MS, (lengthOf(seat.wayOut) + lengthOf(way)) * MS_PER_TILE);
  const free = !reducedMotion && errands.length < MAX_ERRANDS && others(errands).length === errands.length;
  // Whoever has a bubble over their desk stays under it, and so does the CEO, who hands out many tasks at once.
  const walks = free && (cue.kind === 'note' ? !cue.important : kind === 'handoff');
  const key = `${kind} ${way.join(' ')}`;
  const flightMs = walks || reducedMotion ? undefined : walkMs * 0.6;
  const delivery = { key, kind, way, flightMs, start: now, end: now + DELIVERY_MS };
  const errand = {
    memberId: cue.from,
    kind,
    way: [...seat.wayOut.map((spot) => inWorld(seat.room, spot)), ...way],
    walkMs,
    start: now,
    end: now + 2 * walkMs + STAY_MS,
  };
  return {
    ...performance,
    deliveries: [...deliveries.filter((one) => one.key !== key), delivery].slice(-MAX_DELIVERIES),
    errands: walks ? [...errands, errand] : errands,
  };
}
