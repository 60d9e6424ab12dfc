// Hands out desks. An agent's start is the dearest step of a task, so those with a resident start early and are reused.
import { hash } from 'node:crypto';
import type { Mandate } from '../policy/mandates.ts';
import type { Desk, DeskPlan, DeskRequest } from './desk.ts';
import { occupy } from './occupy.ts';
import type { Premises } from './premises.ts';
import { openStation, type Station } from './station.ts';

/** An idle agent holds some 250 MB. */
const IDLE_MS = 3 * 60_000;
const MAX_IDLE = 9;

/** A shell changes these from one command to the next, and no sandbox passes them on. */
const PASSING_VARIABLES = new Set(['_', 'PWD', 'OLDPWD', 'SHLVL']);

export interface Desks {
  take(mandate: Mandate, request: DeskRequest): Promise<Desk>;
  /** Starts agents ahead of their tasks, until `count` such desks exist. Resolves when they are up; never rejects. */
  prepare(mandate: Mandate, plan: DeskPlan, count: number): Promise<void>;
}

interface Idle {
  key: string;
  station: Promise<Station | undefined>;
  timer: NodeJS.Timeout;
}

interface Use {
  key: string;
  station?: Station;
}

export function openDesks(office: Premises): Desks {
  const idle: Idle[] = [];
  const taken = new Set<Use>();

  /** Equal for two desks only if all that their sandboxes and agents were started with is equal. */
  function keyOf({ env, allowHosts }: Mandate, plan: DeskPlan, ignoredFolders: readonly string[]): string {
    const variables = Object.entries(env).filter(([name]) => !PASSING_VARIABLES.has(name));
    const { copyFiles, hosts } = office.log.state().settings;
    const { resident, readOnly = false, login, providerHosts } = plan;
    const given = [resident?.key, readOnly, login, providerHosts, ignoredFolders, copyFiles, hosts, allowHosts ?? []];
    return hash('sha256', JSON.stringify([given, variables.map((pair) => pair.join('=')).sort()]));
  }

  function remove(entry: Idle): Idle['station'] {
    idle.splice(idle.indexOf(entry), 1);
    clearTimeout(entry.timer);
    return entry.station;
  }
  const close = (station: Station | undefined): Promise<void> =>
    Promise.resolve(station?.[Symbol.asyncDispose]()).catch(console.error);
  function park(key: string, station: Idle['station']): void {
    const entry: Idle = { key, station, timer: setTimeout(() => void remove(entry).then(close), IDLE_MS) };
    idle.push(entry);
    if (idle.length > MAX_IDLE && idle[0]) void remove(idle[0]).then(close);
  }

  async function reuse(key: string, tree: string): Promise<Station | undefined> {
    for (let entry; (entry = idle.find((other) => other.key === key));) {
      const station = await remove(entry);
      if (await station?.refit(tree)) return station;
      await close(station);
    }
    return undefined;
  }

  return {
    async take(mandate, request) {
      const ignoredFolders = await office.changes.ignoredFolders();
      const use: Use = { key: keyOf(mandate, request, ignoredFolders) };
      taken.add(use);
      try {
        const station =
          (await reuse(use.key, request.tree)) ?? (await openStation(office, mandate, { ...request, ignoredFolders }));
        use.station = station;
        const desk = occupy(office, station, {
          mandate,
          request,
          keep: (kept) => park(use.key, Promise.resolve(kept)),
        });
        return {
          ...desk,
          async [Symbol.asyncDispose]() {
            taken.delete(use);
            await desk[Symbol.asyncDispose]();
          },
        };
      } catch (error) {
        taken.delete(use);
        throw error;
      }
    },

    async prepare(mandate, plan, count) {
      const ignoredFolders = plan.resident && (await office.changes.ignoredFolders().catch(() => undefined));
      if (!ignoredFolders) return;
      const key = keyOf(mandate, plan, ignoredFolders);
      const alike = <T extends { key: string }>(desks: Iterable<T>): T[] => [...desks].filter((one) => one.key === key);
      const spent = new Set<Use>();
      for (const use of alike(taken)) if (await use.station?.isSpent()) spent.add(use);
      for (const entry of alike(idle)) {
        entry.timer.refresh();
        entry.station = entry.station.then(async (station) =>
          (await station?.hold(plan.tree)) ? station : close(station).then(() => undefined),
        );
      }
      const returning = alike(taken).filter((use) => !spent.has(use));
      const missing = Math.min(count, MAX_IDLE - 1) - alike(idle).length - returning.length;
      for (let made = 0; made < missing; made++) {
        // The task that comes next opens its own, and reports the cause.
        park(
          key,
          openStation(office, mandate, { ...plan, ignoredFolders }).catch(() => undefined),
        );
      }
      await Promise.allSettled(alike(idle).map(async ({ station }) => (await station)?.resident));
    },
  };
}
