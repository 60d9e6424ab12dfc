import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Resvg, type RenderedImage } from '@resvg/resvg-js';
import { encode as encodeBmp } from 'bmp-ts';
import png2icons from 'png2icons';
import { cachedStep } from '../build/cached-step.ts';
import { root } from '../repository.ts';

const MASCOT = 'resources/branding/gomi.svg';
const BACKDROP = '#1A1922';

/** Generated, and never committed, so that no icon can fall behind the mascot. */
export const brandDir: string = path.join(root, 'dist', 'brand');
/** Each is written as `icons/NxN.png`. */
export const ICON_SIZES: readonly number[] = [16, 24, 32, 48, 64, 128, 256, 512, 1024];

/** Width and height. The names under `inno/` are those that Code - OSS's set-up script loads, one for each zoom. */
const BITMAPS: Record<string, [number, number]> = {
  'nsis/sidebar.bmp': [164, 314],
  'nsis/header.bmp': [150, 57],
  'inno/inno-big-100.bmp': [164, 314],
  'inno/inno-big-125.bmp': [192, 386],
  'inno/inno-big-150.bmp': [246, 459],
  'inno/inno-big-175.bmp': [273, 556],
  'inno/inno-big-200.bmp': [328, 604],
  'inno/inno-big-225.bmp': [355, 700],
  'inno/inno-big-250.bmp': [410, 797],
  'inno/inno-small-100.bmp': [55, 55],
  'inno/inno-small-125.bmp': [64, 68],
  'inno/inno-small-150.bmp': [83, 80],
  'inno/inno-small-175.bmp': [92, 97],
  'inno/inno-small-200.bmp': [110, 106],
  'inno/inno-small-225.bmp': [119, 123],
  'inno/inno-small-250.bmp': [138, 140],
};

/** Makes every icon and installer bitmap from the mascot, unless they are up to date. */
export async function generateBrandAssets(output: string = brandDir): Promise<void> {
  await cachedStep({ title: 'Drawing the icons', output, inputs: [MASCOT, import.meta.filename] }, async () => {
    const mascot = await readFile(path.join(root, MASCOT), 'utf8');
    const icon = tile(mascot, 2);
    // macOS draws its icons with a tenth of their width clear on every side.
    const macIcon = render(tile(mascot, 10), 1024).asPng();
    const files: Record<string, string | Buffer | null> = {
      'icon.svg': icon,
      'icon.icns': png2icons.createICNS(macIcon, png2icons.BILINEAR, 0),
      'icon.ico': png2icons.createICO(render(icon, 256).asPng(), png2icons.BICUBIC, 0, false, true),
    };
    for (const size of ICON_SIZES) files[`icons/${size}x${size}.png`] = render(icon, size).asPng();
    for (const size of [70, 150]) files[`tiles/${size}x${size}.png`] = render(icon, size).asPng();
    for (const [name, [width, height]] of Object.entries(BITMAPS)) {
      files[name] = bitmap(render(banner(mascot, width, height), width));
    }
    for (const [name, content] of Object.entries(files)) {
      if (!content) throw new Error(`${name} could not be made from ${MASCOT}.`);
      await mkdir(path.dirname(path.join(output, name)), { recursive: true });
      await writeFile(path.join(output, name), content);
    }
  });
}

const svg = (width: number, height: number, content: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}">${content}</svg>`;

const placed = (mascot: string, x: number, y: number, size: number): string =>
  mascot.replace('<svg ', `<svg x="${x}" y="${y}" width="${size}" height="${size}" `);

/** The mascot on a rounded square, with `margin` percent clear around it. */
function tile(mascot: string, margin: number): string {
  const side = 100 - 2 * margin;
  const square = `<rect x="${margin}" y="${margin}" width="${side}" height="${side}" rx="${side * 0.22}" fill="${BACKDROP}"/>`;
  return svg(100, 100, square + placed(mascot, margin + side * 0.08, margin + side * 0.07, side * 0.84));
}

/** A tall bitmap is a dark side panel. The others sit at the right end of an installer's white header. */
function banner(mascot: string, width: number, height: number): string {
  const isPanel = height > width * 1.5;
  const size = Math.min(width, height) * (isPanel ? 0.7 : 0.86);
  const y = (height - size) * (isPanel ? 0.35 : 0.5);
  const x = width > height * 1.5 ? width - size - y : (width - size) / 2;
  const background = `<rect width="${width}" height="${height}" fill="${isPanel ? BACKDROP : '#fff'}"/>`;
  return svg(width, height, background + placed(mascot, x, y, size));
}

const render = (image: string, width: number): RenderedImage =>
  new Resvg(image, { fitTo: { mode: 'width', value: width }, font: { loadSystemFonts: false } }).render();

/** The encoder takes each pixel's bytes in the opposite order to the renderer's. */
const bitmap = ({ pixels, width, height }: RenderedImage): Buffer =>
  encodeBmp({ data: Buffer.from(pixels).swap32(), width, height, bitPP: 24 }).data;
