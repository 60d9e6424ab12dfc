import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';

const rectangleSchema = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });
const stateSchema = z.object({ version: z.literal(1), bounds: rectangleSchema, maximized: z.boolean() });
type Rectangle = z.infer<typeof rectangleSchema>;

export interface WindowState {
  /** With no position, the window is centred. */
  bounds: Partial<Rectangle>;
  maximized: boolean;
}

export const SMALLEST = { width: 640, height: 480 };
const FIRST_SIZE = { width: 1440, height: 900 };

const overlap = (a: Rectangle, b: Rectangle): number =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y));

/** Where the last window was, moved wholly on to a screen that is still there. `screens` are their work areas. */
export function loadWindowState(file: string, screens: readonly Rectangle[]): WindowState {
  const saved = readSaved(file);
  const [screen] = saved ? screens.toSorted((a, b) => overlap(saved.bounds, b) - overlap(saved.bounds, a)) : screens;
  const wanted = saved?.bounds ?? FIRST_SIZE;
  const width = Math.min(Math.max(wanted.width, SMALLEST.width), screen?.width ?? Infinity);
  const height = Math.min(Math.max(wanted.height, SMALLEST.height), screen?.height ?? Infinity);
  if (!saved || !screen) return { bounds: { width, height }, maximized: false };
  const x = Math.min(Math.max(saved.bounds.x, screen.x), screen.x + screen.width - width);
  const y = Math.min(Math.max(saved.bounds.y, screen.y), screen.y + screen.height - height);
  return { bounds: { x, y, width, height }, maximized: saved.maximized };
}

/** A file that is missing, damaged or of a later format costs only a window's place. */
function readSaved(file: string): z.infer<typeof stateSchema> | undefined {
  try {
    return stateSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveWindowState(file: string, state: WindowState): void {
  writeFileSync(file, JSON.stringify({ version: 1, ...state }));
}
