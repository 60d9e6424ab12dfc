import { z } from 'zod';
import { requireAllowed } from '../../settings/machine-policy.ts';
import { serverOf } from '../../models/model-endpoint.ts';
import { accepted } from '../../models/model-failure.ts';
import { callServer } from '../../models/model-http.ts';
import type { ResolvedRoute } from '../../settings/resolve-route.ts';
import type { UserSettings } from '../../settings/user-settings.ts';
import { ompLogin } from '../agents/omp/omp-login.ts';
import type { AgentSetting } from '../desks/agent.ts';

type Client = Pick<AgentSetting, 'install' | 'env'>;

const ids = z.array(z.object({ id: z.string() }).transform(({ id }) => id));
const listSchema = z.union([
  z.object({ data: ids }).transform(({ data }) => data),
  ids,
  z
    .object({ models: z.array(z.object({ name: z.string() })) })
    .transform(({ models }) => models.map(({ name }) => name)),
]);

/** The models that a route offers and the machine's policy allows. An agent that picks its own lists none. */
export async function listModels(route: ResolvedRoute, settings: UserSettings, client: Client): Promise<string[]> {
  if (!route.api) return [];
  const models = route.api === 'omp' ? (await ompLogin(client)).models : await askServer(route, settings, client);
  return models.toSorted().filter((model) => {
    try {
      requireAllowed(settings.policies, { model });
      return true;
    } catch {
      return false;
    }
  });
}

async function askServer(route: ResolvedRoute, settings: UserSettings, { env }: Client): Promise<string[]> {
  const server = serverOf(route, settings, env);
  const response = await callServer(
    server,
    { path: server.api === 'ollama' ? '/api/tags' : '/models', quick: true },
    env,
  );
  await accepted(response, server);
  const models = listSchema.safeParse(await response.json().catch(() => undefined)).data;
  if (!models) throw new Error(`${server.baseUrl} did not answer with a list of models. Check the endpoint.`);
  return models;
}
