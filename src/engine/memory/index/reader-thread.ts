import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { secrets } from '../../secrets/secrets.ts';
import type { FileRows } from './read-rows.ts';

export interface ReaderThread extends AsyncDisposable {
  read(this: void, paths: readonly string[]): Promise<FileRows[]>;
}

export function startReader(program: string, root: string): ReaderThread {
  const worker = new Worker(program, {
    workerData: root,
    resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 192 },
  });
  // They come in the order of the requests. If the thread fails, the first that waits gets the error.
  const answers = on(worker, 'message') as AsyncIterator<[FileRows[]], undefined>;
  return {
    async read(paths) {
      worker.postMessage({ paths, known: [...secrets.known] });
      const { value } = await answers.next();
      if (!value) throw new Error('Its reading of files has stopped.');
      return value[0];
    },
    async [Symbol.asyncDispose]() {
      await worker.terminate();
    },
  };
}
