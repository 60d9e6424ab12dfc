import { useLayoutEffect, useState, useSyncExternalStore, type RefObject } from 'react';
import type { Viewport } from './view.ts';

/** An element's size and pixel ratio. Missing while it has no size. */
export function useViewport(element: RefObject<HTMLElement | null>): Viewport | undefined {
  const [viewport, setViewport] = useState<Viewport>();
  const ratio = viewport?.pixelRatio ?? 1;
  useLayoutEffect(() => {
    const node = element.current;
    if (!node) return undefined;
    const measure = (): void => {
      const next = { width: node.clientWidth, height: node.clientHeight, pixelRatio: devicePixelRatio };
      const keepIfEqual = (before?: Viewport): Viewport | undefined =>
        JSON.stringify(before) === JSON.stringify(next) ? before : next;
      setViewport(next.width > 0 && next.height > 0 ? keepIfEqual : undefined);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(node);
    // The ratio changes without a resize when the window moves to another display.
    const display = matchMedia(`(resolution: ${ratio}dppx)`);
    display.addEventListener('change', measure);
    return () => {
      observer.disconnect();
      display.removeEventListener('change', measure);
    };
  }, [element, ratio]);
  return viewport;
}

const LESS_MOTION = matchMedia('(prefers-reduced-motion: reduce)');

function watchMotion(onChange: () => void): () => void {
  const observer = new MutationObserver(onChange);
  observer.observe(document.body, { attributeFilter: ['class'] });
  LESS_MOTION.addEventListener('change', onChange);
  return () => {
    observer.disconnect();
    LESS_MOTION.removeEventListener('change', onChange);
  };
}

/** By the system's setting, or the workbench's, which it marks on a webview's body. */
export function useReducedMotion(): boolean {
  return useSyncExternalStore(
    watchMotion,
    () => LESS_MOTION.matches || document.body.classList.contains('vscode-reduce-motion'),
  );
}
