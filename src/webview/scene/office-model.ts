import { ROLES, type Role } from '../../common/run/roles.ts';
import { isAsleep, type Member } from '../../common/run/staff.ts';
import { isReviewable, type Run } from '../../common/run/state.ts';
import type { BoardContent, WallContent } from '../art/boards.ts';
import type { Seat } from '../art/floor-plan.ts';
import { boardContent, wallContent } from './board-contents.ts';
import { memberStatus, type MemberStatus } from './member-status.ts';

export interface Occupant {
  seat: Seat;
  status: MemberStatus;
}

/** All that the scene shows of a run at one moment, apart from what is being acted out. */
export interface OfficeModel {
  seats: readonly Seat[];
  occupants: Occupant[];
  darkRooms: Role[];
  board: BoardContent;
  wall: WallContent;
  planWaits: boolean;
  proposalWaits: boolean;
}

export function officeModel(staff: readonly Member[], seats: readonly Seat[], run?: Run): OfficeModel {
  const occupants = seats.map((seat) => ({ seat, status: memberStatus(seat.member, staff, run) }));
  const stillUp = (role: Role): boolean =>
    occupants.some(({ seat, status }) => seat.member.role === role && status.state !== 'asleep');
  return {
    seats,
    occupants,
    darkRooms: ROLES.filter((role) => isAsleep(staff, role) && !stillUp(role)),
    board: boardContent(run),
    wall: wallContent(run),
    planWaits: run?.status === 'awaiting-plan',
    proposalWaits: run !== undefined && isReviewable(run),
  };
}
