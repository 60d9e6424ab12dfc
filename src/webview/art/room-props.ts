import { ROLE_INFO, type Role } from '../../common/run/roles.ts';
import { depthAt, HUB, LOUNGES, type Room, ROOM_SIZE, ROOMS } from './floor-plan.ts';
import {
  bookshelf,
  checklistBoard,
  coffeeCounter,
  easel,
  filingCabinet,
  floorPlant,
  serverRack,
  shippingCrate,
} from './furniture.ts';
import { blockShadow, boundsOf, box, inWorld, upright, type Axis, type Block } from './iso.ts';
import { BEANBAG, DATA_DRUMS, GLOBE, plant, TERRACOTTA, TRAFFIC_CONE, TROPHY } from './ornaments.ts';
import { CREAM, faded, lit, OAK, WALNUT, WHITE } from './palette.ts';
import { line, moved, rect, times, type Shape } from './shapes.ts';
import { roundProp, type Prop } from './sprite.ts';

/** What lines a room's walls, and what stands in the open until hires need the floor. */
type Furnishing = (room: Room) => { fixed: Prop[]; loose: Prop[] };

const PLAIN: Furnishing = (room) => ({
  fixed: [bookshelf(room, [4, 0.05], 1.8, 3, OAK, moved(0, 0, plant('leafy'), 0.45))],
  loose: [floorPlant(room, [5.4, 2], 0.85, 'spiky')],
});

const FURNISHINGS: Partial<Record<Role, Furnishing>> = {
  ceo: (room) => ({
    fixed: [bookshelf(room, [3.7, 0.2], 2.1, 1, WALNUT, TROPHY), floorPlant(room, [0.7, 5.3], 0.8, 'tree')],
    loose: [roundProp(room, [5.4, 1.8], 9, GLOBE)],
  }),
  backend: (room) => ({
    fixed: [
      serverRack(room, [3.85, 0.08], 56),
      serverRack(room, [4.87, 0.08], 56),
      floorPlant(room, [0.7, 5.2], 0.7, 'leafy'),
    ],
    loose: [],
  }),
  frontend: (room) => ({
    fixed: [bookshelf(room, [3.9, 0.05], 1.9, 1, '#F3ECE2', moved(0, 0, plant('leafy', TERRACOTTA), 0.5))],
    loose: [roundProp(room, [5.25, 1.8], 14, BEANBAG)],
  }),
  designer: (room) => ({
    fixed: [floorPlant(room, [5.45, 0.55], 0.7, 'leafy')],
    loose: [easel(room, [5.25, 2])],
  }),
  database: (room) => ({
    fixed: [
      roundProp(room, [4.15, 0.7], 14, DATA_DRUMS),
      roundProp(room, [5.3, 0.7], 14, DATA_DRUMS),
      filingCabinet(room, [0.25, 4.5]),
      filingCabinet(room, [0.25, 5.15]),
    ],
    loose: [],
  }),
  qa: (room) => ({
    fixed: [checklistBoard(room, [3.9, 0.5]), floorPlant(room, [0.7, 5.25], 0.8, 'leafy', TERRACOTTA)],
    loose: [roundProp(room, [5.4, 2.1], 7, TRAFFIC_CONE)],
  }),
  devops: (room) => ({
    fixed: [serverRack(room, [3.7, 0.25], 41)],
    loose: [shippingCrate(room, [5, 0.35], '#4F9BD9'), shippingCrate(room, [5, 1.7], '#F08A6C')],
  }),
};

const THICKNESS = 0.14;
const DOOR_WIDTH = 1.3;

function glass(width: number, colour: string): Shape {
  const panes = Math.max(1, Math.round(width / 80));
  return [
    rect(0, 0, width, 18, faded('#DDF3FF', 0.2)),
    times(panes + 1, (index) => line(`M${(index * width) / panes} 0V18`, faded(CREAM, 0.9), 1.3)),
    times(panes, (index) => line(`M${(index * width) / panes + 9} 13l6-8m-1 8l4-5`, faded(WHITE, 0.3))),
    line(`M0 0H${width}`, lit(colour, 0.55), 1.6),
  ];
}

/** Low glass at the back of a room and a kerb at its front, with a gap where the door is. */
function partition(room: Room, axis: Axis, side: 'back' | 'front', colour: string): Prop[] {
  const offset = side === 'back' ? 0 : ROOM_SIZE - THICKNESS;
  const [along, across] = axis === 'x' ? room.outside : [room.outside[1], room.outside[0]];
  const hasDoor = Math.abs(across - offset) < 1;
  const runs = hasDoor ? [0, along + DOOR_WIDTH / 2] : [0];
  return runs.map((start) => {
    const length = (hasDoor && start === 0 ? along - DOOR_WIDTH / 2 : ROOM_SIZE) - start;
    const block = (height: number): Block =>
      axis === 'x' ? [start, offset, 0, length, THICKNESS, height] : [offset, start, 0, THICKNESS, length, height];
    const [x, y] = block(0);
    const shape =
      side === 'back'
        ? [box(room, block(9), CREAM), upright(room, axis, [x + 0.07, y + 0.07, 27], length, (w) => glass(w, colour))]
        : box(room, block(5), CREAM, lit(colour, 0.1));
    const depth = depthAt(room, side === 'back' ? [0.01, 0.01] : [ROOM_SIZE - 0.01, ROOM_SIZE - 0.01]);
    return { shape, shadow: blockShadow(room, block(5)), bounds: boundsOf(room, block(27), 3), depth };
  });
}

/** Which of a room's two back walls belong to the building. */
export function hasOuterWall(room: Room, axis: Axis): boolean {
  return inWorld(room, axis === 'x' ? [1, 0] : [0, 1]).includes(0);
}

export function roomProps(role: Role, alone: boolean): Prop[] {
  const [room, colour] = [ROOMS[role], ROLE_INFO[role].colour];
  const { fixed, loose } = (FURNISHINGS[role] ?? PLAIN)(room);
  const partitions = (['x', 'y'] as const).flatMap((axis) => [
    ...(hasOuterWall(room, axis) ? [] : partition(room, axis, 'back', colour)),
    ...partition(room, axis, 'front', colour),
  ]);
  return [...partitions, ...fixed, ...(alone ? loose : [])];
}

export const hubProps = (): Prop[] => [floorPlant(HUB, [0.55, 0.55], 0.9, 'leafy'), coffeeCounter(HUB, [2.6, 0.15])];

export const loungeProps = (): Prop[] =>
  LOUNGES.flatMap((room) => [
    floorPlant(room, [0.8, 0.8], 0.9, 'tree'),
    roundProp(room, [2.2, 3.4], 14, BEANBAG),
    roundProp(room, [3.8, 2.4], 14, BEANBAG),
  ]);
