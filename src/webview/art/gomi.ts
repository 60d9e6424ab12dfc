import { faded, INK, PAPER, STATE_COLOURS, WHITE } from './palette.ts';
import { circle, ellipse, filled, glow, line, outlined, turned, type Shape } from './shapes.ts';

const LAMP = [circle(0, 7.5, 3.4, '#FFF0B8'), outlined(filled('M-2.5-1h5l5 8h-15z', '#F0643F'), '#F0643F', 1.6)];

const FACE = [
  filled('M-12.5-14C-12.5-21-7-24 0-24S12.5-21 12.5-14C12.5-8.5 7-7 0-7S-12.5-8.5-12.5-14z', PAPER),
  [-5, 5].map((x) => [ellipse(x, -16.5, 1.9, 2.5, INK), circle(x - 0.6, -17.4, 0.7, WHITE)]),
  [-8.6, 8.6].map((x) => ellipse(x, -12.6, 2, 1.3, '#FFB0A0')),
  filled('M-2.5-13h5a2.5 2.7 0 0 1-5 0z', INK),
];

/** The mascot: a gumdrop that carries its own reading lamp. The origin is the centre of its base. */
export const GOMI: Shape = [
  line('M3-31C7-49-12-53-16-44', '#2BB394', 2.6),
  turned(14, -16, -44, LAMP),
  filled('M-17.5-7C-17.5-21-12-33 0-33S17.5-21 17.5-7C17.5-1 11 0 0 0S-17.5-1-17.5-7z', {
    from: [-12, -30],
    to: [14, 0],
    colours: ['#8CF0D4', STATE_COLOURS.done, '#2BAE90'],
  }),
  FACE,
  line('M-9.5-26.5q2.5-3.3 6-3.8', faded(WHITE, 0.6), 1.6),
];

/** With its limbs, and its lamp lit. */
export function standingGomi(): Shape {
  return [
    glow(-17, -34, 19),
    [-7, 7].map((x) => ellipse(x, 0, 5, 3, '#239C83')),
    line('M-15-12q-6-1-8-8', STATE_COLOURS.done, 5),
    line('M15-13q4 2 5 6', '#35B89A', 5),
    GOMI,
  ];
}
