// Opens a session with another maker's ACP agent, as its route describes.
import * as acp from '@agentclientprotocol/sdk';
import type { RouteDefinition } from '../../../common/routes/routes.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';

const AUTH_REQUIRED = acp.RequestError.authRequired().code;

export const needsLogin = (error: unknown): boolean =>
  error instanceof acp.RequestError && (error.code === AUTH_REQUIRED || error.code === 401);

type Peer = ReturnType<ReturnType<typeof acp.client>['connect']>['agent'];

export async function openSession(
  agent: Peer,
  sandbox: Sandbox,
  mcpServers: acp.McpServer[],
  { route, env = {} }: { route?: RouteDefinition; env?: Record<string, string> },
): Promise<string> {
  const open = (): Promise<acp.NewSessionResponse> =>
    agent.request('session/new', { cwd: sandbox.cwd, mcpServers, _meta: route?.sessionMeta });
  const { sessionId, configOptions } = await open().catch(async (error: unknown) => {
    const methodId = Object.entries(route?.authMethods ?? {}).find(([variable]) => env[variable])?.[1];
    if (!methodId || !needsLogin(error)) throw error;
    await agent.request('authenticate', { methodId });
    return open();
  });
  const choose = (configId: string, value: string): Promise<unknown> =>
    agent.request('session/set_config_option', { sessionId, configId, value });

  for (const [configId, value] of Object.entries((sandbox.confinement !== 'none' && route?.whenConfined) || {})) {
    // Another version may name its modes otherwise. It then asks before each step, and is allowed.
    await choose(configId, value).catch(() => {});
  }
  if (route?.model && !route.modelArgs) {
    const option = configOptions?.find(({ category }) => category === 'model');
    if (!option) throw new Error(`it offers no choice of model. Remove "${route.model}", or give the route modelArgs.`);
    await choose(option.id, route.model);
  }
  return sessionId;
}
