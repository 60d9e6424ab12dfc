import { useId, type ReactNode } from 'react';
import { isList, type Gradient, type Outline, type Shape } from './shapes.ts';

/** A drawing as SVG elements. Lettering is left to the scene: the panels use real text. */
export function SvgShape({ shape }: { shape: Shape }): ReactNode {
  if (!shape) return null;
  if (isList(shape)) return shape.map((part, index) => <SvgShape key={index} shape={part} />);
  if ('path' in shape) return <SvgOutline outline={shape} />;
  if ('text' in shape) return null;
  return (
    <g transform={`matrix(${shape.matrix.join(' ')})`}>
      <SvgShape shape={shape.content} />
    </g>
  );
}

function SvgOutline({ outline: { path, fill = 'none', stroke, width, dash } }: { outline: Outline }): ReactNode {
  const id = useId();
  return (
    <>
      {typeof fill === 'object' && <SvgGradient id={id} gradient={fill} />}
      <path
        d={path}
        fill={typeof fill === 'object' ? `url(#${id})` : fill}
        stroke={stroke}
        strokeWidth={width}
        strokeDasharray={dash?.join(' ')}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </>
  );
}

function SvgGradient({ id, gradient: { radial, from, to, colours } }: { id: string; gradient: Gradient }): ReactNode {
  const children = colours.map((colour, index) => (
    <stop key={index} offset={index / (colours.length - 1)} stopColor={colour} />
  ));
  const common = { id, gradientUnits: 'userSpaceOnUse', children };
  if (radial) return <radialGradient {...common} cx={from[0]} cy={from[1]} r={to[0] - from[0]} />;
  return <linearGradient {...common} x1={from[0]} y1={from[1]} x2={to[0]} y2={to[1]} />;
}
