import { CONNECT_A_MODEL, type Route } from '../../common/routes.ts';
import { modelEndpoint } from '../../platform/model-endpoint.ts';
import { startAcpAgent } from './acp-runner.ts';
import type { AgentSetting, Runner } from './agent.ts';
import { commandAgent } from './command-runner.ts';
import { ompRunner } from './omp-runner.ts';

/** How to run a route. Throws, with what to do about it, if it cannot run for this client. */
export function runnerFor(route: Route, setting: AgentSetting): Runner {
  const { install, env, guarded } = setting;
  switch (route.name) {
    case 'demo-runtime': {
      const program = { name: 'The demo', argv: [install.node, install.program('demo-agent')] };
      return { start: ({ sandbox }, context) => startAcpAgent(program, sandbox, context) };
    }
    case 'openai-compatible-api': {
      const endpoint = modelEndpoint(env);
      if (!endpoint) throw new Error(`No model is set up. ${CONNECT_A_MODEL}`);
      return ompRunner(endpoint, setting);
    }
    case 'command':
      if (guarded) throw new Error(NEEDS_A_SANDBOX);
      return { start: async ({ sandbox }, context) => commandAgent(route.command, sandbox, context) };
  }
}

const NEEDS_A_SANDBOX =
  'No sandbox works here, so this agent could change anything that you can. `gomi doctor` says how to get one. ' +
  'To accept the risk for this workspace, run `gomi config allowUnconfined true`.';
