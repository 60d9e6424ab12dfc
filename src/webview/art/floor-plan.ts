import { ROLES, type Role } from '../../common/run/roles.ts';
import type { Member } from '../../common/run/staff.ts';
import { inWorld, project, WORLD, type Frame, type Rect } from './iso.ts';
import { times, type Point } from './shapes.ts';

export const ROOM_SIZE = 6;
const CORRIDOR = 1.2;
const PITCH = ROOM_SIZE + CORRIDOR;
/** Rooms along each side. The floor grows to hold one for each role, and the hub. */
const SIDE = Math.max(3, Math.ceil(Math.sqrt(ROLES.length + 1)));
export const FLOOR_SIZE = SIDE * PITCH - CORRIDOR;
const PAST_WALL = PITCH - CORRIDOR / 2;

/** The centre lines of the corridors, the same on both axes. */
export const CORRIDOR_LINES = times(SIDE - 1, (index) => index * PITCH + PAST_WALL);

const HALF_WIDTH = Math.ceil(project(WORLD, [FLOOR_SIZE, 0])[0]) + 14;
const DEPTH = Math.ceil(project(WORLD, [FLOOR_SIZE, FLOOR_SIZE])[1]);
/** The whole building, in pixels. */
export const OFFICE_BOUNDS: Rect = { left: -HALF_WIDTH, top: -134, width: 2 * HALF_WIDTH, height: DEPTH + 160 };

export interface Doorway {
  /** On a corridor's centre line, and a step into the room, both in the room's coordinates. */
  outside: Point;
  inside: Point;
}

export interface Room extends Frame, Doorway {}

const AISLE = 5.3;
const FRONT_DOOR: Doorway = { outside: [3, PAST_WALL], inside: [3, AISLE] };
const BACK_DOOR: Doorway = { outside: [-CORRIDOR / 2, AISLE], inside: [1.2, AISLE] };

function room(column: number, row: number, door = Math.min(column, row) === SIDE - 1 ? BACK_DOOR : FRONT_DOOR): Room {
  // The rooms on the left are mirrored, so that their doors open on a corridor too.
  return { x: column * PITCH, y: row * PITCH, mirrored: row > column, ...door };
}

/** Holds the memory board, the status wall and the guide. */
export const HUB = room(0, 0, { outside: [PAST_WALL, 2], inside: [1.2, 2] });
export const GUIDE_SPOT: Point = [4.1, 4.1];

const PLACED: Partial<Record<Role, Room>> = {
  analyst: room(1, 0),
  backend: room(2, 0),
  designer: room(0, 1),
  ceo: room(1, 1),
  database: room(2, 1),
  frontend: room(0, 2),
  qa: room(1, 2),
  devops: room(2, 2, BACK_DOOR),
};

const unplaced = ROLES.filter((role) => !PLACED[role]);
const free = times(SIDE ** 2, (index) => room(index % SIDE, Math.floor(index / SIDE))).filter(
  ({ x, y }) => ![HUB, ...Object.values(PLACED)].some((taken) => taken.x === x && taken.y === y),
);

/** A role that is not placed above takes the next free room. */
export const ROOMS = Object.fromEntries(
  ROLES.map((role) => [role, PLACED[role] ?? free[unplaced.indexOf(role)]]),
) as Record<Role, Room>;

/** The rooms that no role needs. */
export const LOUNGES: readonly Room[] = free.slice(unplaced.length);

export interface Seat {
  member: Member;
  room: Room;
  spot: Point;
  /** Alone in the room, at the large desk. */
  alone: boolean;
  /** From the chair to just inside the door. */
  wayOut: Point[];
}

const LARGE_DESK: Point = [3.15, 2.62];
const BACK_ROW = 1.75;
const FRONT_ROW = 3.95;

/** The head is first, at the back, where a bubble has the most room. */
function spotsFor(count: number): Point[] {
  const row = (y: number, ...xs: number[]): Point[] => xs.map((x) => [x, y]);
  if (count === 1) return [LARGE_DESK];
  if (count === 2) return row(2.9, 2, 4.1);
  if (count === 3) return [...row(BACK_ROW, 1.4, 3.6), ...row(FRONT_ROW, 2)];
  if (count === 4) return [...row(BACK_ROW, 1.4, 3.6), ...row(FRONT_ROW, 2, 4.1)];
  return [...row(BACK_ROW, 1.1, 3, 4.9), ...row(FRONT_ROW, 2, 4.1)];
}

function wayOut([x, y]: Point, alone: boolean, { inside }: Room): Point[] {
  const lane = alone ? 4.75 : 3;
  const between = 3.1;
  const pastOwnDesk: Point[] = [
    [x + 0.9, y],
    [x + 0.9, between],
    [lane, between],
  ];
  return [[x, y], ...(y === BACK_ROW ? pastOwnDesk : [[lane, y] as const]), [lane, AISLE], inside];
}

/** A desk for everyone. A department with hires swaps its large desk for rows of small ones. */
export function seating(staff: readonly Member[]): Seat[] {
  return ROLES.flatMap((role) => {
    const members = staff.filter((member) => member.role === role);
    const alone = members.length === 1;
    return spotsFor(members.length).flatMap((spot, index) => {
      const member = members[index];
      return member ? [{ member, room: ROOMS[role], spot, alone, wayOut: wayOut(spot, alone, ROOMS[role]) }] : [];
    });
  });
}

/** Drawing order: room by room from the back, each after the corridors behind it, then from back to front within it. */
export function depthAt(frame: Frame, spot: Point): number {
  const [x, y] = inWorld(frame, spot);
  const cell = (value: number): number => Math.floor((value + CORRIDOR) / PITCH);
  const [across, along] = [x - cell(x) * PITCH, y - cell(y) * PITCH];
  return (cell(x) + cell(y)) * 100 + (across < 0 || along < 0 ? (across + along) / 100 - 1 : across + along);
}

export const FLOOR_DEPTH = -10;
export const OVERHEAD_DEPTH = 1000;
