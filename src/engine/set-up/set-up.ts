// Connecting a route, for the set-up page and for `gomi config`.
import { addAbortListener } from 'node:events';
import { DEMO_ROUTE, transportOf } from '../../common/routes/routes.ts';
import type { Draft, SET_UP_METHODS } from '../../common/protocol/set-up-api.ts';
import type { Trial } from '../../common/protocol/set-up.ts';
import { head } from '../../common/text/text.ts';
import { changeUserSettings, type SettingChange } from '../../settings/change-settings.ts';
import { removeKey, storeKey } from '../../settings/key-store.ts';
import { resolveRoute, routeNames } from '../../settings/resolve-route.ts';
import { readUserSettings, type UserSettings } from '../../settings/user-settings.ts';
import type { AgentContext, Reporter } from '../desks/agent.ts';
import { officeTools } from '../agents/office-tools.ts';
import { runnerFor } from '../agents/runners.ts';
import { EMPTY_TREE } from '../changes/store/trees.ts';
import { settingOf } from '../tasks/attend.ts';
import type { Office } from '../tasks/office.ts';
import { requirePermitted } from '../policy/admission.ts';
import { secrets } from '../secrets/secrets.ts';
import type { Caller, Handlers } from '../server/handlers.ts';
import { findSetUp, listRoutes, placeName } from './find-routes.ts';
import { listModels } from './list-models.ts';

/** Long enough for Ollama to load a large model. */
const TRIAL_MINUTES = 3;

/** The settings as they would be with the draft saved. */
function withDraft({ route: name, endpoint, model }: Draft, env: Caller['env']): UserSettings {
  const saved = readUserSettings(env);
  const own = { ...saved.routes[name] };
  const moves = endpoint !== undefined && URL.parse(own.endpoint ?? '')?.origin !== new URL(endpoint).origin;
  // That variable holds the old endpoint's key.
  if (moves) delete own.keyVariable;
  if (endpoint !== undefined) own.endpoint = endpoint;
  if (model) own.model = model;
  else if (model === '') delete own.model;
  const isNew = !routeNames(saved).includes(name);
  const settings = isNew && !endpoint ? saved : { ...saved, routes: { ...saved.routes, [name]: own } };

  const route = resolveRoute(name, settings, env);
  requirePermitted(route, settings);
  if (endpoint !== undefined && (route.api === 'omp' || route.runner === 'acp' || route.runner === 'command'))
    throw new Error(`${route.title} takes no endpoint: it uses its own settings.`);
  const overruled = (endpoint && route.endpoint !== endpoint) || (model && route.model !== model);
  if (overruled && route.fixedBy.length > 0)
    throw new Error(
      `${route.fixedBy.join(' and ')} would overrule that. Unset it, or connect under a name of your own.`,
    );
  return settings;
}

/** The route's own agent does the asking, in an empty copy, so that what passes here also works in a task. */
async function tryRoute(office: Office, name: string, settings: UserSettings, caller: Caller): Promise<Trial> {
  if (name === DEMO_ROUTE) return { reply: 'The demo has no model to ask.', milliseconds: 0 };
  const { env } = caller;
  const setting = settingOf(office, caller, 'ceo');
  const runner = runnerFor({ name }, setting, { ...settings, mcpServers: {} });
  const started = Date.now();
  const stopper = new AbortController();
  const stopped = Promise.withResolvers<never>();
  stopped.promise.catch(() => {});
  let lastWait = '';
  using cleanup = new DisposableStack();
  cleanup.use(addAbortListener(caller.signal, () => stopped.reject(caller.signal.reason)));
  const late = (): void => stopped.reject(new Error(`No answer came in ${TRIAL_MINUTES} minutes. ${lastWait}`));
  cleanup.adopt(setTimeout(late, TRIAL_MINUTES * 60_000), clearTimeout);
  cleanup.defer(() => stopper.abort());

  const reporter: Reporter = {
    said() {},
    used() {},
    alive() {},
    tool: ({ activity, title }) => void (lastWait = activity === 'waiting' ? title : lastWait),
    ask: async () => 'Deny',
    fail: stopped.reject,
  };
  const context: AgentContext = {
    ...setting,
    reporter,
    taskId: 'test',
    instructions: 'This is a test of the connection. Use no tools.',
    workspace: office.workspace,
    listFiles: async () => [],
    signal: stopper.signal,
  };
  // Unattended, so that no question is asked of a run that does not exist.
  await using desk = await office.desks.take(
    { env, unattended: true },
    { ...runner, runId: '', tree: EMPTY_TREE, readOnly: true },
  );
  desk.serve(
    '/mcp',
    await officeTools({
      askUser: async () => 'Nobody is here.',
      addNote: () => 'Not kept.',
      searchMemory: async () => 'Nothing.',
    }),
  );
  const talk = async (): Promise<string> =>
    (await runner.start(desk, context)).prompt('Reply with the one word: ready');
  const reply = await Promise.race([talk(), stopped.promise]).catch((error: unknown) => {
    throw error instanceof Error
      ? new Error(secrets.redact(error.message).replace(/(, then)? retry the task/i, '$1 try again'))
      : error;
  });
  if (!reply.trim()) throw new Error('The route gave an empty reply. Check its model.');
  return { reply: head(secrets.redact(reply.trim()), 200), milliseconds: Date.now() - started };
}

export function setUpHandlers(office: Office): Handlers<keyof typeof SET_UP_METHODS> {
  const { install } = office;
  return {
    'setUp.status': (_, { env }) => findSetUp({ install, env }),
    'setUp.routes': (_, { env }) => listRoutes(env),
    'setUp.models'(draft, { env }) {
      const settings = withDraft(draft, env);
      return listModels(resolveRoute(draft.route, settings, env), settings, { install, env });
    },
    'setUp.test': (draft, caller) => tryRoute(office, draft.route, withDraft(draft, caller.env), caller),
    async 'setUp.connect'(draft, caller) {
      const { route: name, asDefault } = draft;
      const settings = withDraft(draft, caller.env);
      const trial = await tryRoute(office, name, settings, caller);
      const transport = transportOf(resolveRoute(name, settings, caller.env));
      const changes: SettingChange[] = asDefault ? [[['defaultRoute'], name]] : [];
      if (transport) {
        changes.push([['transports', transport], true]);
        if (!(name in readUserSettings(caller.env).routes)) changes.push([['routes', name], {}]);
        for (const field of ['endpoint', 'model', 'keyVariable'] as const)
          changes.push([['routes', name, field], settings.routes[name]?.[field]]);
      }
      changeUserSettings(changes, caller.env);
      return trial;
    },
    'setUp.key'({ endpoint, key }, { env }) {
      const { origin } = new URL(endpoint);
      if (key !== null) return `The key for ${origin} is kept in ${placeName(storeKey(origin, key, env), env)}.`;
      removeKey(origin, env);
      return `The key for ${origin} is removed.`;
    },
  };
}
