// A thread that turns files into rows while the index's own thread stores the ones before.
import { parentPort, workerData } from 'node:worker_threads';
import { knowOnly } from '../../secrets/secrets.ts';
import { readRows } from './read-rows.ts';

parentPort?.on('message', ({ paths, known }: { paths: string[]; known: string[] }) => {
  knowOnly(known);
  parentPort?.postMessage(readRows(workerData as string, paths));
});
