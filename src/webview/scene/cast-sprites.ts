import { isHead } from '../../common/run/staff.ts';
import { depthAt, FLOOR_DEPTH, OVERHEAD_DEPTH, type Seat } from '../art/floor-plan.ts';
import { around, project, WORLD } from '../art/iso.ts';
import { lookOf } from '../art/looks.ts';
import { STATE_COLOURS } from '../art/palette.ts';
import {
  emblemOf,
  envelope,
  FIGURE_BOUNDS,
  poseMoves,
  seatedArms,
  seatedBody,
  STICKY_NOTE,
  walker,
  type Beat,
  type Pose,
} from '../art/poses.ts';
import { ROUTE_COLOURS, routeLine, type RouteKind } from '../art/route-line.ts';
import { ACTIVITY_SCREENS } from '../art/screens.ts';
import type { Shape } from '../art/shapes.ts';
import type { Sprite } from '../art/sprite.ts';
import { laptopLid, proposalFolder, stationBack, stationBounds, stationDesk } from '../art/workstation.ts';
import type { Delivery, Errand, Performance } from './choreography.ts';
import { along } from './corridors.ts';
import type { MemberState, MemberStatus } from './member-status.ts';
import type { OfficeModel } from './office-model.ts';

export const BEAT_MS = 180;
const STEP_MS = 110;
const FADE_MS = 350;

export interface Moment {
  now: number;
  /** False once the office has been quiet for a while, and under reduced motion: poses then hold still. */
  lively: boolean;
}

const POSES: Record<MemberState, Pose> = {
  idle: 'resting',
  queued: 'waiting',
  blocked: 'waiting',
  working: 'thinking',
  'needs-you': 'waving',
  done: 'content',
  failed: 'slumped',
  asleep: 'sleeping',
};

export const poseOf = ({ state, activity }: MemberStatus): Pose => activity ?? POSES[state];

/** How many beats each picture of a pose lasts, where it is more than two. */
const TEMPOS: Partial<Record<Pose, number>> = { typing: 1, cheering: 1, thinking: 3, running: 3, reading: 5 };

const parcel = (kind: RouteKind): Shape => (kind === 'note' ? STICKY_NOTE : envelope(ROUTE_COLOURS[kind]));

/** The sprites last made for a seat, and what they were made from. Most frames change neither a desk nor a pose. */
type Kept = WeakMap<Seat, { from: string; sprites: Sprite[] }>;
const [keptStations, keptFigures]: [Kept, Kept] = [new WeakMap(), new WeakMap()];

function reuse(kept: Kept, seat: Seat, from: string, make: () => Sprite[]): Sprite[] {
  let last = kept.get(seat);
  if (last?.from !== from) kept.set(seat, (last = { from, sprites: make() }));
  return last.sprites;
}

function stationSprites(seat: Seat, { state, activity }: MemberStatus, folder: boolean, dimmed: boolean): Sprite[] {
  const { member, room, spot } = seat;
  const [key, bounds, depth] = [`${member.role} ${spot.join()}`, stationBounds(seat), depthAt(room, spot)];
  const asleep = state === 'asleep';
  const screen = seat.alone && asleep ? 'off' : activity && ACTIVITY_SCREENS[activity];
  const desk = (): Shape => [stationDesk(seat), folder && proposalFolder(seat, STATE_COLOURS.needsYou)];
  return [
    { key: `chair ${key} ${screen}`, bounds, depth: depth - 0.02, dimmed, draw: () => stationBack(seat, screen) },
    { key: `desk ${key} ${folder}`, bounds, depth: depth + 0.02, dimmed, draw: desk },
    ...(asleep ? [] : [{ key: `lid ${key}`, depth: depth + 0.06, ...laptopLid(seat) }]),
  ];
}

function seatedSprites({ member, room, spot }: Seat, pose: Pose, beat: Beat, dimmed: boolean): Sprite[] {
  const depth = depthAt(room, spot);
  // One snore is enough for a room.
  const emblem = pose === 'sleeping' && !isHead(member) ? undefined : emblemOf(pose, room.mirrored);
  const layer = (key: string, offset: number, draw: () => Shape): Sprite => {
    return { key, draw, dimmed, depth: depth + offset, bounds: FIGURE_BOUNDS, at: project(room, spot) };
  };
  return [
    layer(`body ${member.id} ${pose}`, 0, () => seatedBody(lookOf(member), pose, room.mirrored)),
    layer(`arms ${member.id} ${pose} ${beat}`, 0.04, () => seatedArms(lookOf(member), pose, beat, room.mirrored)),
    ...(emblem
      ? [{ ...layer(`emblem ${pose} ${beat} ${room.mirrored}`, OVERHEAD_DEPTH, () => emblem(beat)), dimmed: false }]
      : []),
  ];
}

export function walkerSprite({ member }: Seat, { way, walkMs, start, end, kind }: Errand, now: number): Sprite {
  const returning = end - now < walkMs;
  const fraction = Math.min(1, (returning ? end - now : now - start) / walkMs);
  const { spot, heading } = along(way, fraction);
  const [x, y] = returning ? [-heading[0], -heading[1]] : heading;
  const swing = fraction < 1 ? Math.round(Math.sin((Math.floor(now / STEP_MS) * Math.PI) / 2)) : 0;
  const stride = { swing, mirrored: x > y, away: x + y < 0 };
  return {
    key: `walker ${member.id} ${JSON.stringify(stride)} ${returning || kind}`,
    bounds: FIGURE_BOUNDS,
    draw: () => walker(lookOf(member), stride, !returning && parcel(kind)),
    depth: depthAt(WORLD, spot),
    at: project(WORLD, spot),
  };
}

function deliverySprites({ key, kind, way, start, end, flightMs }: Delivery, { now, lively }: Moment): Sprite[] {
  const corners = way.map((spot) => project(WORLD, spot));
  const route: Sprite = {
    key,
    bounds: around(corners, 16),
    draw: () => routeLine(way, kind),
    depth: FLOOR_DEPTH + 2,
    alpha: lively ? Math.min(1, (now - start) / FADE_MS, (end - now) / FADE_MS) : 1,
  };
  if (flightMs === undefined || now - start > flightMs) return [route];
  const at = project(WORLD, [...along(way, (now - start) / flightMs).spot, 10]);
  const bounds = around([[0, 0]], 12);
  return [route, { key: `parcel ${kind}`, bounds, draw: () => parcel(kind), depth: OVERHEAD_DEPTH, at }];
}

export function castSprites(
  model: OfficeModel,
  { errands, cheers, deliveries }: Performance,
  moment: Moment,
): Sprite[] {
  const people = model.occupants.flatMap(({ seat, status }, index) => {
    const own = ({ memberId }: { memberId: string }): boolean => memberId === seat.member.id;
    const errand = errands.find(own);
    const pose = cheers.some(own) && status.state === 'done' ? 'cheering' : poseOf(status);
    // The index keeps neighbours out of step.
    const ticks = Math.floor((Math.floor(moment.now / BEAT_MS) + index) / (TEMPOS[pose] ?? 2));
    const beat = moment.lively && poseMoves(pose) && ticks % 2 ? 1 : 0;
    const dimmed = model.darkRooms.includes(seat.member.role);
    const folder = seat.member.id === 'ceo' && model.proposalWaits;
    const station = reuse(keptStations, seat, `${status.state} ${status.activity} ${folder} ${dimmed}`, () =>
      stationSprites(seat, status, folder, dimmed),
    );
    const figure = errand
      ? [walkerSprite(seat, errand, moment.now)]
      : reuse(keptFigures, seat, `${pose} ${beat} ${dimmed}`, () => seatedSprites(seat, pose, beat, dimmed));
    return [...station, ...figure];
  });
  return [...people, ...deliveries.flatMap((delivery) => deliverySprites(delivery, moment))];
}
