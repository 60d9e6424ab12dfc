import { ROLES, type Role } from '../../common/run/roles.ts';
import { BOARD_BOUNDS, memoryBoard, statusWall, WALL_BOUNDS } from '../art/boards.ts';
import { building, lightsOff, WALL_HEIGHT } from '../art/building.ts';
import { FLOOR_DEPTH, GUIDE_SPOT, HUB, OFFICE_BOUNDS, ROOM_SIZE, ROOMS, type Seat } from '../art/floor-plan.ts';
import { standingGomi } from '../art/gomi.ts';
import { boundsOf } from '../art/iso.ts';
import { hubProps, loungeProps, roomProps } from '../art/room-props.ts';
import { roundProp, type Prop, type Sprite } from '../art/sprite.ts';
import { stationShadow } from '../art/workstation.ts';
import type { OfficeModel } from './office-model.ts';

/** The building and its furniture, which change only when a desk comes or goes. */
export interface OfficeSet {
  backdrop: Sprite;
  props: { role?: Role; sprite: Sprite }[];
}

export function officeSet(seats: readonly Seat[]): OfficeSet {
  const headcount = (role: Role): number => seats.filter(({ member }) => member.role === role).length;
  const groups: { role?: Role; key: string; props: Prop[] }[] = [
    { key: 'hub', props: [...hubProps(), roundProp(HUB, GUIDE_SPOT, 13, standingGomi(), 1.12)] },
    { key: 'lounges', props: loungeProps() },
    ...ROLES.map((role) => ({
      role,
      key: `${role} ${headcount(role)}`,
      props: roomProps(role, headcount(role) === 1),
    })),
  ];
  const shadows = [groups.map(({ props }) => props.map(({ shadow }) => shadow)), seats.map(stationShadow)];
  return {
    backdrop: {
      key: `building ${ROLES.map(headcount).join()}`,
      bounds: { ...OFFICE_BOUNDS, height: OFFICE_BOUNDS.height + 30 },
      draw: () => building(shadows),
      depth: FLOOR_DEPTH,
    },
    props: groups.flatMap(({ role, key, props }) =>
      props.map(({ shape, bounds, depth }, index) => ({
        role,
        sprite: { key: `${key} ${index}`, bounds, depth, draw: () => shape },
      })),
    ),
  };
}

export function setSprites({ props }: OfficeSet, { darkRooms, board, wall }: OfficeModel): Sprite[] {
  const depth = FLOOR_DEPTH + 1;
  return [
    { key: JSON.stringify(board), bounds: BOARD_BOUNDS, draw: () => memoryBoard(board), depth },
    { key: JSON.stringify(wall), bounds: WALL_BOUNDS, draw: () => statusWall(wall), depth },
    ...darkRooms.map((role) => ({
      key: `night ${role}`,
      bounds: boundsOf(ROOMS[role], [0, 0, 0, ROOM_SIZE, ROOM_SIZE, WALL_HEIGHT]),
      draw: () => lightsOff(role),
      depth,
    })),
    ...props.map(({ role, sprite }) => (role && darkRooms.includes(role) ? { ...sprite, dimmed: true } : sprite)),
  ];
}
