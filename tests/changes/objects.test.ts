import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameToBytes, splitFields } from '../../src/engine/files/names.ts';
import { batchReader, idOf, MAX_LOOSE } from '../../src/engine/changes/store/objects.ts';
import { openStore, parseDeltas, type Edits } from '../../src/engine/changes/store/store.ts';
import { EMPTY_TREE } from '../../src/engine/changes/store/trees.ts';
import { tempDir } from '../support/files.ts';

// Git sorts a folder as if its name ended in a slash, which lies between "." and "0", and by bytes, not by characters.
const name = fc.constantFrom('a', 'a.b', 'a0', 'a b', 'é', '\uffee', '😀', 'caf\udce9', 'x\ny');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
const content = fc.record({
  mode: fc.constantFrom('100644', '100755', '120000'),
  bytes: fc.nat(3).map((n) => Buffer.from(`${n}`)),
});

test('trees are edited, read and compared as git itself does it', async () => {
  const dir = tempDir();
  const store = openStore(dir);
  const git = (args: string[], input?: Buffer) =>
    execFileSync('git', args, { input, env: { ...process.env, GIT_DIR: dir, GIT_INDEX_FILE: `${dir}/tmp/index` } });
  const steps = fc.array(fc.array(fc.tuple(path, fc.option(content, { nil: undefined, freq: 3 }))), {
    minLength: 2,
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(steps, async (all) => {
      let tree = EMPTY_TREE;
      git(['read-tree', tree]);
      for (const step of all) {
        // No caller adds both a file and something under it.
        const edits = new Map(
          step.filter(([file, to]) => !to || !step.some(([other, its]) => its && other.startsWith(`${file}/`))),
        );
        const lines = [...edits]
          .sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))
          .map(
            ([file, to]) =>
              `${to ? `${to.mode} ${idOf({ type: 'blob', bytes: to.bytes })}` : `0 ${EMPTY_TREE}`}\t${file}\0`,
          );
        const next = await store.edit(tree, edits);
        git(['update-index', '-z', '--index-info'], nameToBytes(lines.join('')));
        expect(next).toBe(git(['write-tree']).toString().trim());
        const fresh = openStore(dir);
        expect(await fresh.deltas(tree, next, { renames: false })).toEqual(
          parseDeltas(splitFields(git(['diff-tree', '-r', '-z', tree, next]))),
        );
        for (const [file, to] of edits) expect(await fresh.read(next, file)).toEqual(to?.bytes);
        tree = next;
      }
    }),
    { seed: 3, numRuns: 25 },
  );
});

test('many objects make a pack that git accepts, and a read past its limit does not disturb the others', async () => {
  const dir = tempDir();
  const store = openStore(dir);
  const bytesOf = (i: number) => Buffer.alloc(i * 3000, i);
  const numbers = Array.from({ length: MAX_LOOSE * 2 }, (_, i) => i);
  const edits: Edits = new Map(numbers.map((i) => [`${i}/file`, { mode: '100644', bytes: bytesOf(i) }]));
  await store.edit(EMPTY_TREE, edits);
  await store.git(['fsck', '--strict', '--no-dangling']);
  const limitOf = (i: number) => (i % 50 === 9 ? 10 : Infinity);
  const read = await Promise.all(numbers.map((i) => store.blob(idOf({ type: 'blob', bytes: bytesOf(i) }), limitOf(i))));
  expect(read.map((bytes, i) => bytes?.equals(bytesOf(i)))).toEqual(
    numbers.map((i) => (i % 50 === 9 ? undefined : true)),
  );
});

test('a batch of objects reads the same wherever its chunks end', async () => {
  const objects = fc.array(fc.string({ unit: fc.constantFrom('\n', ' ', '1', 'a') }));
  await fc.assert(
    fc.property(objects, fc.integer({ min: 1, max: 30 }), (texts, size) => {
      const output = Buffer.from(texts.map((text) => `id blob ${text.length}\n${text}\n`).join(''));
      const found: string[] = [];
      const read = batchReader(() => {
        const chunks: Buffer[] = [];
        return { write: (chunk) => chunks.push(chunk), end: () => void found.push(chunks.join('')) };
      });
      for (let at = 0; at < output.length; at += size) read(output.subarray(at, at + size));
      expect(found).toEqual(texts);
    }),
    { seed: 3 },
  );
});
