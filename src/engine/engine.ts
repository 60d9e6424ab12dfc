import { addAbortListener } from 'node:events';
import type { Method } from '../common/protocol/engine-api.ts';
import { openChanges } from './changes/changes.ts';
import { openDesks } from './desks/desks.ts';
import { guardDesks } from './desks/guarded-desks.ts';
import { sandboxesDir } from './desks/station.ts';
import { keepingCorrections, memoryHandlers } from './handlers/memory-handlers.ts';
import { proposalHandlers, reviewContext } from './handlers/proposal-handlers.ts';
import { runHandlers } from './handlers/run-handlers.ts';
import { staffHandlers } from './handlers/staff-handlers.ts';
import { taskHandlers } from './handlers/task-handlers.ts';
import { engineInfo, workspaceHandlers } from './handlers/workspace-handlers.ts';
import { openQuestions } from './log/questions.ts';
import { openMemory } from './memory/memory.ts';
import { openShifts } from './orchestrator/shifts.ts';
import { openMandates } from './policy/mandates.ts';
import { openReview } from './review/review.ts';
import { pruneStorage } from './review/storage.ts';
import { detectConfinement } from './sandbox/open-sandbox.ts';
import { removeFolder } from './sandbox/system-tools.ts';
import { learnSecrets } from './secrets/secrets.ts';
import { joinEditors } from './server/editors.ts';
import type { Handlers } from './server/handlers.ts';
import type { Peer } from './server/rpc-server.ts';
import { subscribe } from './server/subscription.ts';
import { setUpHandlers } from './set-up/set-up.ts';
import type { Office } from './tasks/office.ts';
import { openSeats } from './tasks/seats.ts';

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
    () => (shifts.busy() ? pruneTimer.refresh() : void pruneStorage(office).catch(console.error)),
    PRUNE_AFTER_MS,
  );
  log.listen(
    ({ type }) =>
      /^(proposal\.(applied|rejected|undone)|run\.(answered|failed|cancelled))$/.test(type) && pruneTimer.refresh(),
  );

  const context = reviewContext(office, shifts, mandates);
  const review = await openReview(context, changes);

  const core = {
    ...workspaceHandlers(office, { name: 'Sandbox', ok: confinement !== 'none', detail }),
    ...staffHandlers(log),
    ...runHandlers(office, shifts, mandates),
    ...taskHandlers(office, shifts, mandates),
    ...setUpHandlers(office),
    ...review.handlers,
    ...proposalHandlers(office, review, context),
    ...memoryHandlers(office.memory, parts.workspace),
  };
  const shared = { ...core, ...keepingCorrections(office.memory, core) };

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
