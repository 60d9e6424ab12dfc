import type { ReactNode } from 'react';
import { Avatar } from '../art/avatar.tsx';
import type { SceneProps } from './scene-props.ts';

export default function OfficeScene({ staff, onSelect }: SceneProps): ReactNode {
  return staff.map((member) => (
    <button key={member.id} aria-label={member.name} onClick={() => onSelect({ kind: 'member', memberId: member.id })}>
      <Avatar member={member} size={32} />
    </button>
  ));
}
