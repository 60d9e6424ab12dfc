import type { ReactNode } from 'react';
import { ROUTE_COLOURS, type RouteKind } from '../art/route-line.ts';
import { clockTime } from '../panels/parts/names.ts';
import { cueOf } from './cues.ts';
import type { SceneProps } from './scene-props.ts';

const SHOWN = 3;
const DEEDS = { assignment: 'gave a task to', handoff: 'handed off to' };

interface Entry {
  seq: number;
  at: number;
  kind: RouteKind;
  text: string;
}

function latest({ staff, run, events }: Pick<SceneProps, 'staff' | 'run' | 'events'>): Entry[] {
  const nameOf = (id: string): string => staff.find((member) => member.id === id)?.name ?? id;
  const entries: Entry[] = [];
  for (const event of events.toReversed()) {
    const cue = run && cueOf(event, run);
    if (!cue || cue.kind === 'finished' || cue.kind === 'remark') continue;
    const deed = cue.kind === 'note' ? 'pinned a note' : `${DEEDS[cue.kind]} ${nameOf(cue.to)}`;
    entries.push({ seq: event.seq, at: event.at, kind: cue.kind, text: `${nameOf(cue.from)} ${deed}` });
    if (entries.length === SHOWN) break;
  }
  return entries;
}

/** The key to the route lines: the events that the last few stand for. */
export function LatestRoutes(props: Pick<SceneProps, 'staff' | 'run' | 'events'>): ReactNode {
  const entries = latest(props);
  if (entries.length === 0) return null;
  return (
    <ol className="scene-routes" aria-label="Latest assignments, hand-offs and notes">
      {entries.map(({ seq, at, kind, text }) => (
        <li key={seq}>
          <i style={{ borderColor: ROUTE_COLOURS[kind], borderTopStyle: kind === 'note' ? 'dotted' : 'solid' }} />
          <time>{clockTime(at)}</time>
          <span>{text}</span>
        </li>
      ))}
    </ol>
  );
}
