// The user's own OMP login, as an endpoint on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { gomiHome } from '../../../platform/home.ts';
import { requireAllowed } from '../../../settings/machine-policy.ts';
import { contextProxy, type ModelEndpoint } from '../../../models/model-endpoint.ts';
import type { ResolvedRoute } from '../../../settings/resolve-route.ts';
import { readUserSettings } from '../../../settings/user-settings.ts';
import type { AgentSetting } from '../../desks/agent.ts';
import { exitError, keepTail } from '../../sandbox/process-output.ts';

const loginSchema = z.object({
  url: z.string(),
  token: z.string(),
  pattern: z.string().optional(),
  chosen: z.object({ name: z.string(), baseUrl: z.string(), contextTokens: z.number().nullish() }).optional(),
  models: z.array(z.string()),
});
type Login = z.infer<typeof loginSchema>;
type Gateway = (model: string) => Promise<Login>;
type Client = Pick<AgentSetting, 'install' | 'env'>;

/** The variables that can change what OMP finds. Clients that agree on them share a gateway. */
const RELEVANT = /KEY|TOKEN|PROXY|URL|^(PI_|OMP_|AWS_|GOOGLE_|AZURE_|XDG_|HOME$)/i;
const gateways = new Map<string, Gateway>();

export function ompLogin(client: Client, model = ''): Promise<Login> {
  const proxy = contextProxy(client.env) ?? '';
  const variables = Object.entries(client.env).flatMap((pair) => (RELEVANT.test(pair[0]) ? pair.join('=') : []));
  const key = JSON.stringify([proxy, variables.sort()]);
  const gateway = gateways.get(key) ?? startGateway(client, proxy, () => gateways.delete(key));
  gateways.set(key, gateway);
  return gateway(model);
}

function startGateway({ install, env }: Client, proxy: string, onExit: () => void): Gateway {
  const flags = ['--no-install', '--no-env-file', `--config=${path.join(install.ompPlugin, 'bunfig.toml')}`];
  const child = spawn(install.bun, [...flags, install.program('omp-gateway'), path.dirname(install.omp), proxy], {
    // In a project, OMP would take settings and keys from its files.
    cwd: gomiHome(env),
    env: { ...env, AWS_EC2_METADATA_DISABLED: 'true' },
    windowsHide: true,
  });
  const stderr = keepTail(child.stderr, 2000);
  const closed = once(child, 'close')
    .catch(() => {})
    .then(onExit);
  child.stdin.on('error', () => {});
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return async (model) => {
    child.stdin.write(`${JSON.stringify(model)}\n`);
    const line = await lines.next();
    if (line.done) throw await closed.then(() => exitError("OMP's gateway", child, stderr()));
    const answer = z.union([loginSchema, z.object({ error: z.string() })]).parse(JSON.parse(line.value));
    if ('error' in answer) throw new Error(`OMP cannot read its own settings: ${answer.error}`);
    return answer;
  };
}

export async function ompLoginEndpoint(route: ResolvedRoute, client: Client): Promise<ModelEndpoint> {
  const { url, token, pattern, chosen, models } = await ompLogin(client, route.model);
  const keyAdvice = route.signIn ?? '';
  if (models.length === 0) throw new Error(`OMP is not signed in to any provider. ${keyAdvice}`);
  if (!chosen)
    throw new Error(`OMP has no model "${pattern}". \`gomi config models ${route.name}\` lists those that it has.`);
  requireAllowed(readUserSettings(client.env).policies, { endpoint: chosen.baseUrl, model: chosen.name });
  const contextTokens = route.contextTokens ?? chosen.contextTokens ?? undefined;
  return {
    api: 'openai',
    baseUrl: `${url}/v1`,
    query: '',
    apiKey: token,
    keyAdvice,
    model: chosen.name,
    contextTokens,
    own: true,
  };
}
