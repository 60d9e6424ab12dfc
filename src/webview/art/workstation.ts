import { ROLE_INFO, type Role } from '../../common/run/roles.ts';
import type { Seat } from './floor-plan.ts';
import {
  blockShadow,
  boundsOf,
  box,
  roundShadow,
  standing,
  upright,
  type Block,
  type Frame,
  type Rect,
} from './iso.ts';
import { DESK_LAMP, MAGNIFIER, mug, plant } from './ornaments.ts';
import { CHARCOAL, OAK, PAPER, shaded } from './palette.ts';
import { SCREEN_HEIGHT, SCREENS, type Screen } from './screens.ts';
import { circle, line, rect, type Point, type Shape } from './shapes.ts';

const DESK_TOP = 22;

interface Style {
  chair: string;
  screens: readonly Screen[];
  /** What lies at the far end of the large desk. */
  clutter?: (frame: Frame) => Shape;
}

const papers = (frame: Frame): Shape => box(frame, [1.5, 3.3, DESK_TOP, 0.65, 0.5, 3], PAPER);

const PLAIN: Style = { chair: '#4B4766', screens: ['table'], clutter: papers };

const STYLES: Partial<Record<Role, Style>> = {
  ceo: { chair: '#A8483E', screens: ['diagram'], clutter: (frame) => standing(frame, [1.4, 3.7, DESK_TOP], DESK_LAMP) },
  analyst: {
    chair: '#2D8DA3',
    screens: ['diagram'],
    clutter: (frame) => [papers(frame), box(frame, [1.55, 3.33, DESK_TOP + 3, 0.6, 0.45, 2], ROLE_INFO.analyst.colour)],
  },
  backend: { chair: '#33406E', screens: ['list', 'code'] },
  frontend: { chair: '#4B4766', screens: ['code', 'form'] },
  designer: {
    chair: '#C9508A',
    screens: ['artboards'],
    clutter: (frame) => box(frame, [1.5, 3.25, DESK_TOP, 0.85, 0.6, 1.2], CHARCOAL, '#FFD2DF'),
  },
  database: {
    chair: '#4B4766',
    screens: ['table'],
    clutter: (frame) => standing(frame, [1.6, 3.6, DESK_TOP], plant('spiky'), 0.42),
  },
  qa: {
    chair: '#4B4766',
    screens: ['list'],
    clutter: (frame) => standing(frame, [1.8, 3.55, DESK_TOP + 1], MAGNIFIER),
  },
};

const woodOf = (role: Role): { top: string; legs: string } =>
  role === 'ceo' ? { top: '#B0714A', legs: '#7C4A34' } : { top: OAK, legs: '#F3ECE2' };

const SIDE_DESK: Block = [1.1, 1.1, 0, 1, 1.9, DESK_TOP];

function mainDesk({ alone, spot: [x, y] }: Seat): Block {
  return alone ? [1.1, 3, 0, 3.3, 1.1, DESK_TOP] : [x - 0.75, y + 0.38, 0, 1.45, 0.85, DESK_TOP];
}

export const deskBounds = (seat: Seat): Rect => boundsOf(seat.room, mainDesk(seat));

/** Holds every layer of the workstation. */
export function stationBounds({ room, alone, spot: [x, y] }: Seat): Rect {
  return boundsOf(room, alone ? [0.9, 1.1, 0, 3.5, 3, 50] : [x - 0.75, y - 0.5, 0, 1.45, 1.75, 40], 3);
}

export function stationShadow(seat: Seat): Shape {
  const { room, alone, spot } = seat;
  return [
    blockShadow(room, mainDesk(seat)),
    alone && blockShadow(room, SIDE_DESK),
    standing(room, spot, roundShadow(12)),
  ];
}

function table({ room, member }: Seat, [x, y, , width, depth]: Block, underneath: Shape = false): Shape {
  const { top, legs } = woodOf(member.role);
  const height = DESK_TOP - 3;
  return [
    [0.08, depth - 0.2].map((along) =>
      [0.08, width - 0.2].map((across) => box(room, [x + across, y + along, 0, 0.12, 0.12, height], legs)),
    ),
    underneath,
    box(room, [x, y, height, width, depth, 3], top),
  ];
}

function monitor(frame: Frame, y: number, tiles: number, screen: Screen): Shape {
  const [x, middle, metal] = [1.35, y + tiles / 2, '#8D8AA3'];
  return [
    box(frame, [x - 0.12, middle - 0.22, DESK_TOP, 0.42, 0.44, 1], metal),
    box(frame, [x - 0.05, middle - 0.07, DESK_TOP + 1, 0.08, 0.14, 6], metal),
    box(frame, [x, y, 27, 0.08, tiles, SCREEN_HEIGHT], CHARCOAL),
    upright(frame, 'y', [x + 0.08, y, 27 + SCREEN_HEIGHT], tiles, (width) => [
      rect(1, 1, width - 2, SCREEN_HEIGHT - 2, '#1B1B30', 1),
      SCREENS[screen](width),
    ]),
  ];
}

function chair(frame: Frame, [x, y]: Point, colour: string): Shape {
  const back = (offset: number, fill: string): Shape =>
    upright(frame, 'x', [x - 0.42, y - offset, 38], 0.84, (width) => rect(0, 0, width, 25, fill, 7));
  return [
    standing(frame, [x, y], line('M-9-4L9 4M-9 4L9-4M0 0V-11', CHARCOAL, 2.2)),
    box(frame, [x - 0.4, y - 0.4, 10, 0.8, 0.8, 3.5], colour),
    back(0.48, shaded(colour, 0.4)),
    back(0.38, colour),
  ];
}

/** What is behind the member. `showing` replaces the department's usual picture on the main monitor. */
export function stationBack(seat: Seat, showing?: Screen): Shape {
  const { room, member, alone, spot } = seat;
  const style = STYLES[member.role] ?? PLAIN;
  const tiles = style.screens.length > 1 ? 1.05 : 1.55;
  const monitors = style.screens.map((usual, index) => {
    const screen = index === 0 || showing === 'off' ? (showing ?? usual) : usual;
    return monitor(room, (style.screens.length > 1 ? 1.1 : 1.35) + index * 1.1, tiles, screen);
  });
  return [alone && [table(seat, SIDE_DESK), monitors], chair(room, spot, style.chair)];
}

/** What hides the member's legs, and lies under their hands. */
export function stationDesk(seat: Seat): Shape {
  const { room, member, alone, spot } = seat;
  const drawers = [
    box(room, [3.55, 3.08, 0, 0.75, 0.94, 19], woodOf(member.role).legs),
    upright(room, 'x', [3.55, 4.02, 19], 0.75, (width) => [
      line(`M1 9.5H${width - 1}`, '#00000030', 0.8),
      line(`M${width / 2 - 3} 5h6m-6 9h6`, member.role === 'ceo' ? ROLE_INFO.ceo.colour : '#9A90A0', 1.2),
    ]),
  ];
  return [
    table(seat, mainDesk(seat), alone && drawers),
    alone && [(STYLES[member.role] ?? PLAIN).clutter?.(room) ?? false, standing(room, [4.05, 3.5, DESK_TOP], mug())],
    box(room, [spot[0] - 0.45, spot[1] + 0.58, DESK_TOP, 0.9, 0.58, 1.2], '#CFCEDC'),
  ];
}

/** Stands in front of the member's hands, while their laptop is open. */
export function laptopLid({ room, member, spot: [x, y] }: Seat): { bounds: Rect; draw: () => Shape } {
  const block: Block = [x - 0.45, y + 1.14, DESK_TOP, 0.9, 0.05, 12];
  const badge = (width: number): Shape => circle(width / 2, 6, 2.5, shaded(ROLE_INFO[member.role].colour, 0.12));
  return {
    bounds: boundsOf(room, block, 1),
    draw: () => [box(room, block, '#DDDCE8'), upright(room, 'x', [x - 0.45, y + 1.19, DESK_TOP + 12], 0.9, badge)],
  };
}

/** The proposal, waiting on the CEO's desk. */
export function proposalFolder(seat: Seat, ribbon: string): Shape {
  const [x, y] = mainDesk(seat);
  const [left, back] = seat.alone ? [x + 0.65, y + 0.3] : [x - 0.1, y + 0.1];
  return [
    box(seat.room, [left, back, DESK_TOP, 0.7, 0.65, 5], PAPER),
    box(seat.room, [left + 0.26, back - 0.01, DESK_TOP, 0.18, 0.67, 5.3], ribbon, ribbon),
  ];
}
