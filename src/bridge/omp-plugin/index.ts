// Gomi's plugin for OMP. OMP calls this once for the user's session, and once for each subagent.
import { addApprovals } from './approvals.ts';
import { addCommands } from './commands.ts';
import { keepToContextProxy } from './context-proxy.ts';
import { addGomiModel, keepToGomiModel } from './gomi-model.ts';
import type { Omp, On } from './omp-api.ts';
import { theTerminal, type Terminal } from './terminal.ts';
import { addTools } from './tools.ts';
import { addTurnContext } from './turn-context.ts';
import { explainUntrustedFolder } from './untrusted-folder.ts';

export default function gomiPlugin(api: Omp): void {
  const terminal = theTerminal();
  const omp = oncePerSession(api, terminal);
  const { host, model, onlyGomiModel, contextProxy, untrustedFolder, acceptEdits = false } = terminal.launch;

  omp.on('session_start', async (_, context) => {
    if (terminal.main) return;
    terminal.main = context;
    await terminal.link.refresh();
  });
  omp.on('session_switch', () => void (terminal.acceptsEdits = acceptEdits));
  omp.on('session_shutdown', (_, { sessionManager }) => {
    if (sessionManager === terminal.main?.sessionManager) terminal.link.disconnect();
  });

  if (host && model) addGomiModel(omp, host, model);
  if (onlyGomiModel) keepToGomiModel(omp, onlyGomiModel, host);
  else if (contextProxy) keepToContextProxy(omp, contextProxy, host);
  if (untrustedFolder) explainUntrustedFolder(omp, untrustedFolder);
  addTurnContext(omp, terminal);
  addApprovals(omp, terminal, addTools(omp, terminal));
  addCommands(omp, terminal);
}

/** Of two copies of the plugin in one session, only the first hears its events. */
function oncePerSession(api: Omp, { owners }: Terminal): Omp {
  const on: On = (name, handler) =>
    api.on(name, (event, context) => {
      if (!owners.has(context.sessionManager)) owners.set(context.sessionManager, api);
      return owners.get(context.sessionManager) === api ? handler(event, context) : undefined;
    });
  return Object.create(api, { on: { value: on } }) as Omp;
}
