import { memo, type ReactNode } from 'react';
import { ROLE_INFO } from '../../common/run/roles.ts';
import type { Member } from '../../common/run/staff.ts';
import { head, torso } from './character.ts';
import { lookOf } from './looks.ts';
import { lit } from './palette.ts';
import { circle, moved } from './shapes.ts';
import { SvgShape } from './svg-shape.tsx';

interface AvatarProps {
  /** For a department, pass its role as the id too: that is its head. */
  member: Pick<Member, 'id' | 'role'> & { asleep?: boolean };
  size: number;
}

function Portrait({ member, size }: AvatarProps): ReactNode {
  const look = lookOf(member);
  const figure = [moved(0, 28, torso(look)), head(look, member.asleep ? 'asleep' : 'calm')];
  const style = { flex: 'none', borderRadius: '50%', opacity: member.asleep ? 0.65 : 1 };
  return (
    <svg width={size} height={size} viewBox="-18 -18 36 36" style={style} aria-hidden>
      <SvgShape shape={[circle(0, 0, 26, lit(ROLE_INFO[member.role].colour, 0.3)), moved(0.7, 1.1, figure)]} />
    </svg>
  );
}

/** A member's face, as in the scene. It is decoration: put their name beside it. */
export const Avatar = memo(
  Portrait,
  (a, b) => a.size === b.size && a.member.id === b.member.id && a.member.asleep === b.member.asleep,
);
