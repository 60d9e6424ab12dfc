import type { Result } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import { DEMO_ROUTE } from '../../common/routes/routes.ts';
import { tooMuchForRun } from '../../common/run/limits.ts';
import { checkBadge, isActive, isReviewable, type Run } from '../../common/run/state.ts';
import { runnerFor } from '../agents/runners.ts';
import { guardAttachments } from '../desks/guarded-desks.ts';
import { hostName } from '../sandbox/network/hosts.ts';
import { admit, routingFor } from '../policy/admission.ts';
import { learnSecrets } from '../secrets/secrets.ts';
import type { Caller, Handlers, Parsed } from '../server/handlers.ts';
import { addAttachments, labelOf, readAttachments } from '../log/attachments.ts';
import { routeOf, settingOf } from '../tasks/attend.ts';
import { exportRun } from './export-run.ts';
import type { Mandates } from '../policy/mandates.ts';
import type { Office } from '../tasks/office.ts';
import { withFreshIds } from '../orchestrator/planning.ts';
import { readPlanFile, validatePlan } from '../orchestrator/read-plan.ts';
import type { Shifts } from '../orchestrator/shifts.ts';

type RunMethod =
  | `run.${'start' | 'pause' | 'resume' | 'cancel' | 'get' | 'list' | 'events' | 'export'}`
  | `plan.${'accept' | 'decline'}`;

export function runHandlers(office: Office, shifts: Shifts, mandates: Mandates): Handlers<RunMethod> {
  const { log } = office;

  const awaitingPlan = (runId: string): Run => {
    const run = log.run(runId);
    if (run.status !== 'awaiting-plan') throw new Error(`Run ${runId} is not waiting for its plan to be accepted.`);
    return run;
  };
  const setPaused = (runId: string, paused: boolean): void => {
    if (!isActive(log.run(runId))) throw new Error(`Run ${runId} has already ended.`);
    if (log.run(runId).paused !== paused) log.append(runId, { type: paused ? 'run.paused' : 'run.resumed' });
  };

  function start(params: Parsed<'run.start'>, caller: Caller): Result<'run.start'> {
    const { request, options, follows, origin, trust, acceptPlan } = params;
    const { staff, settings, runs, seq: after } = log.state();
    const before = follows === undefined ? undefined : log.run(follows);
    const open = before && isReviewable(before) ? before : undefined;

    // Everything that can be known to fail is refused here, before there is a run.
    const allowHosts = params.allowHosts.map(hostName);
    const plan = params.plan === undefined ? undefined : readPlanFile(params.plan, staff);
    const routing = open ?? routingFor(options, caller.env);
    const routes = staff.map((member) => routeOf(routing, member));
    const named = routing.options.route !== undefined;
    for (const route of new Set(routes)) {
      admit(route, {
        env: caller.env,
        trusted: trust || settings.trusted,
        named,
        allowed: trust || open !== undefined,
      });
      try {
        runnerFor(route, settingOf(office, caller, 'ceo'));
      } catch (error) {
        const owner = staff.find((member) => member.route === route);
        if (!owner) throw error;
        throw new Error(
          `${owner.name}'s route cannot be used; change it at their desk, or set it up. ${messageOf(error)}`,
          { cause: error },
        );
      }
    }

    const runId = open?.id ?? String(Object.keys(runs).length + 1);
    learnSecrets(office.workspace, caller.env);
    const guarded = guardAttachments(office.workspace, params.attachments);
    const attachments = guarded.map(labelOf);
    if (open) {
      log.append(runId, { type: 'run.continued', request, attachments });
    } else {
      const demo = routes.some(({ name }) => name === DEMO_ROUTE);
      const { confinement } = office;
      log.append(runId, {
        type: 'run.started',
        request,
        attachments,
        follows,
        origin,
        demo,
        confinement,
        ...routing,
      });
    }
    if (plan) log.append(runId, { type: 'plan.proposed', plan });
    mandates.grant(runId, { env: caller.env, trust, acceptPlan, allowHosts });
    const saving = addAttachments(office.stateDir, runId, guarded);
    saving.catch(() => {});
    shifts.begin(runId, mandates.of(runId, caller), saving);
    return { runId, after };
  }

  return {
    async 'run.start'(params, caller) {
      const { follows, attachments } = params;
      if (follows !== undefined && attachments.length > 0 && isReviewable(log.run(follows))) {
        const refusal = tooMuchForRun([...(await readAttachments(office.stateDir, follows)), ...attachments]);
        if (refusal) throw new Error(refusal);
      }
      return start(params, caller);
    },
    'run.pause': ({ runId }) => setPaused(runId, true),
    'run.resume': ({ runId }) => setPaused(runId, false),
    'run.cancel': ({ runId }, caller) => shifts.cancel(runId, mandates.of(runId, caller)),
    'run.get': ({ runId }) => ({ run: log.run(runId), seq: log.state().seq }),
    'run.list': () =>
      Object.values(log.state().runs).map((run) => {
        const { id: runId, request, status, demo, startedAt } = run;
        return {
          runId,
          request,
          status,
          demo,
          startedAt,
          files: run.proposal?.files.length ?? 0,
          check: checkBadge(run),
        };
      }),
    'run.events': (query) => log.runEvents(query),
    'run.export': ({ runId }) => exportRun(log.run(runId), log.state().staff),
    'plan.accept'({ runId, plan: edited }, caller) {
      const run = awaitingPlan(runId);
      const plan = validatePlan({ summary: '', tasks: [], ...run.plan, ...edited }, log.state().staff);
      log.append(runId, { type: 'plan.accepted', plan: withFreshIds(plan, run) });
      shifts.begin(runId, mandates.of(runId, caller));
    },
    'plan.decline'({ runId, feedback }, caller) {
      awaitingPlan(runId);
      log.append(runId, { type: 'plan.declined', feedback });
      shifts.begin(runId, mandates.of(runId, caller));
    },
  };
}
