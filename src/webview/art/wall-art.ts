import type { Role } from '../../common/run/roles.ts';
import { upright, type Frame } from './iso.ts';
import { ACCENTS, CHARCOAL, faded, INK, PAPER, WHITE } from './palette.ts';
import { SCREENS } from './screens.ts';
import { circle, filled, lettering, line, moved, noise, outlined, rect, times, type Shape } from './shapes.ts';

function cityWindow(width: number): Shape {
  return [
    rect(-2, -2, width + 4, 42, PAPER, 1.5),
    rect(0, 0, width, 38, { from: [0, 0], to: [0, 38], colours: ['#9CCBF2', '#CFE0F0', '#FFD9B0'] }),
    times(Math.floor(width / 8), (index) => {
      const height = 6 + noise(index, 3) * 12;
      return rect(index * 8, 38 - height, 8, height, faded('#C98C96', 0.5));
    }),
    line(`M${width / 2} 0V38M0 12H${width}`, PAPER, 1.6),
    rect(-4, 38, width + 8, 3, WHITE, 1),
  ];
}

const flowChart = (width: number): Shape => [
  rect(1.5, 2, width, 42, faded('#3A2A55', 0.15), 2),
  outlined(rect(0, 0, width, 42, WHITE, 2), '#9FA7B8', 1.5),
  line('M22 21H31M47 21H54V11H61M54 21V31H61', '#55607A', 1.2),
  rect(6, 15, 17, 12, '#5CC0D0', 2),
  filled('M39 13l9 8-9 8-9-8z', '#F6D470'),
  rect(61, 6, 18, 10, '#B197F2', 2),
  rect(61, 26, 18, 10, '#F28DB8', 2),
];

const moodBoard = (width: number): Shape => [
  rect(0, 0, width, 40, PAPER, 2),
  ACCENTS.map((colour, index) => rect(5 + index * 11, 27, 9.5, 9, colour, 1.5)),
  rect(5, 4, 20, 20, '#4A3566', 1.5),
  circle(15, 14, 6, '#F6D470'),
  rect(28, 4, 20, 20, '#FFD2DF', 1.5),
  filled('M31 21l7-13 7 13z', '#E0558F'),
  lettering('Aa', [60, 20], 14, INK, 'center'),
];

const devices = (): Shape => [
  rect(0, 5, 38, 28, CHARCOAL, 2.5),
  moved(1, 6, SCREENS.form(32), 1.13),
  rect(42, 7, 18, 26, CHARCOAL, 2.5),
  rect(44, 9, 14, 22, PAPER, 1),
  rect(46, 12, 10, 7, '#FF9470', 1),
  rect(46, 25, 10, 3, '#2FB896', 1.5),
  rect(64, 14, 11, 19, CHARCOAL, 2.5),
  rect(65.5, 16, 8, 15, '#B3DBFF', 1),
];

type Hanging = readonly [start: number, tiles: number, draw: (width: number) => Shape];

const WINDOW: Hanging = [0.5, 1.9, cityWindow];

const HANGINGS: Partial<Record<Role, Hanging[]>> = {
  analyst: [[0.5, 3.1, flowChart]],
  backend: [WINDOW],
  designer: [WINDOW, [3.05, 2.7, moodBoard]],
  frontend: [WINDOW, [3, 2.7, devices]],
};

/** What hangs on a room's outer wall. */
export function wallArt(role: Role, room: Frame): Shape {
  return (HANGINGS[role] ?? []).map(([start, tiles, draw]) => upright(room, 'x', [start, 0, 72], tiles, draw));
}
