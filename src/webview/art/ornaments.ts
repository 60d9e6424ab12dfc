import { ROLE_INFO } from '../../common/run/roles.ts';
import { cylinder, rounded } from './iso.ts';
import { CHARCOAL, CREAM, faded, PAPER, WALNUT } from './palette.ts';
import { circle, ellipse, filled, glow, line, moved, outlined, rect, times, turned, type Shape } from './shapes.ts';

// Small things that face the viewer. Each has the centre of its base as its origin.

const [DEEP, MID, FRESH, PALE] = ['#2F7D55', '#3F9A62', '#5DB872', '#7ECC82'];
const LEAVES = [
  [52, 22, DEEP],
  [24, 29, DEEP],
  [-55, 22, MID],
  [2, 33, MID],
  [-26, 29, FRESH],
  [30, 19, FRESH],
  [-10, 20, PALE],
] as const;
const CROWN = [
  circle(6, -33, 9, DEEP),
  circle(-6, -32, 8.5, MID),
  circle(2, -43, 9.5, MID),
  circle(-4, -40, 7.5, FRESH),
  circle(-3, -45, 4, PALE),
];

export const TERRACOTTA = '#D9805A';

export function plant(kind: 'leafy' | 'spiky' | 'tree', pot = CREAM): Shape {
  const [spread, girth] = kind === 'leafy' ? [1, 8] : [0.45, 4];
  const leaves = LEAVES.map(([angle, length, green]) => {
    const [middle, shoulder] = [-length * 0.5, -length * 0.85];
    const blade = `M0 0C${-girth} ${middle} -5 ${shoulder} 0 ${-length}C5 ${shoulder} ${girth} ${middle} 0 0z`;
    const vein = line(`M0-2V${-length * 0.75}`, faded('#D8F5C0', 0.4), 0.6);
    return turned(angle * spread, 0, -11, [filled(blade, green), vein]);
  });
  const growth = kind === 'tree' ? [line('M0-11V-30', '#7A5238', 2.2), CROWN] : leaves;
  return [cylinder(7, 11, pot), ellipse(0, -11, 5.4, 3, '#4A3230'), growth];
}

export const mug = (colour = PAPER): Shape => [
  line('M2.5-4.5q4 1 0 3.5', colour, 1.2),
  cylinder(2.8, 5.5, colour, '#6B4030'),
];

const BRASS = ROLE_INFO.ceo.colour;
const GOLD = '#F2C24E';

export const TROPHY = [
  rect(-4, -3, 8, 3, CHARCOAL, 0.5),
  line('M0-3v-4', GOLD, 2),
  filled('M-5-15h10c0 11-10 11-10 0z', GOLD),
  line('M-5-13q-4 2 1 4M5-13q4 2-1 4', GOLD),
];

export const DESK_LAMP = [
  glow(0, -12, 20),
  cylinder(3.5, 1.5, BRASS),
  line('M0-1V-12', BRASS, 1.5),
  filled('M-4-21h8l3 10q-7 3-14 0z', '#FFEFC2'),
];

export const GLOBE = [
  cylinder(6, 2, WALNUT),
  line('M0-2V-12', WALNUT, 2.5),
  circle(0, -21, 9, '#5AA9DB'),
  filled('M-6-26q5-4 6 1t-3 5-3-6zM2-19q5-3 5 1t-4 4z', '#8FD69A'),
  line('M4-31A11 11 0 0 1-4-11', BRASS, 1.5),
];

export const BEANBAG = [
  rounded('M-16-3C-18-14-8-24 0-23S18-13 16-3C12 7-12 7-16-3z', 16, '#4F86C9'),
  ellipse(2, -9, 9, 5, '#3A63A3'),
];

export const TRAFFIC_CONE = [
  filled('M-9 0L0-5L9 0L0 5z', '#C9552F'),
  filled('M-6 0L-1.5-19h3L6 0Q0 4-6 0z', '#F47B4A'),
  filled('M-4.3-7.5L-3.1-12.5h6.2L4.3-7.5Q0-5.5-4.3-7.5z', PAPER),
];

export const MAGNIFIER = [
  outlined(ellipse(0, 0, 5.5, 3.4, '#CDEEFF'), CHARCOAL, 1.5),
  line('M-4.5 2.5l-5 3', CHARCOAL, 2.2),
];

export const DATA_DRUMS = times(3, (level) => [
  moved(0, -level * 11, cylinder(11.5, 3, '#43386A')),
  moved(0, -level * 11 - 3, [
    cylinder(13, 8, '#9A7CE8', '#D6C7FF'),
    circle(-7, 2, 1.2, '#E9DFFF'),
    circle(-3, 3.2, 1.2, PAPER),
  ]),
]);
