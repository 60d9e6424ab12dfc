import type { ReactNode } from 'react';
import { STATE_COLOURS } from './palette.ts';

/** Every status of a task and every state of a member. */
export type IconState =
  'idle' | 'queued' | 'blocked' | 'working' | 'needs-you' | 'done' | 'failed' | 'skipped' | 'asleep';

interface Icon {
  colour: string;
  /** Drawn in the colour: filled where there is a `mark`, as a line otherwise. */
  body: string;
  mark?: string;
  dash?: string;
}

const QUIET = '#918DA4';
const DISC = 'M1 8a7 7 0 1 0 14 0A7 7 0 1 0 1 8z';
const RING = 'M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8z';

const ICONS: Record<IconState, Icon> = {
  idle: { colour: QUIET, body: 'M5.5 8a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0z' },
  queued: { colour: QUIET, body: RING, dash: '1 3.7' },
  blocked: { colour: STATE_COLOURS.failed, body: `${RING}M4 12l8-8` },
  working: { colour: STATE_COLOURS.working, body: 'M8 2a6 6 0 1 1-6 6' },
  'needs-you': { colour: STATE_COLOURS.needsYou, body: DISC, mark: 'M8 4.6v3.7M8 11.4v.1' },
  done: { colour: STATE_COLOURS.done, body: DISC, mark: 'M4.9 8.2l2.2 2.2 4.1-4.4' },
  failed: {
    colour: STATE_COLOURS.failed,
    body: 'M5 1h6l4 4v6l-4 4H5l-4-4V5z',
    mark: 'M5.6 5.6l4.8 4.8m0-4.8l-4.8 4.8',
  },
  skipped: { colour: QUIET, body: 'M3.5 4l4 4-4 4m5-8l4 4-4 4' },
  asleep: { colour: '#ABA3DC', body: 'M7.5 2a4.6 4.6 0 0 0 6.5 6.5A6 6 0 1 1 7.5 2z', mark: '' },
};

interface StateIconProps {
  state: IconState;
  size?: number;
  /** For screen readers, where no text beside the icon says the same. */
  label?: string;
}

/** A state is a shape plus a colour. A theme may set the colour with `--gomi-state-NAME`, and `--gomi-state-mark`. */
export function StateIcon({ state, size = 14, label }: StateIconProps): ReactNode {
  const { colour, body, mark, dash } = ICONS[state];
  return (
    <svg
      width={size}
      height={size}
      viewBox="0 0 16 16"
      fill="none"
      strokeWidth={1.9}
      strokeLinecap="round"
      strokeLinejoin="round"
      style={{ flex: 'none', color: `var(--gomi-state-${state}, ${colour})` }}
      {...(label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true })}
    >
      {state === 'working' && <path d={RING} stroke="currentColor" opacity={0.3} />}
      <path d={body} strokeDasharray={dash} {...{ [mark === undefined ? 'stroke' : 'fill']: 'currentColor' }} />
      {mark && <path d={mark} style={{ stroke: 'var(--gomi-state-mark, #1C1A27)' }} />}
    </svg>
  );
}
