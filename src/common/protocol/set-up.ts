// What set-up shows, in the IDE and in a terminal. Nothing that the engine returns here holds a key.
import type { RouteDefinition, Transport } from '../routes/routes.ts';

export interface RouteChoice extends Pick<RouteDefinition, 'title' | 'runner' | 'api' | 'endpoint' | 'model'> {
  name: string;
}

export interface ListedRoute extends RouteChoice {
  /** Why it cannot run yet, as far as that shows without asking a server. */
  lacks?: string;
}

export interface RouteStatus extends RouteChoice {
  /** `connected`: a run may use it. `found`: it is installed or running. `blocked`: a policy forbids it. */
  state: 'connected' | 'found' | 'missing' | 'blocked';
  /** What was found, or what to do. */
  detail: string;
  /** The variables that give its endpoint or its model, which settings then cannot change. */
  fixedBy: string[];
}

export interface KeyStatus {
  /** The origin that the key is sent to, and no other. */
  origin: string;
  /** Where it is, in words. */
  place: string;
  /** Gomi keeps it, and so can remove it. */
  stored: boolean;
}

export interface SetUp {
  routes: RouteStatus[];
  defaultRoute: string;
  keys: KeyStatus[];
  policy: string;
  planApproval: string;
  transports: Partial<Record<Transport, boolean>>;
  settingsFile: string;
  policyFiles: string[];
}

/** What a real request through a route brought back. */
export interface Trial {
  reply: string;
  milliseconds: number;
}
