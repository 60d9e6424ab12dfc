import { DEMO_ROUTE } from '../../common/routes/routes.ts';
import type { Caller } from '../server/handlers.ts';
import { routeInfo } from './route-info.ts';

/** What the client that a run works for has brought and allowed. It holds keys, so it is never stored. */
export interface Mandate {
  env: Readonly<Record<string, string>>;
  /** Nobody can answer a question. */
  unattended?: boolean;
  trust?: boolean;
  acceptPlan?: boolean;
  allowHosts?: readonly string[];
}

export interface Mandates {
  grant(runId: string, mandate: Mandate): void;
  /** That of the client that started the run, for as long as this engine knows it, and otherwise the caller's. */
  of(runId: string, caller: Caller): Mandate;
  /** A retry often follows a corrected key or model, so it takes the caller's environment if that names a model. */
  renew(runId: string, caller: Caller): void;
}

export function openMandates(): Mandates {
  const granted = new Map<string, Mandate>();
  return {
    grant: (runId, mandate) => void granted.set(runId, mandate),
    of: (runId, { env, unattended }) => ({ env, ...granted.get(runId), unattended }),
    renew(runId, { env }) {
      if (routeInfo(env).defaultRoute.name !== DEMO_ROUTE) granted.set(runId, { ...granted.get(runId), env });
    },
  };
}
