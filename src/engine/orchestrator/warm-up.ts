import type { Role } from '../../common/run/roles.ts';
import { workTasks } from '../../common/run/state.ts';
import { runnerFor } from '../agents/runners.ts';
import { admit, concurrencyOf, type Routing } from '../policy/admission.ts';
import type { Mandate } from '../policy/mandates.ts';
import { routeOf, settingOf } from '../tasks/attend.ts';
import type { Office, Shift } from '../tasks/office.ts';
import { workSoFar } from './combine.ts';

/** Starts the agents that tasks of these roles will need, as many as can work at once. No model hears of it. */
export async function warmUp(
  office: Office,
  mandate: Mandate,
  { routing, tree, roles }: { routing: Routing; tree: string; roles: readonly Role[] },
): Promise<void> {
  const { staff, settings } = office.log.state();
  const counts = new Map<string, number>();
  const wanted = roles.slice(0, routing.options.concurrency ?? settings.concurrency).flatMap((role) => {
    const member = staff.find(({ id }) => id === role);
    const setting = settingOf(office, mandate, role);
    try {
      if (!member) return [];
      const route = routeOf(routing, member);
      admit(route, { env: mandate.env, trusted: true, named: routing.options.route !== undefined });
      counts.set(route.name, (counts.get(route.name) ?? 0) + 1);
      if ((counts.get(route.name) ?? 0) > concurrencyOf(route, mandate.env)) return [];
      return { ...runnerFor(route, setting), tree, readOnly: setting.readOnly };
    } catch {
      // The task itself fails with the reason.
      return [];
    }
  });
  const alike = Map.groupBy(wanted, ({ resident, readOnly }) => `${readOnly} ${resident?.key}`);
  await Promise.all(
    [...alike.values()].flatMap((plans) => (plans[0] ? office.desks.prepare(mandate, plans[0], plans.length) : [])),
  );
}

/** A command can leave a desk unfit for another task. Its successor then starts while it is still at work. */
export function warmSuccessors({ office, mandate, runId }: Shift): Disposable {
  return office.log.listen((event) => {
    if (event.type !== 'agent.tool' || event.runId !== runId || event.activity !== 'running') return;
    if (event.status === 'running') return;
    const run = office.log.run(runId);
    const roles = run.tasks.flatMap(({ status, role }) => (status === 'queued' ? role : []));
    void warmUp(office, mandate, { routing: run, tree: workSoFar(run).tree, roles });
  });
}

/** The CEO reports on a run of several tasks. That desk waits until a worker is under way, so as not to delay the first. */
export function warmForReport({ office, mandate, runId }: Shift): Disposable {
  let isWarm = workTasks(office.log.run(runId)).length < 2;
  return office.log.listen((event) => {
    if (isWarm || event.runId !== runId || !event.type.startsWith('agent.')) return;
    isWarm = true;
    const run = office.log.run(runId);
    void warmUp(office, mandate, { routing: run, tree: workSoFar(run).tree, roles: ['ceo'] });
  });
}
