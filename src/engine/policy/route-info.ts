import type { EngineInfo } from '../../common/protocol/engine-api.ts';
import { DEMO_ROUTE } from '../../common/routes/routes.ts';
import { defaultRouteName, resolveRoute } from '../../settings/resolve-route.ts';
import { readUserSettings } from '../../settings/user-settings.ts';

/** A client must be able to connect with broken settings, to mend them. A run is refused with the reason. */
export function routeInfo(env: NodeJS.ProcessEnv): Pick<EngineInfo, 'defaultRoute' | 'routeLabel' | 'demoOnly'> {
  try {
    const settings = readUserSettings(env);
    const { name, title, model } = resolveRoute(defaultRouteName(settings, env), settings, env);
    const demoOnly = settings.policy === 'demo-only';
    return { defaultRoute: { name }, routeLabel: demoOnly ? 'Demo only, by policy' : (model ?? title), demoOnly };
  } catch {
    return { defaultRoute: { name: DEMO_ROUTE }, routeLabel: 'The settings have an error', demoOnly: false };
  }
}
