import { HUB } from './floor-plan.ts';
import { boundsOf, upright, type Rect } from './iso.ts';
import { CHARCOAL, cycle, faded, INK, PAPER, STATE_COLOURS, WHITE } from './palette.ts';
import { circle, lettering, outlined, rect, times, turned, type Shape } from './shapes.ts';

const [START, TILES, TOP, HEIGHT] = [0.35, 5.9, 114, 84];

export const BOARD_BOUNDS: Rect = boundsOf(HUB, [0, START, TOP - HEIGHT, 0, TILES, HEIGHT], 4);
export const WALL_BOUNDS: Rect = boundsOf(HUB, [START, 0, TOP - HEIGHT, TILES, 0, HEIGHT], 4);

export const BOARD_SLOTS = 6;

export interface BoardContent {
  count: number;
  /** A word for each of the latest notes. */
  topics: string[];
}

export type Progress = keyof typeof STATE_COLOURS | 'queued';

export interface WallContent {
  /** One for each task. */
  segments: Progress[];
  figures: { progress: Progress; count: number; label: string }[];
}

const NOTE_COLOURS = ['#FFE68A', '#FFB9C9', '#D3C2FF', '#B3DBFF', '#BFEBA6'] as const;

const mounted = (width: number, frame: string): Shape => [
  rect(2, 3, width, HEIGHT, faded('#3A2A55', 0.18), 4),
  rect(0, 0, width, HEIGHT, frame, 4),
];

function slot(index: number, topic: string | undefined): Shape {
  const [x, y] = [29.5 + (index % 3) * 49.5, 38 + Math.floor(index / 3) * 27];
  if (topic === undefined) {
    return { ...outlined(rect(x - 22, y - 11, 44, 22, faded(WHITE, 0.1), 2), faded(PAPER, 0.6)), dash: [3, 3] };
  }
  return turned(index % 2 ? 2 : -2, x, y, [
    rect(-21.5, -9.5, 45, 22, faded('#5A3620', 0.35), 1),
    rect(-22.5, -11, 45, 22, cycle(NOTE_COLOURS, index), 1),
    { ...lettering(topic, [0, 4.5], topic.length > 6 ? 9 : 10.5, INK, 'center'), maxWidth: 43 },
    circle(0, -9.5, 2, '#D9483F'),
  ]);
}

export function memoryBoard({ count, topics }: BoardContent): Shape {
  return upright(HUB, 'y', [0, START, TOP], TILES, (width) => [
    mounted(width, '#8C5A3A'),
    rect(3, 3, width - 6, 78, '#D6A56E', 2),
    rect(3, 3, width - 6, 19, '#6E452E', 2),
    lettering('Memory board', [9, 17], 12.5, PAPER, 'left'),
    lettering(String(count), [width - 9, 17], 12, '#FFE68A', 'right'),
    times(BOARD_SLOTS, (index) => slot(index, topics[index])),
  ]);
}

export function statusWall({ segments, figures }: WallContent): Shape {
  const done = segments.filter((progress) => progress === 'done').length;
  const colourOf = (progress: Progress, queued: string): string =>
    progress === 'queued' ? queued : STATE_COLOURS[progress];
  return upright(HUB, 'x', [START, 0, TOP], TILES, (width) => {
    const pitch = (width - 17) / Math.max(1, segments.length);
    const bar = (index: number, colour: string): Shape =>
      rect(9.5 + index * pitch, 25, pitch - Math.min(2.5, pitch / 5), 7, colour, 2);
    return [
      mounted(width, CHARCOAL),
      rect(2.5, 2.5, width - 5, 79, '#191A2C', 2.5),
      lettering('Status wall', [10, 18], 12.5, '#F1EEF6', 'left'),
      segments.length === 0
        ? bar(0, '#272842')
        : lettering(`${done} / ${segments.length}`, [width - 10, 18], 12, STATE_COLOURS.done, 'right'),
      segments.map((progress, index) => bar(index, colourOf(progress, '#45435F'))),
      figures.map(({ progress, count, label }, index) => {
        const middle = 31 + index * 48.5;
        return [
          rect(middle - 23, 38, 46, 38, '#272842', 3),
          lettering(String(count), [middle, 57], 18, count ? colourOf(progress, '#DAD7E8') : '#77719A', 'center'),
          lettering(label, [middle, 70], 9.5, '#DAD7E8', 'center'),
        ];
      }),
    ];
  });
}
