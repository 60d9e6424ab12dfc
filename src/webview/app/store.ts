import { create } from 'zustand';
import type { EngineInfo } from '../../common/protocol/engine-api.ts';
import type { RunEvent } from '../../common/run/events.ts';
import {
  FIRST_MEMORY,
  type Memory,
  type Place,
  type Surface,
  type Surroundings,
} from '../../common/protocol/office-protocol.ts';
import { EMPTY_STATE, type Run, type WorkspaceState } from '../../common/run/state.ts';
import type { Recording } from './recording.ts';

export const surface: Surface = document.body.dataset.surface === 'tab' ? 'tab' : 'pane';

export interface Replay {
  recording: Recording;
  at: number;
  playing: boolean;
  run: Run;
  events: readonly RunEvent[];
}

export interface Office {
  surroundings: Surroundings;
  /** The last folder whose engine has answered. */
  connectedTo?: string;
  state: WorkspaceState;
  memory: Memory;
  /** The surfaces that are on screen. While both are, each leaves out what the other shows. */
  surfaces: Surface[];
  /** Counts the times that the host has sent everything. Events may have been missed before each. */
  epoch: number;
  /** The member whose desk is open, and which of their tasks it opens on. */
  desk?: { memberId: string; taskId?: string };
  /** The set-up page covers the column. */
  settingUp?: boolean;
  /** A place that has been asked for and has not yet come into view. */
  wanted?: Place;
  replay?: Replay;
  /** What the staffing demo is doing. */
  staffingDemo?: string;
  error?: string;
}

export const useOffice = create<Office>(() => ({
  surroundings: { connection: { status: 'connecting' }, multiRoot: false, requirePreview: true },
  state: EMPTY_STATE,
  memory: FIRST_MEMORY,
  surfaces: [surface],
  epoch: 0,
}));

/** The selected run as it is now. */
export const liveRun = ({ state, memory }: Office): Run | undefined =>
  memory.runId === null ? undefined : state.runs[memory.runId];

/** The selected run as it is on show: during a replay, as it was then. */
export const useRun = (): Run | undefined => useOffice((office) => office.replay?.run ?? liveRun(office));

export const useStaff = (): WorkspaceState['staff'] => useOffice((office) => office.state.staff);

export const useReplaying = (): boolean => useOffice((office) => office.replay !== undefined);

export const useInfo = (): EngineInfo | undefined =>
  useOffice(({ surroundings: { connection } }) => (connection.status === 'ready' ? connection.info : undefined));

export const useOnScreen = (which: Surface): boolean => useOffice((office) => office.surfaces.includes(which));
