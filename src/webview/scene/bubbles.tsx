import { useMemo, type CSSProperties, type ReactNode } from 'react';
import { ROLE_INFO } from '../../common/run/roles.ts';
import { BOARD_BOUNDS, WALL_BOUNDS } from '../art/boards.ts';
import type { Seat } from '../art/floor-plan.ts';
import type { Rect } from '../art/iso.ts';
import { mix } from '../art/palette.ts';
import { placeBubbles, type Wish } from './bubble-layout.ts';
import { faceOf, GUIDE_AREA, plateSpot } from './hotspot-areas.ts';
import type { OfficeModel } from './office-model.ts';
import type { SceneProps, SceneTarget } from './scene-props.ts';
import type { Speech } from './use-cues.ts';
import { rectOnScreen, toScreen, type View } from './view.ts';

interface Bubble extends Wish {
  key: string;
  seat: Seat;
  /** Missing from a call for the user. */
  heading?: string;
  text: string;
  opens: SceneTarget;
}

const MAX_WIDTH = 196;
const PADDING = 22;
const ruler = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;

/** A bubble's size is needed before layout, to find it a place. The fonts are those of `.scene-bubble`. */
function widthOf(text: string, font: string): number {
  ruler.font = `${font} 'Inter Variable', sans-serif`;
  ruler.textRendering = 'geometricPrecision';
  return ruler.measureText(text).width;
}

function sizeFor(text: string, heading: string): Pick<Wish, 'width' | 'height'> {
  const line = widthOf(text, '500 12px');
  const wraps = line + PADDING > MAX_WIDTH;
  // Two lines seldom break in the middle, so each gets room for a word more.
  const needed = Math.max(wraps ? line / 2 + 36 : line, widthOf(heading, '700 10.5px'));
  return { width: Math.min(Math.ceil(needed) + PADDING, MAX_WIDTH), height: wraps ? 57 : 42 };
}

/** Calls for the user first, then the newest speech. Each member has one bubble at most. */
function wishes(
  { occupants, planWaits, proposalWaits }: OfficeModel,
  speeches: readonly Speech[],
  view: View,
): Bubble[] {
  const at = (seat: Seat): Pick<Bubble, 'anchor' | 'seat' | 'opens'> => {
    const { left, top, width } = rectOnScreen(view, faceOf(seat));
    return { seat, anchor: [left + width / 2, top], opens: { kind: 'member', memberId: seat.member.id } };
  };
  const calls = occupants
    .filter(({ status }) => status.state === 'needs-you')
    .map(({ seat, status }): Bubble => {
      const call = { ...at(seat), key: seat.member.id, text: 'Needs you', width: 110, height: 28 };
      if (status.task) return call;
      if (planWaits) return { ...call, text: 'Plan ready', opens: { kind: 'wall' } };
      return proposalWaits ? { ...call, text: 'Proposal ready', width: 132, opens: { kind: 'proposal' } } : call;
    });
  const seatOf = (id?: string): Seat | undefined => occupants.find(({ seat }) => seat.member.id === id)?.seat;
  const said = speeches.toReversed().flatMap(({ seq, memberId, from, text }): Bubble[] => {
    const seat = seatOf(memberId);
    if (!seat || calls.some((call) => call.seat === seat)) return [];
    const heading = [seatOf(from), seat].flatMap((one) => one?.member.name ?? []).join(' → ');
    return [{ ...at(seat), ...sizeFor(text, heading), key: String(seq), heading, text }];
  });
  return [...calls, ...said];
}

interface BubblesProps extends Pick<SceneProps, 'onSelect'> {
  model: OfficeModel;
  speeches: readonly Speech[];
  view: View;
}

/** For the eye and the mouse. The members' buttons and the panels say the same to the keyboard and screen readers. */
export function Bubbles({ model, speeches, view, onSelect }: BubblesProps): ReactNode {
  const { seats } = model;
  const surroundings = useMemo(() => {
    const plates = seats.map((seat): Rect => {
      const [x, y] = toScreen(view, plateSpot(seat));
      return { left: x - 40, top: y - 8, width: 80, height: 16 };
    });
    const onScreen = (rect: Rect): Rect => rectOnScreen(view, rect);
    const faces = [...seats.map(faceOf), GUIDE_AREA].map(onScreen);
    return { ...view, faces, labels: [...plates, ...[BOARD_BOUNDS, WALL_BOUNDS].map(onScreen)] };
  }, [seats, view]);
  return placeBubbles(wishes(model, speeches, view), surroundings).map((bubble) => {
    const { key, seat, heading, text, anchor, left, top, width, height, opens } = bubble;
    const tail: CSSProperties = { left: anchor[0] - left - 7, height: anchor[1] - top - height + 1 };
    return (
      <div
        key={key}
        className={heading ? 'scene-bubble' : 'scene-bubble scene-call'}
        style={{ left, top, width, height }}
        aria-hidden
        onClick={() => onSelect(opens)}
      >
        {heading ? (
          <b style={{ color: mix(ROLE_INFO[seat.member.role].colour, '#000000', 0.48) }}>{heading}</b>
        ) : (
          <b>!</b>
        )}
        <span>{text}</span>
        <i style={tail} />
      </div>
    );
  });
}
