import { isList, type Gradient, type Lettering, type Outline, type Shape } from './shapes.ts';

type Context = CanvasRenderingContext2D;

export function paint(context: Context, shape: Shape): void {
  if (!shape) return;
  if (isList(shape)) for (const part of shape) paint(context, part);
  else if ('path' in shape) paintOutline(context, shape);
  else if ('text' in shape) paintLettering(context, shape);
  else {
    context.save();
    context.transform(...shape.matrix);
    paint(context, shape.content);
    context.restore();
  }
}

function paintOutline(context: Context, { path, fill, stroke, width = 1, dash = [] }: Outline): void {
  const outline = new Path2D(path);
  if (fill) {
    context.fillStyle = typeof fill === 'string' ? fill : canvasGradient(context, fill);
    context.fill(outline);
  }
  if (stroke) {
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.lineCap = 'round';
    context.lineJoin = 'round';
    context.setLineDash([...dash]);
    context.stroke(outline);
  }
}

function canvasGradient(context: Context, { radial, from, to, colours }: Gradient): CanvasGradient {
  const gradient = radial
    ? context.createRadialGradient(...from, 0, ...from, to[0] - from[0])
    : context.createLinearGradient(...from, ...to);
  for (const [index, colour] of colours.entries()) gradient.addColorStop(index / (colours.length - 1), colour);
  return gradient;
}

function paintLettering(context: Context, { text, at, size, colour, align, maxWidth = Infinity }: Lettering): void {
  context.font = `650 ${size}px 'Inter Variable', system-ui, sans-serif`;
  context.textAlign = align;
  context.fillStyle = colour;
  const letters = Array.from(text);
  let shown = text;
  while (context.measureText(shown).width > maxWidth && letters.pop()) shown = `${letters.join('')}…`;
  context.fillText(shown, ...at);
}
