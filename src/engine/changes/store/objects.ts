// Small objects in and out of the store. Starting git costs more than reading or writing a few, and every task does both.
import { createHash, hash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { deflateSync } from 'node:zlib';
import type { Git } from '../../files/git.ts';

export interface GitObject {
  type: 'blob' | 'tree' | 'commit';
  bytes: Buffer;
}

const withHeader = ({ type, bytes }: GitObject): Buffer =>
  Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
const compress = (bytes: Buffer): Buffer => deflateSync(bytes, { level: 1 });

export const idOf = (object: GitObject): string => hash('sha1', withHeader(object));

/** An object as a file of its own, with its path in a git directory. */
export function looseFile(object: GitObject): [name: string, content: Buffer] {
  const id = idOf(object);
  return [`objects/${id.slice(0, 2)}/${id.slice(2)}`, compress(withHeader(object))];
}

/** More than this many go into one pack, which needs one sync instead of one each. */
export const MAX_LOOSE = 64;

/** Returns once the disk has them, so that a power cut leaves no tree that names an empty file. */
export async function writeObjects(dir: string, git: Git, objects: readonly GitObject[]): Promise<void> {
  if (objects.length > MAX_LOOSE) {
    await git(['index-pack', '--stdin'], { input: packOf(objects) });
    return;
  }
  const written = [...new Map(objects.map(looseFile))].map(async ([name, content]) => {
    const [file, temporary] = [path.join(dir, name), path.join(dir, 'tmp', randomUUID())];
    if (fs.existsSync(file)) return;
    try {
      await fs.promises.writeFile(temporary, content, { flush: true });
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.renameSync(temporary, file);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  });
  await Promise.allSettled(written);
  await Promise.all(written);
}

const PACK_TYPES = { commit: 1, tree: 2, blob: 3 };

/** See gitformat-pack(5). */
function packOf(objects: readonly GitObject[]): Buffer {
  const distinct = new Map(objects.map((object) => [idOf(object), object]));
  const start = Buffer.from('PACK\0\0\0\x02\0\0\0\0');
  start.writeUInt32BE(distinct.size, 8);
  const entries = [...distinct.values()].flatMap(({ type, bytes }) => {
    const header = [(PACK_TYPES[type] << 4) | (bytes.length & 15)];
    for (let size = bytes.length >>> 4; size > 0; size >>>= 7) header.push(size & 127);
    return [Buffer.from(header.map((byte, at) => (at < header.length - 1 ? byte | 128 : byte))), compress(bytes)];
  });
  const pack = Buffer.concat([start, ...entries]);
  return Buffer.concat([pack, createHash('sha1').update(pack).digest()]);
}

export interface Sink {
  write(chunk: Buffer): unknown;
  end(): void;
}

export class MissingObject extends Error {}

/** Reads `git cat-file --batch`, where each object is a line, `id type size`, then its bytes, then a newline. */
export function batchReader(open: (size: number) => Sink): (chunk: Buffer) => void {
  let [header, left] = ['', 0];
  let sink: Sink | undefined;
  return (chunk) => {
    for (let at = 0; at < chunk.length;) {
      if (sink && left > 0) {
        const piece = chunk.subarray(at, at + left);
        sink.write(piece);
        [at, left] = [at + piece.length, left - piece.length];
      } else if (chunk[at++] !== 0x0a) header += String.fromCharCode(chunk[at - 1] ?? 0);
      else if (sink) {
        sink.end();
        sink = undefined;
      } else {
        const [id, , size] = header.split(' ');
        if (size === undefined) throw new MissingObject(id);
        [header, left, sink] = ['', Number(size), open(Number(size))];
      }
    }
  };
}

/** Undefined if the object is larger than `limit`. */
export type ReadObject = (id: string, limit?: number) => Promise<Buffer | undefined>;

interface Request extends PromiseWithResolvers<Buffer | undefined> {
  id: string;
  limit: number;
}

const READER_IDLE_MS = 2000;

/** One git answers all reads, in order, and ends when there have been none for a while. */
export function openReader(git: Git): ReadObject {
  let send: ((request: Request) => void) | undefined;

  function start(): (request: Request) => void {
    const requests = new Set<Request>();
    const unanswered = requests.values();
    const input = new PassThrough();
    const stop = (): void => {
      if (send === ask) send = undefined;
      clearTimeout(idle);
      input.end();
    };
    const idle = setTimeout(() => (requests.size > 0 ? idle.refresh() : stop()), READER_IDLE_MS);
    const ask = (request: Request): void => {
      requests.add(request);
      input.write(`${request.id}\n`);
    };
    const read = batchReader((size) => {
      const request = unanswered.next().value as Request;
      if (size > request.limit) throw new RangeError();
      const chunks: Buffer[] = [];
      return {
        write: (chunk) => chunks.push(chunk),
        end() {
          requests.delete(request);
          request.resolve(Buffer.concat(chunks));
          idle.refresh();
        },
      };
    });
    void git(['cat-file', '--batch'], { input, onOutput: read }).catch((error: unknown) => {
      // The only way to skip a large object is to end git. Whatever ended it, only the first request is to blame.
      stop();
      const [first, ...others] = requests;
      if (error instanceof RangeError) first?.resolve(undefined);
      else first?.reject(error);
      for (const request of others) (send ??= start())(request);
    });
    return ask;
  }

  return (id, limit = Infinity) => {
    const request = { id, limit, ...Promise.withResolvers<Buffer | undefined>() };
    (send ??= start())(request);
    return request.promise;
  };
}
