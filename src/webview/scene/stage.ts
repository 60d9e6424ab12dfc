import { CANVAS, Game, Scale, type GameObjects, type Scene } from 'phaser';
import { intersection } from '../art/iso.ts';
import type { Sprite } from '../art/sprite.ts';
import { PictureCache, pictureKey, type Picture } from './picture-cache.ts';
import { visibleArea, type View } from './view.ts';

export interface StageFrame {
  backdrop: Sprite;
  sprites: Sprite[];
  view: View;
  /** While the user pans, zooms or resizes, the pictures are stretched. They are painted anew once that stops. */
  settled: boolean;
}

/** Puts sprites on a canvas. It has no clock of its own: a frame is drawn only when `draw` gets a different one. */
export class Stage {
  readonly #game: Game;
  readonly #images: GameObjects.Image[] = [];
  #parts: { scene: Scene; sharp: PictureCache; rough: PictureCache } | undefined;
  #sharpView: View | undefined;
  #drawn: { view: View; settled: boolean; shown: Sprite[] } | undefined;
  #disposed = false;

  constructor(parent: HTMLElement, onReady: () => void) {
    this.#game = new Game({
      // Copying a few hundred pictures needs no WebGL, which may be missing, or be taken away from a webview.
      type: CANVAS,
      parent,
      width: 1,
      height: 1,
      transparent: true,
      banner: false,
      autoFocus: false,
      audio: { noAudio: true },
      input: { keyboard: false, mouse: false, touch: false, gamepad: false },
      scale: { mode: Scale.NONE, expandParent: false },
      scene: { key: 'office' },
      // Phaser starts its loop straight after this callback.
      callbacks: { postBoot: (game) => queueMicrotask(() => this.#takeOver(game, onReady)) },
    });
  }

  #takeOver(game: Game, onReady: () => void): void {
    game.loop.sleep();
    if (this.#disposed) return this.#step();
    const scene = game.scene.getScene('office');
    scene.cameras.main.setOrigin(0, 0);
    this.#parts = { scene, sharp: new PictureCache(game.textures), rough: new PictureCache(game.textures) };
    onReady();
  }

  #step(): void {
    this.#game.step(performance.now(), 0);
  }

  draw({ backdrop, sprites, view, settled }: StageFrame): void {
    if (!this.#parts) return;
    const { scene, sharp, rough } = this.#parts;
    const area = visibleArea(view);
    const shown = [backdrop, ...sprites].filter(({ bounds, at: [x, y] = [0, 0] }) =>
      intersection(area, { ...bounds, left: bounds.left + x, top: bounds.top + y }),
    );
    const drawn = this.#drawn;
    if (drawn?.view !== view) this.#aim(scene, view);
    else if (drawn.settled === settled && looksTheSame(drawn.shown, shown)) return;
    this.#drawn = { view, settled, shown };
    if (!this.#sharpView || (settled && this.#sharpView !== view)) {
      this.#sharpView = view;
      sharp.focus(view.scale * view.pixelRatio, area);
    }

    // A small copy of the whole building shows wherever the view has left what was painted sharp.
    const layers = this.#sharpView === view ? [] : [{ sprite: backdrop, picture: rough.get(backdrop) }];
    for (const sprite of shown.toSorted((a, b) => a.depth - b.depth))
      layers.push({ sprite, picture: sharp.get(sprite) });
    for (const [index, { sprite, picture }] of layers.entries()) {
      place((this.#images[index] ??= scene.add.image(0, 0, picture.texture)), sprite, picture);
    }
    for (const spare of this.#images.splice(layers.length)) spare.destroy();
    this.#step();
    sharp.endFrame();
    rough.endFrame();
  }

  #aim(scene: Scene, { width, height, pixelRatio, scale, origin }: View): void {
    const [across, down] = [Math.ceil(width * pixelRatio), Math.ceil(height * pixelRatio)];
    const { canvas } = this.#game;
    if (canvas.width !== across || canvas.height !== down) this.#game.scale.resize(across, down);
    Object.assign(canvas.style, { width: `${across / pixelRatio}px`, height: `${down / pixelRatio}px` });
    scene.cameras.main
      .setSize(across, down)
      .setZoom(scale * pixelRatio)
      .setScroll(-origin[0] / scale, -origin[1] / scale);
  }

  dispose(): void {
    this.#disposed = true;
    this.#game.destroy(true);
    // Phaser tears down in its next step, which a sleeping loop would never take.
    if (this.#parts) this.#step();
    this.#parts = undefined;
  }
}

function looksTheSame(before: readonly Sprite[], after: readonly Sprite[]): boolean {
  const summary = (sprite?: Sprite): string | undefined =>
    sprite && `${pictureKey(sprite)} ${sprite.at?.join()} ${sprite.alpha}`;
  return (
    before.length === after.length &&
    before.every((sprite, index) => sprite === after[index] || summary(sprite) === summary(after[index]))
  );
}

function place(image: GameObjects.Image, { at = [0, 0], alpha = 1 }: Sprite, picture: Picture): void {
  const { texture, resolution, area } = picture;
  if (image.texture.key !== texture) image.setTexture(texture);
  const [x, y] = [area.left + Math.round(at[0] * resolution), area.top + Math.round(at[1] * resolution)];
  image
    .setOrigin(0, 0)
    .setPosition(x / resolution, y / resolution)
    .setScale(1 / resolution)
    .setAlpha(alpha);
}
