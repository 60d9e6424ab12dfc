// The index's thread. It answers the engine's calls, and replaces a database that turns out to be damaged.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { createMessageConnection, PortMessageReader, PortMessageWriter, ResponseError } from 'vscode-jsonrpc/node';
import { messageOf } from '../../../common/text/errors.ts';
import { knowOnly } from '../../secrets/secrets.ts';
import { openCodeIndex, type CodeIndex, type IndexPlace, type Query } from './code-index.ts';
import { deleteIndex, isDamage } from './index-store.ts';

const place = workerData as IndexPlace;
const port = parentPort as MessagePort;
const open = async (): Promise<CodeIndex> => openCodeIndex(place);
let index: Promise<CodeIndex> | undefined;

/** Several calls may find the same damage, and only the first replaces the index. */
function replace(old: Promise<CodeIndex> | undefined): void {
  if (index !== old) return;
  index = Promise.resolve(old)
    .then((opened) => opened?.close())
    .catch(() => {})
    .then(() => deleteIndex(place.file))
    .then(open);
}

async function withIndex<T>(work: (index: CodeIndex) => T | Promise<T>, mayRetry = true): Promise<T> {
  const used = (index ??= open());
  try {
    return await work(await used);
  } catch (error) {
    if (mayRetry && (isDamage(error) || used !== index)) {
      replace(used);
      return withIndex(work, false);
    }
    // What it holds in memory may no longer match the disk, so the next call opens it again.
    if (used === index) index = undefined;
    await used.then((opened) => opened.close()).catch(() => {});
    throw new ResponseError(0, `The index cannot be used: ${messageOf(error)}`);
  }
}

const connection = createMessageConnection(new PortMessageReader(port), new PortMessageWriter(port));
connection.onNotification('secrets', ({ known }: { known: string[] }) => knowOnly(known));
connection.onRequest('search', (query: Query) => withIndex((opened) => opened.search(query)));
for (const action of ['status', 'update', 'warm', 'cancel'] as const) {
  connection.onRequest(action, () => withIndex((opened) => opened[action]()));
}
connection.onRequest('rebuild', () => {
  replace(index);
  return withIndex((opened) => opened.update());
});
connection.listen();
