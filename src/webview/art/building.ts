import { ROLE_INFO, ROLES, type Role } from '../../common/run/roles.ts';
import { FLOOR_SIZE, GUIDE_SPOT, HUB, LOUNGES, ROOM_SIZE, ROOMS } from './floor-plan.ts';
import { box, flat, patch, project, upright, WORLD, type Block, type Frame, type Spot } from './iso.ts';
import { CREAM, faded, mix, PAPER, shaded } from './palette.ts';
import { hasOuterWall } from './room-props.ts';
import { circle, filled, line, noise, outlined, rect, through, times, type Shape } from './shapes.ts';
import { NIGHT } from './sprite.ts';
import { wallArt } from './wall-art.ts';

export const WALL_HEIGHT = 80;
const HUB_WALL_HEIGHT = 122;
const HUB_WALL_LENGTH = 6.6;
const WALL = 0.3;

function slab(): Shape {
  const layer = (z: number, height: number): Block => [-WALL, -WALL, z, FLOOR_SIZE + 0.5, FLOOR_SIZE + 0.5, height];
  const shadow = times(12, (step) => {
    const grow = step * 0.07 - 0.45;
    return rect(-grow, -grow, FLOOR_SIZE + 2 * grow, FLOOR_SIZE + 2 * grow, faded('#07060C', 0.025), 0.9);
  });
  return [
    flat(WORLD, [0, 0, -30], shadow),
    box(WORLD, layer(-17, 17), '#5B4658', CREAM, 0.5),
    box(WORLD, layer(-3, 3), '#E9D7BC'),
  ];
}

function planks(frame: Frame, size: number, colour: string): Shape {
  const [length, breadth] = [2.4, 0.4];
  const boards = times(Math.round(size / breadth), (row) =>
    times(Math.ceil(size / length) + 1, (index) => {
      const start = (index - noise(row)) * length;
      const [from, to] = [Math.max(0, start), Math.min(size, start + length)];
      const grain = mix(colour, noise(row, index) > 0.5 ? '#FFE3B8' : '#6A4030', noise(index, row) * 0.1);
      return to > from && outlined(rect(from, row * breadth, to - from, breadth, grain), shaded(colour, 0.13), 0.02);
    }),
  );
  return flat(frame, [0, 0], boards);
}

function roomFloor(role: Role): Shape {
  const [room, colour] = [ROOMS[role], ROLE_INFO[role].colour];
  if (role === 'ceo') {
    const rug = [
      rect(0.7, 0.8, 4.3, 4, '#3F4A80', 0.2),
      outlined(rect(0.9, 1, 3.9, 3.6, undefined, 0.12), colour, 0.06),
    ];
    return [planks(room, ROOM_SIZE, '#E6C08C'), flat(room, [0, 0], rug)];
  }
  const base = mix(colour, '#F3E3CC', 0.42);
  const checks = times(ROOM_SIZE, (x) =>
    times(ROOM_SIZE / 2, (y) => rect(x, 2 * y + (x % 2), 1, 1, shaded(base, 0.045))),
  );
  const sunlight = room.mirrored && hasOuterWall(room, 'x');
  return flat(
    room,
    [0, 0],
    [
      rect(0, 0, ROOM_SIZE, ROOM_SIZE, base),
      checks,
      rect(0.75, 1.2, 4.05, 3.4, shaded(mix(colour, base, 0.3), 0.1), 0.3),
      sunlight && filled('M.5.5l.3 2.3h.85L1.35.5zm1 0l.3 2.3h.85L2.35.5z', faded('#FFF3C8', 0.3)),
    ],
  );
}

function hubFloor(): Shape {
  const rug = [
    circle(0, 0, 1.45, '#4A3F78'),
    outlined(circle(0, 0, 1.25), '#F6D9A8', 0.06),
    circle(0, 0, 0.95, '#5C5094'),
  ];
  return [planks(HUB, ROOM_SIZE, '#E0B683'), flat(HUB, GUIDE_SPOT, rug)];
}

const loungeFloor = (room: Frame): Shape => [
  planks(room, ROOM_SIZE, '#E0B683'),
  flat(room, [3, 3], circle(0, 0, 1.9, '#5C5094')),
];

function outerWalls(): Shape {
  const wall = (...block: Block): Shape => box(WORLD, block, CREAM, '#FFF8EA', 0.15);
  const rest = FLOOR_SIZE - HUB_WALL_LENGTH;
  // Sets the pale walls off from a light theme's background.
  const skyline = (frame: Frame): Shape => {
    const corners: Spot[] = [
      [-WALL, -WALL, HUB_WALL_HEIGHT],
      [HUB_WALL_LENGTH, -WALL, HUB_WALL_HEIGHT],
      [HUB_WALL_LENGTH, -WALL, WALL_HEIGHT],
      [FLOOR_SIZE, -WALL, WALL_HEIGHT],
      [FLOOR_SIZE, -WALL, 0],
    ];
    return line(through(corners.map((corner) => project(frame, corner))), '#C9B08C', 2);
  };
  return [
    [WORLD, { ...WORLD, mirrored: true }].map(skyline),
    wall(-WALL, -WALL, 0, HUB_WALL_LENGTH + WALL, WALL, HUB_WALL_HEIGHT),
    wall(-WALL, 0, 0, WALL, HUB_WALL_LENGTH, HUB_WALL_HEIGHT),
    wall(HUB_WALL_LENGTH, -WALL, 0, rest, WALL, WALL_HEIGHT),
    wall(-WALL, HUB_WALL_LENGTH, 0, WALL, rest, WALL_HEIGHT),
    (['x', 'y'] as const).map((axis) =>
      upright(WORLD, axis, [0, 0, 24], FLOOR_SIZE, (width) => [
        rect(0, 0, width, 24, shaded('#D9B488', axis === 'x' ? 0 : 0.16)),
        rect(0, 0, width, 1.5, PAPER),
      ]),
    ),
  ];
}

function onOuterWall(role: Role, draw: (width: number) => Shape): Shape {
  return hasOuterWall(ROOMS[role], 'x') && upright(ROOMS[role], 'x', [0, 0, WALL_HEIGHT], ROOM_SIZE, draw);
}

function roomWall(role: Role): Shape {
  const [room, colour] = [ROOMS[role], ROLE_INFO[role].colour];
  const shade = room.mirrored ? 0.13 : 0;
  const paintwork = onOuterWall(role, (width) => [
    rect(0, 0.5, width, 55.5, shaded(mix(colour, CREAM, 0.6), shade)),
    rect(0, 57.5, width, 22.5, shaded(mix(colour, CREAM, 0.15), shade + 0.14)),
  ]);
  return [paintwork, wallArt(role, room)];
}

/** All that nobody can walk behind: the floors, the shadows on them, and the outer walls. */
export function building(shadows: Shape): Shape {
  const floors = [planks(WORLD, FLOOR_SIZE, '#A97652'), hubFloor(), LOUNGES.map(loungeFloor), ROLES.map(roomFloor)];
  return [slab(), floors, shadows, outerWalls(), ROLES.map(roomWall)];
}

export function lightsOff(role: Role): Shape {
  return [
    patch(ROOMS[role], [0, 0], ROOM_SIZE, ROOM_SIZE, NIGHT),
    onOuterWall(role, (width) => rect(0, 0, width, WALL_HEIGHT, NIGHT)),
  ];
}
