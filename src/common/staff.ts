import { z } from 'zod';
import { ROLE_INFO, ROLES } from './roles.ts';
import { routeSchema } from './routes.ts';

export const MAX_MEMBERS_PER_ROLE = 5;

export const memberSchema = z.object({
  /** A department's head has the role as their id, and cannot be offboarded. Hires are `backend-2` and so on. */
  id: z.string(),
  role: z.enum(ROLES),
  name: z.string().trim().min(1).max(40),
  /** Missing means the default route. */
  route: routeSchema.optional(),
  instructions: z.string().max(20_000),
  /** Only heads sleep, and their whole department then gets no task. */
  asleep: z.boolean(),
});
export type Member = z.infer<typeof memberSchema>;

export const FOUNDING_STAFF: readonly Member[] = ROLES.map((role) => ({
  id: role,
  role,
  name: ROLE_INFO[role].title,
  instructions: '',
  asleep: false,
}));

export const isHead = (member: Member): boolean => member.id === member.role;

export function isAsleep(staff: readonly Member[], role: Member['role']): boolean {
  return staff.some((member) => member.id === role && member.asleep);
}
