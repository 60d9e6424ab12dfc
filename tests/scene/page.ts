import { createElement, StrictMode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import type { RunEvent, RunEventBody } from '../../src/common/run/events.ts';
import { FOUNDING_STAFF } from '../../src/common/run/staff.ts';
import OfficeScene from '../../src/webview/scene/office-scene.tsx';
import type { SceneProps, SceneTarget } from '../../src/webview/scene/scene-props.ts';
import { extended, type Log } from './story.ts';

const root = createRoot(document.querySelector('main')!);
let log: Log = { events: [] };
let props: Omit<SceneProps, 'onSelect'> = { staff: FOUNDING_STAFF, events: [], compact: false, visible: true };

/** What the tests and the bench call in the page. */
const office = {
  selected: [] as SceneTarget[],
  frames: 0,
  callbacks: 0,
  set(change: Partial<SceneProps>) {
    props = { ...props, ...change };
    const scene = createElement(OfficeScene, { ...props, onSelect: (target) => office.selected.push(target) });
    flushSync(() => root.render(createElement(StrictMode, null, scene)));
  },
  play(bodies: RunEventBody[]) {
    log = extended(log, bodies);
    log.events = log.events.slice(-200);
    office.set(log);
  },
  rewind(count: number) {
    const bodies: RunEvent[] = log.events.slice(0, -count);
    log = { events: [] };
    office.play(bodies);
  },
  /** Plays the events at a steady rate, in one batch a frame. */
  async stream(bodies: RunEventBody[], perSecond: number) {
    const start = performance.now();
    for (let sent = 0; sent < bodies.length;) {
      // Inside the callback, where Chromium counts the time as script.
      sent = await new Promise<number>((resolve) =>
        requestAnimationFrame(() => {
          const due = Math.floor(((performance.now() - start) * perSecond) / 1000);
          if (due > sent) office.play(bodies.slice(sent, due));
          resolve(due);
        }),
      );
    }
  },
  unmount: () => root.unmount(),
};

// Phaser clears its canvas once at the start of each frame.
const { clearRect } = Object.getOwnPropertyDescriptors(CanvasRenderingContext2D.prototype);
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  if (this.canvas.isConnected) office.frames++;
  clearRect.value!.apply(this, area);
};
const requestFrame = requestAnimationFrame;
window.requestAnimationFrame = (callback) => {
  office.callbacks++;
  return requestFrame(callback);
};

Object.assign(window, { office });
office.set({});
