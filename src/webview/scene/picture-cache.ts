import type { Textures } from 'phaser';
import { intersection, type Rect } from '../art/iso.ts';
import { paint } from '../art/paint.ts';
import { NIGHT, type Sprite } from '../art/sprite.ts';

/** A sprite, painted. */
export interface Picture {
  texture: string;
  /** Device pixels to one pixel of the drawing. */
  resolution: number;
  /** In device pixels. */
  area: Rect;
  /** Of the whole sprite, in pixels of the drawing. */
  size: number;
  /** The number of the last frame that showed it. */
  shownIn: number;
}

/** About 100 MB. The pictures of the present frame are kept even beyond it. */
const PIXEL_BUDGET = 24_000_000;
const MAX_PICTURES = 1200;

let painted = 0;

export const pictureKey = ({ key, dimmed }: Sprite): string => (dimmed ? `${key} dimmed` : key);

const sizeOf = ({ width, height }: Rect): number => width * height;

function inDevicePixels({ left, top, width, height }: Rect, resolution: number): Rect {
  const [x, y] = [Math.floor(left * resolution), Math.floor(top * resolution)];
  return { left: x, top: y, width: Math.ceil(width * resolution) + 1, height: Math.ceil(height * resolution) + 1 };
}

/** Paints each sprite once, at one resolution, and forgets those that have gone unused longest. */
export class PictureCache {
  readonly #textures: Textures.TextureManager;
  readonly #pictures = new Map<string, Picture>();
  #pixels = 0;
  #frame = 0;
  #resolution = 1;
  #window: Rect | undefined;

  constructor(textures: Textures.TextureManager) {
    this.#textures = textures;
  }

  /** A fixed sprite larger than `window` is painted only within it, so that memory does not grow with the zoom. */
  focus(resolution: number, window?: Rect): void {
    const limit = Math.min(...[window, this.#window].map((rect) => (rect ? sizeOf(rect) : Infinity)));
    for (const [key, picture] of this.#pictures) {
      if (resolution !== this.#resolution || picture.size > limit) this.#forget(key, picture);
    }
    this.#resolution = resolution;
    this.#window = window;
  }

  get(sprite: Sprite): Picture {
    const key = pictureKey(sprite);
    let picture = this.#pictures.get(key);
    if (!picture) this.#pictures.set(key, (picture = this.#paint(sprite)));
    picture.shownIn = this.#frame;
    return picture;
  }

  endFrame(): void {
    const frame = this.#frame++;
    const isWithin = (share: number): boolean =>
      this.#pixels <= share * PIXEL_BUDGET && this.#pictures.size <= share * MAX_PICTURES;
    if (isWithin(1)) return;
    // With room to spare, so that the next new picture does not sort them all again.
    for (const [key, picture] of [...this.#pictures].sort(([, a], [, b]) => a.shownIn - b.shownIn)) {
      if (picture.shownIn === frame || isWithin(0.9)) return;
      this.#forget(key, picture);
    }
  }

  #forget(key: string, { texture, area }: Picture): void {
    this.#pictures.delete(key);
    this.#textures.remove(texture);
    this.#pixels -= sizeOf(area);
  }

  #paint({ bounds, draw, dimmed, at }: Sprite): Picture {
    const [resolution, window, size] = [this.#resolution, this.#window, sizeOf(bounds)];
    const part = window && !at && size > sizeOf(window) ? (intersection(bounds, window) ?? window) : bounds;
    const area = inDevicePixels(part, resolution);
    const canvas = Object.assign(document.createElement('canvas'), { width: area.width, height: area.height });
    const context = canvas.getContext('2d');
    if (!context) throw new Error('The browser gave the office no canvas to paint on.');
    context.setTransform(resolution, 0, 0, resolution, -area.left, -area.top);
    paint(context, draw());
    if (dimmed) {
      context.globalCompositeOperation = 'source-atop';
      context.fillStyle = NIGHT;
      context.fillRect(part.left, part.top, part.width, part.height);
    }
    const texture = `picture ${++painted}`;
    // `addCanvas` would read every pixel back, which takes longer than painting them.
    this.#textures.create(texture, canvas)?.add('__BASE', 0, 0, 0, area.width, area.height);
    this.#pixels += sizeOf(area);
    return { texture, resolution, area, size, shownIn: this.#frame };
  }
}
