import type { z } from 'zod';
import type { routeSchema } from './schemas.ts';

/** How a member executes. */
export type Route = z.infer<typeof routeSchema>;
export type RouteName = Route['name'];

export const ROUTE_TITLES: Record<RouteName, string> = {
  'demo-runtime': 'Demo (scripted, no model)',
  'openai-compatible-api': 'OMP on an OpenAI-compatible API',
  command: 'A shell command',
};

type Environment = Readonly<Record<string, string | undefined>>;

/** The route of a member who has none of their own: the model that the environment names, or else the demo. */
export function defaultRoute(env: Environment): Route {
  return { name: env.GOMI_CLOUD_LLM_ENDPOINT ? 'openai-compatible-api' : 'demo-runtime' };
}

export const CONNECT_A_MODEL =
  'To connect a model, set GOMI_CLOUD_LLM_ENDPOINT, GOMI_CLOUD_LLM_MODEL and, if the server needs one, GOMI_CLOUD_LLM_API_KEY, then start Gomi again.';
