// Apart from the types that they give, so that the office's bundle does not carry zod.
import { z } from 'zod';
import { MAX_TASKS } from './limits.ts';
import { ROLES, WORKER_ROLES } from './roles.ts';

export const routeSchema = z.object({
  /** A built-in route, or one from the user's settings. */
  name: z.string().min(1).max(64),
  /** The shell line of the route named `command`. */
  command: z.string().trim().min(1).max(10_000).optional(),
});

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

export const plannedTaskSchema = z.object({
  id: z
    .string()
    .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,63}$/u, 'an id is up to 64 letters, digits, spaces, dots and dashes'),
  role: z.enum(WORKER_ROLES),
  title: z.string().trim().min(1).max(500),
  prompt: z.string().max(100_000),
  dependsOn: z.array(z.string()),
});

export const planSchema = z.object({
  summary: z.string(),
  tasks: z.array(plannedTaskSchema).max(MAX_TASKS),
  /** What must be true of the merged work. QA reviews it against these. */
  criteria: z.array(z.string().trim().min(1).max(2000)).max(50).optional(),
});

export const settingsSchema = z.object({
  /** Agents may work here. */
  trusted: z.boolean(),
  /** The confirmed check command; null for none; missing until the user has been asked. */
  check: z.string().trim().min(1).max(10_000).nullable().optional(),
  /** Secret or ignored files that copies get all the same. They still never enter a proposal. */
  copyFiles: z.array(z.string().min(1)).max(1000),
  /** The answer for each `host:port` that a sandbox has asked to reach. */
  hosts: z.record(z.string(), z.boolean()),
  /** Where no sandbox works, programs other than the bundled OMP may run all the same. */
  allowUnconfined: z.boolean(),
  /** Tasks at once. */
  concurrency: z.number().int().min(1).max(64),
});
