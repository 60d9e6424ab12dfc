import { MANAGING_TURNS } from '../../common/run/plan.ts';
import { COMMAND_ROUTE, transportOf, type Route } from '../../common/routes/routes.ts';
import { paragraphs } from '../../common/text/text.ts';
import { endpointOf } from '../../models/model-endpoint.ts';
import { resolveRoute } from '../../settings/resolve-route.ts';
import { readUserSettings, type UserSettings } from '../../settings/user-settings.ts';
import { requirePermitted } from '../policy/admission.ts';
import { offerMcpServers } from './mcp-servers.ts';
import { askOverHttp, modelAgent, type Ask } from './model/model-runner.ts';
import { ollamaDoor } from '../relay/ollama-door.ts';
import { ompLoginEndpoint } from './omp/omp-login.ts';
import { furnishingOf, launchOf, notInstalled } from './launch.ts';
import type { AcpProgram } from './acp/acp-runner.ts';
import type { AgentSetting, Runner } from '../desks/agent.ts';
import { commandAgent, runCommand, type Command } from './command/command-runner.ts';
import { ompRunner } from './omp/omp-runner.ts';

type MakeRunner = (route: Command, setting: AgentSetting, settings: UserSettings) => Runner;

/** A route's endpoint, and a key that changes with its model. What can be known to be wrong is thrown at once. */
function modelOf(...[route, setting, settings]: Parameters<MakeRunner>): Parameters<typeof ompRunner>[0] {
  if (route.api === 'omp') return { key: [route.name, route.model], endpoint: () => ompLoginEndpoint(route, setting) };
  const endpoint = endpointOf(route, settings, setting.env);
  return { key: [endpoint.model, endpoint.contextTokens, endpoint.providerHost], endpoint: async () => endpoint };
}

const withMcpServers = (runner: Runner, { mcpServers }: UserSettings): Runner => ({
  ...runner,
  async start(desk, context) {
    const offered = MANAGING_TURNS.has(context.taskId) ? [] : offerMcpServers(mcpServers, desk, context);
    return runner.start(desk, { ...context, mcpServers: offered });
  },
});

/** ACP's library is loaded on first use, so that an engine with no run starts sooner and stays smaller. */
const startAcp =
  (program: AcpProgram): Runner['start'] =>
  async ({ sandbox }, context) =>
    (await import('./acp/acp-runner.ts')).startAcpAgent(program, sandbox, context);

const RUNNERS: Record<Command['runner'], MakeRunner> = {
  demo(_, { install }) {
    const program = { name: 'The demo', argv: [install.node, ...install.nodeArguments('demo-agent')] };
    return { start: startAcp(program) };
  },
  omp: (route, setting, settings) => withMcpServers(ompRunner(modelOf(route, setting, settings), setting), settings),
  acp(route, setting, settings) {
    const program = { name: route.title, ...launchOf(route, setting), route };
    return withMcpServers({ ...furnishingOf(route, setting, settings), start: startAcp(program) }, settings);
  },
  command: (route, setting, settings) => ({
    ...furnishingOf(route, setting, settings),
    start: async (desk, context) => commandAgent(route, desk, context),
  }),
  model(route, setting, settings) {
    const source = route.command && !route.api ? undefined : modelOf(route, setting, settings);
    return {
      ...(route.command && furnishingOf(route, setting, settings)),
      async start(desk, context) {
        const endpoint = await source?.endpoint();
        if (route.command && endpoint?.api === 'ollama') desk.serve('/model', ollamaDoor(endpoint, context));
        const askCommand: Ask = async (messages) => {
          const prompt = paragraphs(
            ...messages.map(({ role, content }) => (role === 'assistant' ? `You replied:\n${content}` : content)),
          );
          return { text: await runCommand(route, prompt, desk, { ...context, quiet: true }), cutOff: false };
        };
        const ask = endpoint && !route.command ? askOverHttp(endpoint, context) : askCommand;
        return modelAgent({ ask, endpoint, contextTokens: route.contextTokens }, desk, context);
      },
    };
  },
};

/** How to run a route. Throws, with what to do about it, if it cannot run for this client. */
export function runnerFor(
  { name, command: line }: Route,
  setting: AgentSetting,
  settings = readUserSettings(setting.env),
): Runner {
  const route = resolveRoute(name, settings, setting.env);
  requirePermitted(route, settings);
  const hasLine = name === COMMAND_ROUTE && line !== undefined;
  if (transportOf(route) === 'cli') {
    const missing = !hasLine && notInstalled(route, setting.env);
    if (missing) throw new Error(missing);
    if (setting.guarded) throw new Error(NEEDS_A_SANDBOX);
  }
  return RUNNERS[route.runner](hasLine ? { ...route, line } : route, setting, settings);
}

const NEEDS_A_SANDBOX =
  'No sandbox works here, so this agent could change anything that you can. `gomi doctor` says how to get one. ' +
  'To accept the risk for this workspace, run `gomi config allowUnconfined true`.';
