import { Worker } from 'node:worker_threads';
import { createMessageConnection, PortMessageReader, PortMessageWriter } from 'vscode-jsonrpc/node';
import { messageOf } from '../../../common/text/errors.ts';
import type { IndexStatus } from '../../../common/protocol/memory.ts';
import { secrets } from '../../secrets/secrets.ts';
import type { Parsed } from '../../server/handlers.ts';
import type { Found, IndexPlace, Query } from './code-index.ts';

export interface IndexThread {
  search(query: Query): Promise<Found>;
  control(action: Parsed<'memory.index'>['action'] | 'warm'): Promise<IndexStatus>;
}

/** The engine's handle on the index. The thread starts with the first call, and again if it has died. */
export function indexThread(program: string, place: IndexPlace): IndexThread {
  let call: ((method: string, params: object) => Promise<unknown>) | undefined;

  function start(): NonNullable<typeof call> {
    // The higher these limits, the more garbage V8 keeps. They leave room for the most files that Gomi opens.
    const worker = new Worker(program, {
      workerData: place,
      resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 768 },
    });
    const connection = createMessageConnection(new PortMessageReader(worker), new PortMessageWriter(worker));
    let death: Error | undefined;
    worker.once('error', (error) => {
      death = new Error(`The index stopped: ${messageOf(error)}. Try again, or run \`gomi memory index --rebuild\`.`);
      call = undefined;
      connection.dispose();
    });
    connection.listen();
    return async (method, params) => {
      // A file may repeat one of these with nothing to mark it as a secret.
      await connection.sendNotification('secrets', { known: [...secrets.known] });
      return connection.sendRequest(method, params).catch((error) => Promise.reject(death ?? error));
    };
  }

  return {
    search: (query) => (call ??= start())('search', query) as Promise<Found>,
    control: (action) => (call ??= start())(action, {}) as Promise<IndexStatus>,
  };
}
