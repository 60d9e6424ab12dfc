import type { Activity } from '../../common/run/events.ts';
import { backOfHead, head, torso, type Expression } from './character.ts';
import { roundShadow, type Rect } from './iso.ts';
import type { Look } from './looks.ts';
import { mug } from './ornaments.ts';
import { ACCENTS, CHARCOAL, cycle, PAPER, shaded, STATE_COLOURS } from './palette.ts';
import { circle, ellipse, filled, flipped, line, moved, outlined, rect, times, turned, type Shape } from './shapes.ts';

export type Pose = Activity | 'resting' | 'waving' | 'cheering' | 'content' | 'slumped' | 'sleeping';

/** Poses that move alternate between two pictures. */
export type Beat = 0 | 1;

export const FIGURE_BOUNDS: Rect = { left: -38, top: -90, width: 76, height: 102 };

const SCALE = 1.14;

const facing = (mirrored: boolean, content: Shape): Shape => moved(0, 0, mirrored ? flipped(content) : content, SCALE);

/** A curve from a shoulder, by way of an elbow, to a hand. */
function arm(look: Look, side: 'far' | 'near', elbow: string, x: number, y: number): Shape {
  const [shoulder, sleeve] = side === 'far' ? ['-7-28', look.top] : ['6-27', shaded(look.top, 0.1)];
  return [line(`M${shoulder}Q${elbow} ${x} ${y}`, sleeve, 5.2), circle(x, y, 2.8, look.skin)];
}

const farOnDesk = (look: Look, lift = 0): Shape => arm(look, 'far', '-11-22', -17, -20 - lift);
const nearOnDesk = (look: Look, lift = 0): Shape => arm(look, 'near', '6-17', -5, -15.5 - lift);

function openBook(beat: Beat): Shape {
  return [
    filled('M-11-11L0-8.5L11-11V1L0 3.5L-11 1z', PAPER),
    beat === 1 && filled('M0-8L5-15V-4z', '#E9DFCB'),
    filled('M-12-9L0-6V5L-12 2z', '#4A3F78'),
    filled('M12-9L0-6V5L12 2z', '#5C5094'),
    line('M3.5-3l5-1.2m-5 4l3.5-.8', PAPER, 0.9),
  ];
}

interface Posture {
  expression: Expression;
  /** Whether the two beats differ. */
  moves: boolean;
  /** Degrees by which the head leans. */
  tilt: number;
  arms: (look: Look, beat: Beat) => Shape;
}

const atRest = (look: Look): Shape => [farOnDesk(look), nearOnDesk(look)];

const POSTURES: Record<Pose, Posture> = {
  resting: { expression: 'calm', moves: false, tilt: 0, arms: atRest },
  content: { expression: 'happy', moves: false, tilt: 4, arms: atRest },
  running: { expression: 'down', moves: true, tilt: -3, arms: atRest },
  typing: {
    expression: 'down',
    moves: true,
    tilt: -5,
    arms: (look, beat) => [farOnDesk(look, beat * 4), nearOnDesk(look, 6 - beat * 5)],
  },
  thinking: {
    expression: 'calm',
    moves: true,
    tilt: 7,
    arms: (look) => [farOnDesk(look), arm(look, 'near', '11-15', 1, -30)],
  },
  reading: {
    expression: 'down',
    moves: true,
    tilt: -7,
    arms: (look, beat) => [
      arm(look, 'far', '-15-22', -16, -23),
      arm(look, 'near', '12-19', 8, -22),
      moved(-4, -22, openBook(beat)),
    ],
  },
  waiting: {
    expression: 'calm',
    moves: false,
    tilt: 3,
    arms: (look) => [farOnDesk(look), moved(8, -26, mug(), 1.2), arm(look, 'near', '16-19', 13, -28)],
  },
  waving: {
    expression: 'calm',
    moves: true,
    tilt: -4,
    arms: (look, beat) => [
      farOnDesk(look),
      arm(look, 'near', '20-31', 19 + beat * 5, -49 + beat * 2),
      beat === 0 && line('M24-54q2.5 3 1.5 7M27.5-56q3.5 4.5 2 10.5', PAPER, 1.2),
    ],
  },
  cheering: {
    expression: 'happy',
    moves: true,
    tilt: 0,
    arms: (look, beat) => [
      arm(look, 'far', '-19-32', -19 - beat * 2, -49 + beat * 4),
      arm(look, 'near', '19-31', 19 + beat * 2, -49 + beat * 4),
    ],
  },
  slumped: {
    expression: 'worried',
    moves: false,
    tilt: -6,
    arms: (look) => [arm(look, 'far', '-21-26', -13, -40), arm(look, 'near', '21-24', 11.5, -40)],
  },
  sleeping: {
    expression: 'asleep',
    moves: false,
    tilt: -24,
    arms: (look) => [
      ellipse(-11, -16, 14, 6.5, '#F4EEFF'),
      arm(look, 'near', '8-13', -6, -13),
      line('M-8-27Q-23-24-18-16', look.top, 5.5),
      turned(-24, -8, -28, head(look, 'asleep')),
      line('M-21-18Q-16-13-10-14', look.top, 5.5),
      circle(-7.5, -13.5, 2.8, look.skin),
    ],
  },
};

export const poseMoves = (pose: Pose): boolean => POSTURES[pose].moves;

/** The part of a seated member that is behind the desk. */
export function seatedBody(look: Look, pose: Pose, mirrored: boolean): Shape {
  const { expression, tilt } = POSTURES[pose];
  return facing(mirrored, [
    line('M-4-13L-12-8V0M4-12L-4-6V3', CHARCOAL, 6),
    moved(0, -13, torso(look)),
    pose !== 'sleeping' && turned(tilt, -0.5, -41, head(look, expression)),
  ]);
}

export const seatedArms = (look: Look, pose: Pose, beat: Beat, mirrored: boolean): Shape =>
  facing(mirrored, POSTURES[pose].arms(look, beat));

const sleepLetter = (x: number, y: number, size: number): Shape => {
  const path = `M${x} ${y}h${size}l${-size} ${size}h${size}`;
  return [line(path, '#2E2A52', 4.5), line(path, '#F0EBFF', 1.8)];
};

const EMBLEMS: Partial<Record<Pose, (beat: Beat) => Shape>> = {
  thinking: (beat) => [
    circle(15, -58, 1.6, PAPER),
    rect(13, -73, 22, 12, PAPER, 6),
    times(3, (index) => circle(18.5 + index * 5.5, -67 - ((index + beat) % 2) * 1.4, 1.5, '#6F6893')),
  ],
  running: (beat) => [
    outlined(rect(14, -74, 21, 15, '#0C0C16', 3), STATE_COLOURS.working, 1.3),
    line(`M18.5-70l4 3.5-4 3.5${beat ? '' : 'm7 0h5'}`, PAPER, 1.6),
  ],
  cheering: (beat) =>
    times(9, (index) =>
      turned(index * 21 - 84, 0, -48, rect(-1.3, -27 - ((index + beat) % 2) * 6, 2.6, 4, cycle(ACCENTS, index), 1)),
    ),
  slumped: () => [
    line('M18-62l-1.5 4m7.5-4l-1.5 4m7.5-4l-1.5 4', STATE_COLOURS.failed, 1.5),
    filled('M17-65a4.5 4.5 0 0 1 1-9a6.5 6.5 0 0 1 12-1a5 5 0 0 1 1 10z', '#5F5A7A'),
  ],
  sleeping: () => [sleepLetter(4, -54, 4), sleepLetter(12, -66, 5.5), sleepLetter(23, -80, 7.5)],
};

/** The sign over a member's head, for the poses that have one. It keeps to the side that is clear of the monitors. */
export function emblemOf(pose: Pose, mirrored: boolean): ((beat: Beat) => Shape) | undefined {
  const draw = EMBLEMS[pose];
  if (!draw || !mirrored) return draw;
  // Flipping would turn letters round.
  if (pose === 'sleeping') return draw;
  return (beat) => (pose === 'running' ? moved(-49, 0, draw(beat)) : flipped(draw(beat)));
}

export const STICKY_NOTE = turned(-12, 0, 0, [
  rect(-6, -5, 12, 11, '#FFE68A', 1),
  line('M-3.5-2h7m-7 3h5', '#A3822A', 0.9),
]);

export const envelope = (colour: string): Shape => [
  outlined(rect(-9, -7, 18, 13, PAPER, 2.5), colour, 1.6),
  line('M-6-4l6 4.5 6-4.5', shaded(colour, 0.45), 1.4),
];

export interface Stride {
  /** How far the legs are apart, from -1 to 1. */
  swing: number;
  mirrored: boolean;
  away: boolean;
}

export function walker(look: Look, { swing, mirrored, away }: Stride, carrying: Shape): Shape {
  const leg = (x: number, step: number): Shape => {
    const [footX, footY] = [x - step * 5, (away ? -step : step) * 2.5 - 1];
    return [line(`M${x} -15L${footX} ${footY - 2}`, '#3D3A58', 6), ellipse(footX - 1.5, footY + 1, 4.6, 2.6, PAPER)];
  };
  const farArm = carrying
    ? [moved(-21, -37, carrying, 0.85), arm(look, 'far', '-15-25', -18, -31)]
    : arm(look, 'far', '-11-23', -10 + swing * 4, -16);
  const upper = [
    farArm,
    moved(0, -13, torso(look, away ? 'back' : 'front')),
    arm(look, 'near', '11-22', 9 - swing * 4, -15),
    moved(-0.5, -41, away ? backOfHead(look) : head(look, 'calm')),
  ];
  return [roundShadow(9), facing(mirrored, [leg(-4, swing), leg(4, -swing), moved(0, swing ? -1 : -2.5, upper)])];
}
