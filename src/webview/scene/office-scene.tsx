import { useCallback, useEffect, useMemo, useRef, type MouseEvent, type ReactNode } from 'react';
import { seating } from '../art/floor-plan.ts';
import { Bubbles } from './bubbles.tsx';
import { Director } from './director.ts';
import { Hotspots } from './hotspots.tsx';
import { LatestRoutes } from './latest-routes.tsx';
import { officeModel } from './office-model.ts';
import './office-scene.css';
import type { SceneProps, SceneTarget } from './scene-props.ts';
import { pointIn, useCamera } from './use-camera.ts';
import { useCues } from './use-cues.ts';
import { useReducedMotion, useViewport } from './use-display.ts';
import { ZoomControls } from './zoom-controls.tsx';

/** Below this scale, names would cover the rooms that they label. */
const SMALLEST_NAMED_SCALE = 0.52;

export default function OfficeScene({ staff, run, events, compact, visible, onSelect }: SceneProps): ReactNode {
  const root = useRef<HTMLDivElement>(null);
  const canvasParent = useRef<HTMLDivElement>(null);
  const director = useRef<Director>(undefined);
  const reducedMotion = useReducedMotion();
  const camera = useCamera(root, useViewport(root), compact);
  const { view } = camera;
  const seats = useMemo(() => seating(staff), [staff]);
  const model = useMemo(() => officeModel(staff, seats, run), [staff, seats, run]);

  useEffect(() => {
    if (!canvasParent.current) return undefined;
    const created = new Director(canvasParent.current);
    director.current = created;
    return () => created.dispose();
  }, []);
  useEffect(() => {
    director.current?.show({ model, view: visible ? view : undefined, reducedMotion });
  }, [model, view, visible, reducedMotion]);
  const speeches = useCues(director, run, events, visible);

  // One function for the scene's whole life, so that a member's button renders only when their status changes.
  const latestOnSelect = useRef(onSelect);
  useEffect(() => {
    latestOnSelect.current = onSelect;
  });
  const select = useCallback((target: SceneTarget) => latestOnSelect.current(target), []);

  const selectWalker = (event: MouseEvent): void => {
    const memberId = director.current?.walkerAt(pointIn(event.currentTarget, event));
    if (memberId) select({ kind: 'member', memberId });
  };

  const small = compact || (view?.scale ?? 1) < SMALLEST_NAMED_SCALE;
  return (
    <div
      ref={root}
      className="scene"
      role="group"
      aria-label={compact ? 'Office scene' : 'Office scene. Arrow keys pan, plus and minus zoom, and 0 fits it.'}
      tabIndex={compact ? undefined : 0}
      data-small={small || undefined}
      data-still={reducedMotion || undefined}
      {...camera.handlers}
    >
      <div ref={canvasParent} className="scene-canvas" aria-hidden onClick={selectWalker} />
      {view && <Hotspots model={model} view={view} onSelect={select} />}
      {view && !compact && (
        <>
          {camera.zoom <= 1 && <LatestRoutes staff={staff} run={run} events={events} />}
          <Bubbles model={model} speeches={speeches} view={view} onSelect={select} />
          <ZoomControls {...camera} />
        </>
      )}
    </div>
  );
}
