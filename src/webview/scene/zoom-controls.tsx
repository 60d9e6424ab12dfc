import { Maximize, Minus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { ZOOM_STEP, type CameraControls } from './use-camera.ts';

export function ZoomControls({ zoom, zoomBy, fit }: CameraControls): ReactNode {
  return (
    <div className="scene-zoom">
      <button aria-label="Zoom out" title="Zoom out (-)" onClick={() => zoomBy(1 / ZOOM_STEP)}>
        <Minus size={14} />
      </button>
      <output aria-label="Zoom">{Math.round(zoom * 100)}%</output>
      <button aria-label="Zoom in" title="Zoom in (+)" onClick={() => zoomBy(ZOOM_STEP)}>
        <Plus size={14} />
      </button>
      <button aria-label="Fit the office" title="Fit the office (0)" onClick={fit}>
        <Maximize size={14} />
      </button>
    </div>
  );
}
