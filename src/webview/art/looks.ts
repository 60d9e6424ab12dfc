import { type Role, ROLE_INFO, ROLES } from '../../common/run/roles.ts';
import type { Member } from '../../common/run/staff.ts';
import { cycle, lit, mix, shaded } from './palette.ts';

export type HairStyle = 'bob' | 'parted' | 'short' | 'ponytail' | 'long' | 'bun' | 'curls' | 'beanie';
type Extra = 'suit' | 'stripes' | 'glasses' | 'beard' | 'headphones' | 'beret';

export interface Look {
  top: string;
  skin: string;
  hair: string;
  style: HairStyle;
  extras: readonly Extra[];
}

const HEADS: Partial<Record<Role, Look>> = {
  ceo: { top: '#3C4678', skin: '#C68A62', hair: '#E4E0EA', style: 'bob', extras: ['suit'] },
  analyst: { top: '#2D9DB3', skin: '#F6CDAA', hair: '#7B4A2E', style: 'parted', extras: ['glasses'] },
  backend: { top: '#4C6FE0', skin: '#9A6443', hair: '#251E2C', style: 'short', extras: ['beard', 'headphones'] },
  frontend: { top: '#F26B45', skin: '#F8D5B5', hair: '#2A2338', style: 'ponytail', extras: [] },
  designer: { top: '#FFF3E4', skin: '#F9D3B8', hair: '#CF5A34', style: 'long', extras: ['beret', 'stripes'] },
  database: { top: '#7E5BD6', skin: '#DDA678', hair: '#3A2A2A', style: 'bun', extras: ['glasses'] },
  qa: { top: '#4E9E52', skin: '#8A573A', hair: '#2B1F28', style: 'curls', extras: [] },
  devops: { top: '#6A7FA6', skin: '#EDBE98', hair: '#B98344', style: 'beanie', extras: [] },
};

const STYLES = ['bob', 'parted', 'ponytail', 'curls', 'long', 'short', 'bun', 'beanie'] as const;
const SKINS = ['#F8D5B5', '#9A6443', '#EDBE98', '#C68A62', '#DDA678'] as const;
const HAIRS = ['#251E2C', '#E0B055', '#7B4A2E', '#B5472F', '#4B3F8F', '#3A2A2A', '#9C98AE'] as const;

/** A member always looks the same. Whoever has no look of their own wears the department's colour, under another haircut than its head. */
export function lookOf({ id, role }: Pick<Member, 'id' | 'role'>): Look {
  const head = HEADS[role];
  if (head && id === role) return head;
  const number = Number(/\d+$/.exec(id)?.[0] ?? 1);
  const turn = number + ROLES.indexOf(role) * 3;
  const colour = ROLE_INFO[role].colour;
  return {
    top: cycle([mix(colour, '#000000', 0.3), lit(colour, 0.8), shaded(colour, 0.6)], number),
    skin: cycle(SKINS, turn),
    hair: cycle(HAIRS, turn * 2),
    style: cycle(STYLES, (head ? STYLES.indexOf(head.style) : turn) + 1 + (number % (STYLES.length - 1))),
    extras: cycle<Extra[]>([[], ['glasses'], [], ['headphones']], turn),
  };
}
