import { intersection } from '../art/iso.ts';
import { poseMoves } from '../art/poses.ts';
import type { Point } from '../art/shapes.ts';
import { BEAT_MS, castSprites, poseOf, walkerSprite } from './cast-sprites.ts';
import { STILLNESS, withCue, withoutFinished, type Performance } from './choreography.ts';
import type { Cue } from './cues.ts';
import { figureAt } from './hotspot-areas.ts';
import type { OfficeModel } from './office-model.ts';
import { officeSet, setSprites, type OfficeSet } from './set-sprites.ts';
import { Stage } from './stage.ts';
import { rectOnScreen, type View } from './view.ts';

/** Poses keep moving for this long after the last event. */
const LIVELY_MS = 8000;
const SETTLE_MS = 140;

export interface Direction {
  model: OfficeModel;
  /** Missing while the scene is hidden or has no size. */
  view?: View;
  reducedMotion: boolean;
}

/** Keeps the scene's time: what is being acted out, and when the next frame is due, if one is. */
export class Director {
  readonly #stage: Stage;
  #direction: (Direction & { set: OfficeSet }) | undefined;
  #performance: Performance = STILLNESS;
  #livelyUntil = 0;
  #settledAt = 0;
  #frameRequested = false;
  #timer: number | undefined;

  constructor(parent: HTMLElement) {
    this.#stage = new Stage(parent, () => this.#requestFrame());
  }

  show(direction: Direction): void {
    const before = this.#direction;
    const { model, view } = direction;
    const moved = before?.view !== undefined && before.view !== view;
    if (moved) this.#settledAt = performance.now() + SETTLE_MS;
    if (before?.model !== model) this.#livelyUntil = performance.now() + LIVELY_MS;
    // Walkers know only the way to the desk that they left.
    const sameDesks = before?.model.seats === model.seats;
    if (!sameDesks || before.reducedMotion !== direction.reducedMotion) this.#performance = STILLNESS;
    this.#direction = { ...direction, set: sameDesks ? before.set : officeSet(model.seats) };
    this.#requestFrame();
  }

  /** Events have arrived, with these cues or none. */
  act(cues: readonly Cue[]): void {
    if (!this.#direction) return;
    const { model, reducedMotion } = this.#direction;
    const setting = { seats: model.seats, reducedMotion, now: performance.now() };
    const going = withoutFinished(this.#performance, setting.now);
    this.#performance = cues.reduce((all, cue) => withCue(all, cue, setting), going);
    this.#livelyUntil = setting.now + LIVELY_MS;
    this.#requestFrame();
  }

  snap(): void {
    this.#performance = STILLNESS;
    this.#requestFrame();
  }

  /** The id of the member who is walking past a point on the screen. Their button stays at their desk. */
  walkerAt([left, top]: Point): string | undefined {
    const { model, view } = this.#direction ?? {};
    return this.#performance.errands.find((errand) => {
      const seat = model?.seats.find(({ member }) => member.id === errand.memberId);
      const at = seat && walkerSprite(seat, errand, performance.now()).at;
      return at && view && intersection(rectOnScreen(view, figureAt(at, 0)), { left, top, width: 1, height: 1 });
    })?.memberId;
  }

  dispose(): void {
    this.#direction = undefined;
    clearTimeout(this.#timer);
    this.#stage.dispose();
  }

  #requestFrame(): void {
    clearTimeout(this.#timer);
    if (!this.#direction?.view || this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => this.#drawFrame());
  }

  #drawFrame(): void {
    this.#frameRequested = false;
    if (!this.#direction?.view) return;
    const { model, view, set, reducedMotion } = this.#direction;
    const now = performance.now();
    this.#performance = withoutFinished(this.#performance, now);
    const lively = !reducedMotion && now < this.#livelyUntil;
    const settled = now >= this.#settledAt;
    const sprites = [...setSprites(set, model), ...castSprites(model, this.#performance, { now, lively })];
    this.#stage.draw({ backdrop: set.backdrop, sprites, view, settled });

    const { deliveries, errands, cheers } = this.#performance;
    if (errands.length > 0 || (lively && deliveries.length > 0)) return this.#requestFrame();
    const beating = cheers.length > 0 || model.occupants.some(({ status }) => poseMoves(poseOf(status)));
    const due = Math.min(
      lively && beating ? now + BEAT_MS - (now % BEAT_MS) : Infinity,
      settled ? Infinity : this.#settledAt,
      ...deliveries.map(({ end }) => end),
    );
    if (due < Infinity) this.#timer = window.setTimeout(() => this.#requestFrame(), due - now);
  }
}
