import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react';
import { Boundary } from '../panels/parts/boundary.tsx';
import type { SceneTarget } from '../scene/scene-props.ts';
import { openMember, show } from './actions.ts';
import { RECENT_EVENTS } from './recording.ts';
import { useRunLog, type RunLog } from './run-log.ts';
import { liveRun, useOffice, useRun, useStaff } from './store.ts';

const OfficeScene = lazy(async () => {
  const scene = await import('../scene/office-scene.tsx');
  // The boards' lettering is painted once, in whatever font is there by then.
  await document.fonts.ready;
  return scene;
});

/** The latest events of the run on show. */
export function useRecentEvents(): RunLog {
  const live = useRunLog(
    useOffice((office) => liveRun(office)?.id),
    RECENT_EVENTS,
  );
  const replayed = useOffice((office) => office.replay?.events);
  return replayed ? { events: replayed, loading: false } : live;
}

function select(target: SceneTarget): void {
  if (target.kind === 'member') return openMember(target.memberId);
  const run = liveRun(useOffice.getState());
  // With no proposal on it, the CEO's desk is where the CEO is.
  if (target.kind === 'proposal' && !run?.proposal) return openMember('ceo');
  show(({ board: 'notes', wall: 'plan', proposal: 'proposal', guide: 'guide' } as const)[target.kind]);
}

export function Scene({ log, compact, visible }: { log: RunLog; compact: boolean; visible: boolean }): ReactNode {
  const staff = useStaff();
  const run = useRun();
  // Phaser is fetched only once the scene is first on screen and the panels have been drawn.
  const [wanted, setWanted] = useState(false);
  useEffect(() => {
    if (!visible || wanted) return undefined;
    const timer = setTimeout(setWanted, 0, true);
    return () => clearTimeout(timer);
  }, [visible, wanted]);
  const note = (text: string): ReactNode => <p className="scene-note muted">{text}</p>;
  return (
    <div className="scene-frame">
      <Boundary fallback={note('The scene cannot be drawn here. Everything else works from the panels.')}>
        <Suspense fallback={note('Drawing the office…')}>
          {wanted && (
            <OfficeScene
              staff={staff}
              run={run}
              events={log.events}
              compact={compact}
              visible={visible}
              onSelect={select}
            />
          )}
        </Suspense>
      </Boundary>
    </div>
  );
}
