import type { ReactNode } from 'react';
import { GOMI } from './gomi.ts';
import { SvgShape } from './svg-shape.tsx';

export function Mascot({ size }: { size: number }): ReactNode {
  return (
    <svg width={size} height={size} viewBox="-30 -51 53 53" style={{ flex: 'none' }} aria-hidden>
      <SvgShape shape={GOMI} />
    </svg>
  );
}
