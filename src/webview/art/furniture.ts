import { box, project, standing, upright, type Block, type Frame, type Spot } from './iso.ts';
import { mug, plant, TERRACOTTA } from './ornaments.ts';
import { ACCENTS, CHARCOAL, CREAM, cycle, faded, INK, mix, PAPER, shaded, WALNUT, WHITE } from './palette.ts';
import {
  circle,
  ellipse,
  filled,
  line,
  noise,
  outlined,
  rect,
  through,
  times,
  type Point,
  type Shape,
} from './shapes.ts';
import { blockProp, roundProp, type Prop } from './sprite.ts';

export function floorPlant(frame: Frame, spot: Point, scale: number, ...kind: Parameters<typeof plant>): Prop {
  return roundProp(frame, spot, 9, plant(...kind), scale);
}

function books(width: number, floor: number): Shape {
  return times(Math.floor((width - 7) / 4.2), (index) => {
    const height = 7 + noise(index, floor) * 3.5;
    const colour = mix(cycle(ACCENTS, Math.floor(noise(floor, index) * 60)), CREAM, 0.22);
    return noise(index + floor, width) > 0.14 && rect(3.5 + index * 4.2, floor - height, 3.6, height, colour, 0.4);
  });
}

export function bookshelf(frame: Frame, [x, y]: Point, tiles: number, rows: number, colour: string, top: Shape): Prop {
  const height = rows * 14 + 3;
  const block: Block = [x, y, 0, tiles, 0.55, height];
  const shelves = upright(frame, 'x', [x, y + 0.55, height], tiles, (width) =>
    times(rows, (row) => [rect(2, 2.5 + row * 14, width - 4, 11.5, shaded(colour, 0.58)), books(width, 14 + row * 14)]),
  );
  return blockProp(frame, block, [
    box(frame, block, colour),
    shelves,
    standing(frame, [x + 0.5, y + 0.28, height], top),
  ]);
}

export function serverRack(frame: Frame, [x, y]: Point, height: number): Prop {
  const block: Block = [x, y, 0, 0.95, 0.85, height];
  const servers = upright(frame, 'x', [x, y + 0.85, height], 0.95, (width) =>
    times(Math.floor((height - 3) / 7.5), (index) => {
      const top = 3 + index * 7.5;
      return [
        rect(2.5, top, width - 5, 6, '#201F33', 1),
        circle(6, top + 3, 1.1, '#8FE3F0'),
        circle(9.5, top + 3, 1.1, noise(index, x) > 0.4 ? '#B197F2' : '#4A4866'),
        line(`M13 ${top + 3}H${width - 5}`, '#5B5980'),
      ];
    }),
  );
  return blockProp(frame, block, [box(frame, block, '#45435F'), servers]);
}

export function shippingCrate(frame: Frame, [x, y]: Point, colour: string): Prop {
  const block: Block = [x, y, 0, 0.8, 1.2, 15];
  const ribs = upright(frame, 'y', [x + 0.8, y, 15], 1.2, (width) =>
    times(5, (index) => line(`M${((index + 1) * width) / 6} 3v9`, '#00000038', 1.2)),
  );
  return blockProp(frame, block, [box(frame, block, colour), ribs]);
}

export function filingCabinet(frame: Frame, [x, y]: Point): Prop {
  const block: Block = [x, y, 0, 0.7, 0.6, 22];
  const drawers = upright(frame, 'y', [x + 0.7, y, 22], 0.6, (width) =>
    [2, 12].map((top) => [
      rect(1.5, top, width - 3, 8.5, faded(WHITE, 0.13), 1),
      line(`M${width / 2 - 2.5} ${top + 4}h5`, PAPER, 1.2),
    ]),
  );
  return blockProp(frame, block, [box(frame, block, '#A9A3C6'), drawers]);
}

export function easel(frame: Frame, [x, y]: Point): Prop {
  const leg = (...foot: Spot): Shape => line(through([project(frame, [x, y, 50]), project(frame, foot)]), WALNUT, 2);
  const canvas = upright(frame, 'x', [x - 0.55, y + 0.15, 45], 1.1, (width) => [
    rect(0, 0, width, 27, WHITE, 1),
    circle(11, 10, 6, '#FF9470'),
    filled('M3 24l9-10 5 5 5-8 6 13z', '#5C7FE0'),
    rect(-2, 27, width + 4, 2.5, WALNUT),
  ]);
  const legs = [leg(x - 0.3, y - 0.5), leg(x + 0.5, y + 0.1), leg(x - 0.5, y + 0.25)];
  return { ...roundProp(frame, [x, y], 10, false), shape: [legs, canvas] };
}

const LADYBIRD = [
  line('M35 20l12 9M47 20l-12 9M34 24.5h14', INK, 0.9),
  circle(41, 19.5, 2.3, INK),
  ellipse(41, 25, 4.2, 5, '#E5534B'),
  line('M41 20v10', INK, 0.8),
];

/** Its boxes stay empty: a tick would claim a result. */
export function checklistBoard(frame: Frame, [x, y]: Point): Prop {
  const sheet = upright(frame, 'x', [x, y + 0.08, 48], 1.85, (width) => [
    rect(1.5, 1.5, width - 3, 32, WHITE, 1),
    [28, 15, 11].map((length, row) => [
      outlined(rect(5, 5.5 + row * 9, 6, 6, undefined, 1), '#8A88A0'),
      line(`M15 ${8.5 + row * 9}h${length}`, '#A9A6BA', 1.8),
    ]),
    LADYBIRD,
  ]);
  const legs = [0.1, 1.65].map((offset) => box(frame, [x + offset, y, 0, 0.08, 0.1, 14], CHARCOAL));
  return blockProp(frame, [x, y, 0, 1.85, 0.1, 30], [legs, box(frame, [x, y, 13, 1.85, 0.08, 35], '#E9E6F0'), sheet]);
}

export function coffeeCounter(frame: Frame, [x, y]: Point): Prop {
  const block: Block = [x, y, 0, 2.6, 0.7, 17];
  return blockProp(frame, block, [
    box(frame, block, WALNUT, '#F1E2CB'),
    upright(frame, 'x', [x, y + 0.7, 17], 2.6, (width) => line(`M${width / 3} 2V15m${width / 3} 0V2`, '#5E3826', 0.8)),
    box(frame, [x + 0.2, y + 0.1, 17, 0.6, 0.5, 14], '#D9604C'),
    upright(frame, 'x', [x + 0.2, y + 0.6, 31], 0.6, (width) => [
      rect(3, 5, width - 6, 8, '#2B2535', 1),
      rect(width / 2 - 2, 9, 4, 4, PAPER),
    ]),
    standing(frame, [x + 1.3, y + 0.4, 17], mug()),
    standing(frame, [x + 1.65, y + 0.4, 17], mug('#6FB4FF')),
    standing(frame, [x + 2.25, y + 0.35, 17], plant('spiky', TERRACOTTA), 0.42),
  ]);
}
