import { ROLE_INFO } from '../../common/run/roles.ts';
import type { HairStyle, Look } from './looks.ts';
import { faded, INK, lit, mix, PAPER, shaded, WHITE } from './palette.ts';
import { circle, ellipse, filled, line, outlined, rect, times, turned, type Shape } from './shapes.ts';

export type Expression = 'calm' | 'down' | 'happy' | 'worried' | 'asleep';

const FRINGES: Record<HairStyle, string> = {
  bob: 'M-12.5 2C-15-17 15-17 12.5 3Q7-1 3-7Q-3-2-12.5 2z',
  long: 'M-12.5 3C-15-16 15-16 12.5 4Q6-1-3-6Q-7-1-12.5 3z',
  ponytail: 'M-12 1C-15-17 15-17 12 0L9 0L7-4Q-2-2-9-3.5z',
  bun: 'M-12 1C-14-16 14-16 12 0Q3-1-2-7Q-5-2-12 1z',
  parted: 'M-12-1C-18-10-8-16 0-14C11-15 14-6 11.5 0L8.5-1L6.5-6.5Q-2-2-10-5z',
  short: 'M-11.6-2C-13-17 13-17 11.6-1L8.5-2L7-6.5H-9z',
  curls: 'M-12-1C-14-16 14-16 12 0Q8-2 7-5.5Q3-3 0-6Q-4-3-7-6Q-9-2-12-1z',
  beanie: 'M-12 1C-13-12 13-12 12 1L8-2H-9z',
};

function hairBehind({ style, hair }: Look): Shape {
  switch (style) {
    case 'bob':
      return filled('M-13.5 7C-16-20 16-20 13.5 7Q13 11 8 10H-8Q-13 11-13.5 7z', shaded(hair, 0.14));
    case 'long':
      return filled('M-14 13C-18-21 18-21 14.5 13Q11 18 7 13H-7Q-11 18-14 13z', shaded(hair, 0.14));
    case 'ponytail':
      return [filled('M7-11C19-19 22-3 18 9C13 6 13-1 10-4z', hair), circle(10.5, -9.5, 2.6, '#FF9470')];
    case 'bun':
      return [circle(2, -15, 5.6, hair), line('M-6-19l16 5', '#E2B35C', 1.3)];
    case 'curls':
      return times(9, (index) => turned(160 + index * 27.5, 0, -2, circle(11.3, 0, 5.7, hair)));
    default:
      return false;
  }
}

function hairOnTop({ style, hair, extras }: Look): Shape {
  const beanie = [
    circle(2, -17, 3.4, PAPER),
    filled('M-12-5C-12-20 12-20 12-5z', '#D9604C'),
    rect(-12.8, -8, 25.6, 5.5, '#F08A6C', 2.7),
  ];
  const beret = turned(14, 0, 0, [ellipse(0, -11, 13.5, 5.6, '#4A3566'), line('M0-16v-2.5', '#4A3566', 2)]);
  return [
    filled(FRINGES[style], hair),
    style === 'beanie' ? beanie : line('M-8-8.5q3-3 7-3', mix(hair, WHITE, 0.2), 1.5),
    extras.includes('beret') && beret,
  ];
}

function features(look: Look, expression: Expression): Shape {
  const lips = look.extras.includes('beard') || look.style === 'curls' ? '#FFF1E6' : '#8A4640';
  const eyes = (y: number, height: number): Shape => [-6, 2].map((x) => ellipse(x, y, 1.4, height, '#1D1726'));
  switch (expression) {
    case 'calm':
      return [eyes(1.2, 1.9), line('M-4 6q2 1.8 4 0', lips, 1.2)];
    case 'down':
      return [eyes(2.2, 1.4), line('M-3.6 6.8q1.6.8 3.2 0', lips, 1.2)];
    case 'happy':
      return [line('M-8 2q2-3 4 0M0 2q2-3 4 0', INK, 1.3), filled('M-4.8 5.2h5.6a2.8 3 0 0 1-5.6 0z', lips)];
    case 'worried':
      return [eyes(1.6, 1.9), line('M-8.5-1l3.5-1.4M1-2.4l3.5 1.4', INK), line('M-4 7.4q2-1.8 4 0', lips, 1.2)];
    case 'asleep':
      return [line('M-8 1.5q2 2 4 0M0 1.5q2 2 4 0', INK, 1.2), ellipse(-2, 6.5, 1.2, 1.4, lips)];
  }
}

const GLASSES = [
  [-6.2, 2.2].map((x) => outlined(circle(x, 1.2, 3.5, faded(WHITE, 0.19)), INK)),
  line('M5.8.6l4.5-.8', INK),
];
const CHEEKS = [ellipse(-8.6, 4.8, 1.8, 1.2, '#FF7A7059'), ellipse(5.2, 4.8, 2, 1.2, '#FF7A7059')];

function headphones({ top }: Look): Shape {
  const shell = '#F4EFE8';
  return [
    line('M-12.5-1C-14-18 14-18 12 0', shell, 2.4),
    rect(8.5, -3.5, 6, 10, shell, 3),
    rect(11, -1.5, 2.4, 6, top, 1.2),
    rect(-14.2, -3, 3.4, 8.5, shell, 1.7),
  ];
}

/** About its centre, looking to the left. */
export function head(look: Look, expression: Expression): Shape {
  const { skin, hair, style, extras } = look;
  const beard = filled('M-11.4 1Q-9 6-6 4.8Q-2 3 2 4.8Q7 6.5 10.5 0C11 15-12 16-11.4 1z', hair);
  return [
    hairBehind(look),
    ellipse(0, 0, 11.6, 11, shaded(skin, 0.14)),
    ellipse(-1, -0.4, 10.5, 10.3, skin),
    !['bob', 'long', 'curls'].includes(style) && circle(11, 1.8, 2.4, shaded(skin, 0.08)),
    extras.includes('beard') ? beard : CHEEKS,
    hairOnTop(look),
    features(look, expression),
    extras.includes('glasses') && GLASSES,
    extras.includes('headphones') && headphones(look),
  ];
}

export function backOfHead(look: Look): Shape {
  return [
    ellipse(0, 0, 11.6, 11, shaded(look.skin, 0.14)),
    ellipse(0, -2, 12, 10.4, look.hair),
    hairOnTop(look),
    hairBehind(look),
    look.extras.includes('headphones') && headphones(look),
  ];
}

function neckline({ top, extras }: Look): Shape {
  if (extras.includes('stripes')) return line('M-8.5-12q8 3 17 0M-9-7.5q9 3 18 0M-9-3q9 3 18 0', '#E0558F', 1.8);
  if (!extras.includes('suit')) return line('M-5.5-17q4 4 8.5 0', lit(top, 0.55), 1.6);
  return [filled('M-6-19L-2-7L3-19z', PAPER), filled('M-3-17h2.4l.6 6-2 3-1.6-3z', ROLE_INFO.ceo.colour)];
}

/** From the hips at the origin up to the neck. */
export function torso(look: Look, side: 'front' | 'back' = 'front'): Shape {
  return [
    filled('M-9.5 0C-11-14-8-20 0-20S11-14 9.5 0Q0 4-9.5 0z', look.top),
    filled('M4-19.5C10-18 10.7-10 9.5 0Q7 1.2 4 1.6Q7-9 4-19.5z', shaded(look.top, 0.22)),
    (side === 'front' || look.extras.includes('stripes')) && neckline(look),
  ];
}
