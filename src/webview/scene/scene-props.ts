import type { RunEvent } from '../../common/run/events.ts';
import type { Member } from '../../common/run/staff.ts';
import type { Run } from '../../common/run/state.ts';

/** What can be clicked. `proposal` is the CEO's desk. */
export type SceneTarget = { kind: 'member'; memberId: string } | { kind: 'board' | 'wall' | 'proposal' | 'guide' };

export interface SceneProps {
  staff: readonly Member[];
  run?: Run;
  /**
   * The latest events that `run` includes, newest last; a hundred or two are plenty. Those that newly arrive are acted
   * out. On first mount, another run, or a jump backwards or far ahead, the scene snaps to `run`.
   */
  events: readonly RunEvent[];
  /** The small scene of the Activity Bar pane: icons for labels, and no bubbles or zoom. */
  compact: boolean;
  /** Nothing is drawn while this is false. */
  visible: boolean;
  onSelect: (target: SceneTarget) => void;
}
