import type { Activity } from '../../common/run/events.ts';
import { ACCENTS, cycle, faded, PAPER, WHITE } from './palette.ts';
import { circle, line, noise, rect, times, type Shape } from './shapes.ts';

export const SCREEN_HEIGHT = 23;

const grid = (columns: number, rows: number, cell: (column: number, row: number) => Shape): Shape =>
  times(rows, (row) => times(columns, (column) => cell(column, row)));

const sheet = (width: number, colour: string): Shape => rect(1.5, 1.5, width - 3, SCREEN_HEIGHT - 3, colour, 1);

/** Screens are decoration, so none shows a tick, a figure or anything else that could be read as a result. */
export const SCREENS = {
  code: (width) =>
    grid(2, 6, (word, row) => {
      const first = (width - 14) * (0.22 + noise(row) * 0.28);
      const left = 3 + cycle([0, 3, 6, 6, 3, 0], row) + word * (first + 2);
      const length = word ? (width - 14) * (0.22 + noise(row, 1) * 0.28) : first;
      return rect(left, 3.2 + row * 3, length, 1.5, cycle(ACCENTS, row + word * 3), 0.7);
    }),
  form: (width) => [
    sheet(width, PAPER),
    rect(1.5, 1.5, width - 3, 3.5, '#FF9470'),
    circle(width / 2, 9, 2.2, '#7C9CF5'),
    rect(width / 4, 12.5, width / 2, 2.2, '#D9D0C8', 1),
    rect(width / 4, 16, width / 2, 3, '#2FB896', 1.5),
  ],
  artboards: (width) => [
    sheet(width, '#FFE9EE'),
    ['#F28DB8', '#7C9CF5'].map((colour, index) => {
      const left = width * (0.13 + index * 0.41);
      return [rect(left, 5, width * 0.33, 13, colour, 2), circle(left + width * 0.165, 10, 2.5, WHITE)];
    }),
  ],
  table: (width) =>
    grid(3, 4, (column, row) => {
      const pitch = (width - 5) / 3;
      return rect(3 + column * pitch, 3.5 + row * 4.2, pitch - 1.5, 2.8, row ? '#5C5686' : '#B197F2', 0.5);
    }),
  list: (width) =>
    times(4, (row) => [
      circle(5.5, 5 + row * 4.2, 1.2, '#D6C7FF'),
      rect(9, 4.2 + row * 4.2, (width - 14) * (0.6 + noise(row) * 0.4), 1.6, '#A7A5C8', 0.8),
    ]),
  diagram: (width) => [
    line(`M10 11.5H${width / 2}m${width / 4} -5h${-width / 4}v10h${width / 4}`, '#8D8AB3'),
    rect(4, 8.5, 9, 6, '#F6D470', 1.5),
    rect(width - 14, 3.5, 10, 6, '#5CC0D0', 1.5),
    rect(width - 14, 13.5, 10, 6, '#F28DB8', 1.5),
  ],
  page: (width) => [
    sheet(width, '#EFEAF7'),
    times(5, (row) => rect(5, 4.5 + row * 3.2, (width - 10) * (row ? 1 - noise(row) * 0.3 : 0.5), 1.4, '#77719A', 0.7)),
  ],
  terminal: (width) => [
    sheet(width, '#0C0C16'),
    line('M5 5l3.5 2.8L5 10.6M11 11h6', PAPER, 1.4),
    times(2, (row) => rect(5, 14.5 + row * 3, (width - 10) * (0.8 - row * 0.3), 1.2, '#77719A', 0.6)),
  ],
  off: (width) => line(`M${width * 0.2} 18L${width / 2} 5`, faded(WHITE, 0.06), 2),
} satisfies Record<string, (width: number) => Shape>;

export type Screen = keyof typeof SCREENS;

export const ACTIVITY_SCREENS: Partial<Record<Activity, Screen>> = {
  reading: 'page',
  typing: 'code',
  running: 'terminal',
};
