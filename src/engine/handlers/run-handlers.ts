import type { Result } from '../../common/engine-api.ts';
import { MANAGING_TURNS, PLANNING_TASK } from '../../common/plan.ts';
import { DEMO_ROUTE } from '../../common/routes.ts';
import { checkBadge, isActive, isReviewable, type Run, type Task } from '../../common/state.ts';
import { runnerFor } from '../agents/runners.ts';
import { hostName } from '../sandbox/network/hosts.ts';
import { admit, routingFor } from '../policy/admission.ts';
import type { Caller, Handlers, Parsed } from '../server/handlers.ts';
import { addAttachments, labelOf } from '../log/attachments.ts';
import { routeOf, settingOf } from '../tasks/attend.ts';
import { exportRun } from './export-run.ts';
import type { Mandates } from '../policy/mandates.ts';
import type { Office } from '../tasks/office.ts';
import { STOPPED_BY_USER, withFreshIds } from '../orchestrator/planning.ts';
import { readPlanFile, validatePlan } from '../orchestrator/read-plan.ts';
import type { Shifts } from '../orchestrator/shifts.ts';

type RunMethod =
  | `run.${'start' | 'pause' | 'resume' | 'cancel' | 'get' | 'list' | 'events' | 'export'}`
  | `plan.${'accept' | 'decline'}`;
type TaskMethod = `task.${'message' | 'stop' | 'retry' | 'skip' | 'changes'}` | 'question.answer';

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
      runnerFor(route, settingOf(office, caller, 'ceo'));
    }

    const runId = open?.id ?? String(Object.keys(runs).length + 1);
    const attachments = params.attachments.map(labelOf);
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
    const saving = addAttachments(office.stateDir, runId, params.attachments);
    saving.catch(() => {});
    shifts.begin(runId, mandates.of(runId, caller), saving);
    return { runId, after };
  }

  return {
    'run.start': start,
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

export function taskHandlers(
  { log, changes, questions }: Office,
  shifts: Shifts,
  mandates: Mandates,
): Handlers<TaskMethod> {
  const find = (runId: string, taskId: string): Task => {
    const task = log.run(runId).tasks.find(({ id }) => id === taskId);
    if (!task) throw new Error(`Run ${runId} has no task "${taskId}".`);
    return task;
  };
  const expect = (runId: string, taskId: string, action: string, statuses: readonly Task['status'][]): Task => {
    const task = find(runId, taskId);
    const { status } = log.run(runId);
    if (['applied', 'rejected', 'undone'].includes(status))
      throw new Error(`Run ${runId} was ${status}. Send a new request.`);
    if (!statuses.includes(task.status)) throw new Error(`Cannot ${action} "${task.title}": it is ${task.status}.`);
    return task;
  };
  /** Returns once the task's end is in the log. */
  const stop = async (runId: string, taskId: string, reason: string): Promise<void> => {
    const stopper = shifts.of(runId)?.stoppers.get(taskId);
    if (!stopper) return;
    stopper.abort(new Error(reason));
    while (isActive(log.run(runId)) && ['queued', 'working'].includes(find(runId, taskId).status)) await log.next();
  };

  return {
    'task.message'({ runId, taskId, text }) {
      expect(runId, taskId, 'message', ['queued', 'working', 'failed']);
      log.append(runId, { type: 'task.messaged', taskId, text });
    },
    async 'task.stop'({ runId, taskId }) {
      expect(runId, taskId, 'stop', ['working']);
      await stop(runId, taskId, STOPPED_BY_USER);
    },
    'task.retry'({ runId, taskId }, caller) {
      // A cancelled run leaves tasks queued; retrying one of those takes the run up again.
      expect(
        runId,
        taskId,
        'retry',
        isActive(log.run(runId)) ? ['failed', 'skipped'] : ['failed', 'skipped', 'queued'],
      );
      refuseWhilePlanning(log.run(runId));
      if (MANAGING_TURNS.has(taskId) && taskId !== PLANNING_TASK)
        throw new Error('This turn is taken again with the next revision.');
      log.append(runId, { type: 'task.retried', taskId });
      mandates.renew(runId, caller);
      shifts.begin(runId, mandates.of(runId, caller));
    },
    async 'task.skip'({ runId, taskId }, caller) {
      expect(runId, taskId, 'skip', ['queued', 'working', 'failed']);
      refuseWhilePlanning(log.run(runId));
      if (MANAGING_TURNS.has(taskId)) throw new Error('This turn cannot be skipped. Stop it instead.');
      await stop(runId, taskId, 'You skipped it.');
      expect(runId, taskId, 'skip', ['queued', 'failed']);
      log.append(runId, { type: 'task.skipped', taskId });
      shifts.begin(runId, mandates.of(runId, caller));
    },
    async 'task.changes'({ runId, taskId }) {
      const desk = shifts.of(runId)?.desks.get(taskId);
      const live = await desk?.collect().catch(() => undefined);
      const { result, status } = find(runId, taskId);
      return desk && live && status === 'working' ? changes.diff(desk.tree, live.tree) : (result?.files ?? []);
    },
    'question.answer': ({ runId, questionId, answer }) => questions.answer(runId, questionId, answer),
  };
}

function refuseWhilePlanning({ status }: Run): void {
  if (status === 'planning' || status === 'awaiting-plan') throw new Error('Settle the new plan first.');
}
