// The engine's methods for setting up models. They change the user's settings, which hold for every workspace.
import { z } from 'zod';
import type { ListedRoute, SetUp, Trial } from './set-up.ts';
import { httpUrlSchema, nameSchema } from '../routes/user-settings-schema.ts';

/** A route, with an endpoint or a model in the place of the saved ones. An empty model is the agent's own choice. */
const draft = z.object({
  route: nameSchema,
  endpoint: httpUrlSchema.optional(),
  model: z.string().trim().max(500).optional(),
});
export type Draft = z.infer<typeof draft>;

export const SET_UP_METHODS = {
  /** Looks for installed agents, a running Ollama and keys. It sends no model a request. */
  'setUp.status': z.object({}),
  /** The routes, without looking for any. */
  'setUp.routes': z.object({}),
  'setUp.models': draft,
  /** Starts the route's agent in an empty sandbox, and has its model answer once. */
  'setUp.test': draft,
  /** Tests the draft, and only then saves it and switches its transport on. */
  'setUp.connect': draft.extend({ asDefault: z.boolean().default(true) }),
  /** Stores the key for the endpoint's origin, or with null removes it. */
  'setUp.key': z.object({
    endpoint: httpUrlSchema,
    key: z
      .string()
      .trim()
      .regex(/^[!-~]{1,8000}$/, 'a key is one word of plain characters')
      .nullable(),
  }),
};

export interface SetUpResults {
  'setUp.status': SetUp;
  'setUp.routes': ListedRoute[];
  'setUp.models': string[];
  'setUp.test': Trial;
  'setUp.connect': Trial;
  /** What was done, in a sentence. */
  'setUp.key': string;
}
