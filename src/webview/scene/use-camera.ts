import { useEffect, useMemo, useRef, useState, type DOMAttributes, type RefObject } from 'react';
import type { Point } from '../art/shapes.ts';
import { FITTED, panned, viewOf, zoomed, type View, type Viewport } from './view.ts';

export const ZOOM_STEP = 1.25;
const KEY_STEP = 60;
/** A press that moves less than this is a click. */
const DRAG_THRESHOLD = 4;

const ARROWS: Record<string, Point> = {
  ArrowLeft: [KEY_STEP, 0],
  ArrowRight: [-KEY_STEP, 0],
  ArrowUp: [0, KEY_STEP],
  ArrowDown: [0, -KEY_STEP],
};

export interface CameraControls {
  view?: View;
  zoom: number;
  zoomBy: (factor: number) => void;
  fit: () => void;
  /** For the element that is looked through. */
  handlers: DOMAttributes<HTMLElement>;
}

export function pointIn(element: Element, { clientX, clientY }: { clientX: number; clientY: number }): Point {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** Pan and zoom by drag, wheel and keys. A `fixed` camera always fits the office, and leaves the wheel to the page. */
export function useCamera(
  element: RefObject<HTMLElement | null>,
  viewport: Viewport | undefined,
  fixed: boolean,
): CameraControls {
  const [chosen, setCamera] = useState(FITTED);
  const camera = fixed ? FITTED : chosen;
  const view = useMemo(() => viewport && viewOf(camera, viewport), [camera, viewport]);
  const drag = useRef<{ from: Point; moved: boolean }>(undefined);

  useEffect(() => {
    const node = element.current;
    if (!node || !viewport || fixed) return undefined;
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      // A pinch arrives as small steps with Ctrl held.
      const factor = Math.exp(-Math.max(-0.3, Math.min(0.3, event.deltaY * (event.ctrlKey ? 0.01 : 0.002))));
      const pivot = pointIn(node, event);
      setCamera((before) => zoomed(before, viewport, factor, pivot));
    };
    // React's own wheel listener is passive, so it could not keep the page from scrolling.
    node.addEventListener('wheel', onWheel, { passive: false });
    return () => node.removeEventListener('wheel', onWheel);
  }, [element, viewport, fixed]);

  const panBy = (offset: Point): void => viewport && setCamera((before) => panned(before, viewport, offset));
  const zoomBy = (factor: number): void => viewport && setCamera((before) => zoomed(before, viewport, factor));
  const fit = (): void => setCamera(FITTED);

  const handlers: DOMAttributes<HTMLElement> = {
    onPointerDown({ clientX, clientY }) {
      drag.current = { from: [clientX, clientY], moved: false };
    },
    onPointerMove({ clientX, clientY, buttons, pointerId, currentTarget }) {
      if (!drag.current || buttons !== 1) return;
      const offset: Point = [clientX - drag.current.from[0], clientY - drag.current.from[1]];
      if (!drag.current.moved && Math.hypot(...offset) < DRAG_THRESHOLD) return;
      // With the pointer captured, the click that ends the drag reaches no button.
      currentTarget.setPointerCapture(pointerId);
      drag.current = { from: [clientX, clientY], moved: true };
      panBy(offset);
    },
    onPointerUp() {
      drag.current = undefined;
    },
    onKeyDown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const arrow = ARROWS[event.key];
      if (arrow) panBy(arrow);
      else if (event.key === '+' || event.key === '=') zoomBy(ZOOM_STEP);
      else if (event.key === '-') zoomBy(1 / ZOOM_STEP);
      else if (event.key === '0') fit();
      else return;
      event.preventDefault();
    },
    onFocus({ target, currentTarget }) {
      const [inner, outer] = [target.getBoundingClientRect(), currentTarget.getBoundingClientRect()];
      const cut =
        inner.left < outer.left || inner.right > outer.right || inner.top < outer.top || inner.bottom > outer.bottom;
      if (!cut || !target.matches(':focus-visible')) return;
      panBy([
        (outer.left + outer.right - inner.left - inner.right) / 2,
        (outer.top + outer.bottom - inner.top - inner.bottom) / 2,
      ]);
    },
  };
  return { view, zoom: camera.zoom, zoomBy, fit, handlers: fixed ? {} : handlers };
}
