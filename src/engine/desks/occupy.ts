import type { RequestListener } from 'node:http';
import type { Mandate } from '../policy/mandates.ts';
import type { Desk, DeskRequest } from './desk.ts';
import { allowHost } from './host-permission.ts';
import type { Premises } from './premises.ts';
import type { Station } from './station.ts';

const MAX_HOST_WARNINGS = 20;

interface Tenancy {
  mandate: Mandate;
  request: DeskRequest;
  /** Takes the station back, if it is fit for another task. */
  keep(station: Station): void;
}

/** A station as one piece of work sees it. What the work was allowed, and was served, ends with it. */
export function occupy(office: Pick<Premises, 'log' | 'questions'>, station: Station, tenancy: Tenancy): Desk {
  const { mandate, request } = tenancy;
  const left = new AbortController();
  const services = new Map<string, RequestListener>();
  const refused = new Set<string>();
  station.occupant = {
    service(incoming, response) {
      const listener = [...services].find(([prefix]) => incoming.url?.startsWith(prefix))?.[1];
      return listener ? listener(incoming, response) : response.writeHead(404).end();
    },
    async allowHost(host) {
      const needless = request.needlessHosts?.includes(host);
      const allowed = await allowHost(office, needless ? { ...mandate, unattended: true } : mandate, {
        ...request,
        host,
        signal: left.signal,
      });
      if (!allowed && !needless && refused.size < MAX_HOST_WARNINGS) refused.add(host);
      return allowed;
    },
  };

  let cleared = false;
  return {
    tree: request.tree,
    dir: station.copy.dir,
    sandbox: station.sandbox,
    serve: (prefix, listener) => void services.set(prefix, listener),
    async converse(context) {
      if (!station.resident) throw new Error('This route has no resident agent.');
      return (await station.resident).converse(context);
    },
    async vacate() {
      cleared = await station.clear();
      if (!cleared) await station.sandbox.close();
    },
    async collect() {
      const collected = await station.copy.collect({ last: cleared });
      const remedy = (host: string): string =>
        mandate.unattended ? `Pass --allow-host ${host} to allow it.` : 'The workspace settings can allow it.';
      const warnings = [...refused].map((host) => ({ message: `An agent was refused ${host}. ${remedy(host)}` }));
      return { ...collected, warnings: [...collected.warnings, ...warnings] };
    },
    async [Symbol.asyncDispose]() {
      if (left.signal.aborted) return;
      left.abort();
      station.occupant = undefined;
      if (cleared) tenancy.keep(station);
      else await station[Symbol.asyncDispose]();
    },
  };
}
