import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { UnsavedBuffer } from '../../common/run/changes.ts';
import type { Editor } from '../../common/protocol/engine-api.ts';
import { liveWorkspaceSchema } from '../../common/protocol/memory.ts';
import type { Peer } from './rpc-server.ts';

const ANSWER_TIMEOUT_MS = 30_000;
/** A search goes on without a window that is busy. */
const LIVE_TIMEOUT_MS = 1000;

const buffersSchema = z.array(
  z.object({ path: z.string(), base64: z.base64(), version: z.number(), opaque: z.boolean().optional() }),
);

/** All the windows that show the workspace, as one editor. */
export function joinEditors(windows: ReadonlySet<Peer>): Editor {
  async function ask(peer: Peer, method: string, params: object, timeoutMs = ANSWER_TIMEOUT_MS): Promise<unknown> {
    const answered = new AbortController();
    const timeout = sleep(timeoutMs, undefined, { signal: answered.signal }).then(() => {
      throw new Error(
        'A Gomi window does not answer, so its unsaved edits are unknown. Reload or close it, and try again.',
      );
    });
    return Promise.race([peer.connection.sendRequest(method, params), timeout]).finally(() => answered.abort());
  }

  const byWindow = (): Promise<{ peer: Peer; buffers: UnsavedBuffer[] }[]> =>
    Promise.all(
      [...windows].map(async (peer) => {
        const answer = await ask(peer, 'editor.buffers', {}).catch((error: unknown) => {
          if (peer.signal.aborted) return [];
          throw error;
        });
        return { peer, buffers: buffersSchema.parse(answer) };
      }),
    );

  return {
    async buffers() {
      const byPath = new Map<string, UnsavedBuffer>();
      for (const buffer of (await byWindow()).flatMap(({ buffers }) => buffers)) {
        if ((byPath.get(buffer.path) ?? buffer).base64 !== buffer.base64) {
          throw new Error(
            `${buffer.path} has different unsaved edits in two windows. Save or revert it in one of them.`,
          );
        }
        if (!byPath.has(buffer.path)) byPath.set(buffer.path, buffer);
      }
      return [...byPath.values()];
    },
    async liveWorkspace() {
      const newest = [...windows].at(-1);
      const answer = await (newest && ask(newest, 'editor.liveWorkspace', {}, LIVE_TIMEOUT_MS).catch(() => undefined));
      return liveWorkspaceSchema.safeParse(answer).data;
    },
    async editBuffers(edits) {
      const left = new Map(edits.map((edit) => [edit.path, edit]));
      const shares = (await byWindow()).flatMap(({ peer, buffers }) => {
        const own = buffers.flatMap(({ path, version }) => {
          const edit = left.get(path);
          return edit?.version === version && left.delete(path) ? [edit] : [];
        });
        return own.length > 0 ? [{ peer, edits: own }] : [];
      });
      const [share, another] = shares;
      if (left.size > 0) return false;
      // Only within one window are the edits all or nothing.
      if (another)
        throw new Error('This touches unsaved files in two windows. Save those of one window, and try again.');
      return !share || (await ask(share.peer, 'editor.editBuffers', { edits: share.edits })) === true;
    },
  };
}
