import type { z } from 'zod';
import { ROLE_INFO, ROLES } from './roles.ts';
import type { memberSchema } from './schemas.ts';

export const MAX_MEMBERS_PER_ROLE = 5;

export type Member = z.infer<typeof memberSchema>;

export const FOUNDING_STAFF: readonly Member[] = ROLES.map((role) => ({
  id: role,
  role,
  name: ROLE_INFO[role].title,
  instructions: '',
  asleep: false,
}));

/** A staff that was stored before a role was added lacks that role's head. */
export const withEveryHead = (staff: readonly Member[]): Member[] => [
  ...staff,
  ...FOUNDING_STAFF.filter((head) => !staff.some(({ id }) => id === head.id)),
];

export const isHead = (member: Member): boolean => member.id === member.role;

export function isAsleep(staff: readonly Member[], role: Member['role']): boolean {
  return staff.some((member) => member.id === role && member.asleep);
}
