import { addAbortListener } from 'node:events';
import type { Handlers } from '../server/handlers.ts';
import type { Office } from '../tasks/office.ts';

export function trialHandlers(office: Office): Handlers<'proposal.try'> {
  return {
    async 'proposal.try'({ runId, tree }, { env, signal }) {
      if (office.log.run(runId).proposal?.tree !== tree)
        throw new Error(`Run ${runId} has a newer proposal. Try that one.`);
      const desk = await office.desks.take({ env }, { runId, tree, trial: true });
      addAbortListener(signal, () => void desk[Symbol.asyncDispose]().then(undefined, console.error));
      return desk.sandbox.launch([env.SHELL ?? env.COMSPEC ?? '/bin/sh']);
    },
  };
}
