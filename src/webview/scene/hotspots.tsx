import { memo, type ReactNode } from 'react';
import type { Activity } from '../../common/run/events.ts';
import { isHead } from '../../common/run/staff.ts';
import { BOARD_BOUNDS, WALL_BOUNDS } from '../art/boards.ts';
import type { Seat } from '../art/floor-plan.ts';
import type { Rect } from '../art/iso.ts';
import { StateIcon } from '../art/state-icon.tsx';
import { deskBounds } from '../art/workstation.ts';
import { beforeSkew, figureOf, GUIDE_AREA, plateSpot } from './hotspot-areas.ts';
import { STATE_NAMES, type MemberState, type MemberStatus } from './member-status.ts';
import type { OfficeModel } from './office-model.ts';
import type { SceneProps, SceneTarget } from './scene-props.ts';
import { rectOnScreen, toScreen, type View } from './view.ts';

interface Shared extends Pick<SceneProps, 'onSelect'> {
  view: View;
}

const ACTIVITY_NAMES: Record<Activity, string> = {
  thinking: 'Thinking',
  reading: 'Reading',
  typing: 'Editing',
  running: 'Running a command',
  waiting: 'Waiting to retry',
};

function describe({ state, text, activity }: MemberStatus): string {
  const name = activity ? ACTIVITY_NAMES[activity] : STATE_NAMES[state];
  return text.startsWith(name) ? text : `${name}: ${text}`;
}

interface MemberButtonProps extends Shared {
  seat: Seat;
  state: MemberState;
  description: string;
}

const MemberButton = memo(function MemberButton({ seat, state, description, view, onSelect }: MemberButtonProps) {
  const { member } = seat;
  const area = rectOnScreen(view, figureOf(seat));
  const [x, y] = toScreen(view, plateSpot(seat));
  const label = `${member.name}. ${description}`;
  return (
    <button
      className="scene-hotspot"
      style={area}
      aria-label={label}
      title={label}
      onClick={() => onSelect({ kind: 'member', memberId: member.id })}
    >
      {isHead(member) ? (
        <span className="scene-plate" data-state={state} style={{ left: x - area.left, top: y - area.top }}>
          <StateIcon state={state} />
          <span>{member.name}</span>
        </span>
      ) : (
        state !== 'idle' &&
        state !== 'asleep' && (
          <span className="scene-badge">
            <StateIcon state={state} size={12} />
          </span>
        )
      )}
    </button>
  );
});

/** A button over everything in the picture that can be clicked. */
export function Hotspots({ model, view, onSelect }: Shared & { model: OfficeModel }): ReactNode {
  const { occupants, board, wall, proposalWaits } = model;
  const fixture = (
    kind: Exclude<SceneTarget['kind'], 'member'>,
    area: Rect,
    label: string,
    plate?: ReactNode,
  ): ReactNode => (
    <button
      className={`scene-hotspot scene-${kind}`}
      style={rectOnScreen(view, area)}
      aria-label={label}
      title={label}
      onClick={() => onSelect({ kind })}
    >
      {plate}
    </button>
  );
  const ceo = model.seats.find(({ member }) => member.id === 'ceo');
  const figures = wall.figures.map(({ count, label }) => `${count} ${label}`).join(', ');
  return (
    <>
      {fixture(
        'board',
        beforeSkew(BOARD_BOUNDS),
        `Memory board. ${board.count} ${board.count === 1 ? 'note' : 'notes'}`,
      )}
      {fixture('wall', beforeSkew(WALL_BOUNDS), `Status wall. ${figures}`)}
      {fixture(
        'guide',
        GUIDE_AREA,
        'Gomi Guide',
        <span className="scene-plate">
          <span>Gomi Guide</span>
        </span>,
      )}
      {ceo && fixture('proposal', deskBounds(ceo), `CEO's desk. ${proposalWaits ? 'A' : 'No'} proposal to review`)}
      {occupants.map(({ seat, status }) => (
        <MemberButton
          key={seat.member.id}
          seat={seat}
          state={status.state}
          description={describe(status)}
          view={view}
          onSelect={onSelect}
        />
      ))}
    </>
  );
}
