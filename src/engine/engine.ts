import { addAbortListener } from 'node:events';
import type { Method } from '../common/engine-api.ts';
import { isActive, isReviewable } from '../common/state.ts';
import { openChanges } from './changes/changes.ts';
import { openDesks } from './desks/desks.ts';
import { sandboxesDir } from './desks/station.ts';
import { keepingCorrections, memoryHandlers } from './handlers/memory-handlers.ts';
import { openMemory } from './memory/memory.ts';
import { addTask } from './orchestrator/add-task.ts';
import { pruneAttachments } from './log/attachments.ts';
import { checkTree } from './orchestrator/checking.ts';
import { workSoFar } from './orchestrator/combine.ts';
import { openMandates } from './policy/mandates.ts';
import type { Office } from './tasks/office.ts';
import { openQuestions } from './log/questions.ts';
import { runHandlers, taskHandlers } from './handlers/run-handlers.ts';
import { openSeats } from './tasks/seats.ts';
import { openShifts } from './orchestrator/shifts.ts';
import { staffHandlers } from './handlers/staff-handlers.ts';
import { trialHandlers } from './handlers/trial-handlers.ts';
import { warmUpHandlers } from './orchestrator/warm-up.ts';
import { engineInfo, workspaceHandlers } from './handlers/workspace-handlers.ts';
import { guardAttachments, guardDesks } from './desks/guarded-desks.ts';
import { learnSecrets } from './secrets/secrets.ts';
import type { ReviewContext } from './review/review-context.ts';
import { openReview, treesToKeep } from './review/review.ts';
import { setUpHandlers } from './set-up/set-up.ts';
import { detectConfinement } from './sandbox/open-sandbox.ts';
import { removeFolder } from './sandbox/system-tools.ts';
import { joinEditors } from './server/editors.ts';
import type { Caller, Handlers, Parsed } from './server/handlers.ts';
import type { Peer } from './server/rpc-server.ts';
import { subscribe } from './server/subscription.ts';

const PRUNE_AFTER_MS = 40_000;
const INDEX_AFTER_MS = 5000;

export interface Engine {
  connect(peer: Peer): Handlers<Method>;
  /** No client is connected, and no run is being worked on. */
  isIdle(): boolean;
  /** Whether the client that left last was a window of the IDE. */
  wasLeftByWindow(): boolean;
}

/** Joins the parts of one workspace's engine. */
export async function openEngine(
  parts: Pick<Office, 'install' | 'home' | 'workspace' | 'stateDir' | 'log'>,
): Promise<Engine> {
  const { log, stateDir } = parts;
  const [changes, { confinement, detail }] = await Promise.all([
    openChanges(parts),
    detectConfinement(process.env),
    // What a killed engine left behind.
    removeFolder(sandboxesDir(stateDir)),
  ]);
  const peers = new Set<Peer>();
  const windows = new Set<Peer>();
  const premises = { ...parts, changes, confinement, questions: openQuestions(log) };
  let leftByWindow = false;
  const editor = joinEditors(windows);
  const office: Office = {
    ...premises,
    editor,
    memory: openMemory(parts, editor),
    seats: openSeats(log),
    desks: guardDesks(openDesks(premises), premises),
  };
  const mandates = openMandates();
  const shifts = openShifts(office, () => void review.refresh().catch(console.error));

  // Pruning holds up other work on the store, so it waits for a quiet moment after a start or a decision.
  const pruneTimer = setTimeout(
    () => (shifts.busy() ? pruneTimer.refresh() : void prune().catch(console.error)),
    PRUNE_AFTER_MS,
  );
  log.listen(
    ({ type }) =>
      /^(proposal\.(applied|rejected|undone)|run\.(answered|failed|cancelled))$/.test(type) && pruneTimer.refresh(),
  );
  async function prune(): Promise<void> {
    await pruneAttachments(stateDir, (runId) => isActive(log.run(runId)) || isReviewable(log.run(runId)));
    await changes.prune(treesToKeep(log.state(), Date.now()));
  }

  const context: ReviewContext = {
    workspace: parts.workspace,
    log,
    editor: office.editor,
    followUp(runId, tasks, caller) {
      const onto = workSoFar(log.run(runId)).tree;
      for (const task of tasks) addTask(log, runId, { ...task, rework: task.rework && { ...task.rework, onto } });
      shifts.begin(runId, mandates.of(runId, caller));
    },
    check: (runId, trees, caller) =>
      checkTree({ office, runId, mandate: mandates.of(runId, caller), signal: caller.signal }, trees),
  };
  const review = await openReview(context, changes);

  const core = {
    ...workspaceHandlers(office, { name: 'Sandbox', ok: confinement !== 'none', detail }),
    ...staffHandlers(log),
    ...runHandlers(office, shifts, mandates),
    ...taskHandlers(office, shifts, mandates),
    ...trialHandlers(office),
    ...warmUpHandlers(office),
    ...setUpHandlers(office),
    ...review.handlers,
    async 'proposal.check'({ runId, tree, command }: Parsed<'proposal.check'>, caller: Caller) {
      if (log.run(runId).checking !== undefined) throw new Error('A check is already running on this proposal.');
      const trees = await review.currentTrees(runId, tree);
      if (command !== undefined) {
        log.appendToWorkspace({ type: 'settings.changed', settings: { ...log.state().settings, check: command } });
        log.append(runId, { type: 'check.chosen', command });
      }
      const result = await context.check(runId, { ...trees, covers: tree }, caller);
      if (!result && command !== null) throw new Error('No check ran. Set the command that checks this project.');
    },
  };
  const shared = {
    ...core,
    ...memoryHandlers(office.memory, parts.workspace),
    ...keepingCorrections(office.memory, core),
    'run.start'(params: Parsed<'run.start'>, caller: Caller) {
      learnSecrets(parts.workspace, caller.env);
      return core['run.start'](
        { ...params, attachments: guardAttachments(parts.workspace, params.attachments) },
        caller,
      );
    },
  };

  let resumed = false;
  return {
    isIdle: () => peers.size === 0 && !shifts.busy(),
    wasLeftByWindow: () => leftByWindow,
    connect(peer) {
      let subscription: Disposable | undefined;
      peers.add(peer);
      addAbortListener(peer.signal, () => {
        peers.delete(peer);
        leftByWindow = windows.delete(peer);
        subscription?.[Symbol.dispose]();
      });
      return {
        ...shared,
        hello({ env, editor: isEditor, unattended }) {
          Object.assign(peer, { env, unattended });
          learnSecrets(parts.workspace, env);
          if (isEditor) windows.add(peer);
          // A write that was interrupted may have left an edit in one of its buffers.
          if (isEditor) changes.unsaved(editor).catch(console.error);
          // Not at once: the window is still starting.
          if (isEditor) setTimeout(office.memory.warm, INDEX_AFTER_MS);
          // Keys are never stored, so unfinished runs go on with the environment of the first client to come.
          if (!resumed) shifts.resumeAll({ env });
          resumed = true;
          return engineInfo(office, peer);
        },
        'workspace.info': () => engineInfo(office, peer),
        subscribe({ after }) {
          subscription?.[Symbol.dispose]();
          subscription = subscribe(log, peer, after ?? log.state().seq);
          return after === undefined ? log.state() : null;
        },
      };
    },
  };
}
