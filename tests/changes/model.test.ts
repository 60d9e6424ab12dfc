// Random workspaces, agent edits, user edits and kept hunks, against a model in which every line has one owner.
import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffLines } from '../../src/merge/lines.ts';
import { mergeText } from '../../src/merge/merge-text.ts';
import { git, tempDir, writeFiles } from '../support/files.ts';
import { diskState, openReviewed } from '../support/review.ts';

/** Who rewrites a line: the agent, in a hunk that is kept or dropped, or the user, before the apply or before the undo. */
const owner = fc.constantFrom('nobody', 'nobody', 'kept', 'dropped', 'before', 'after');
const slot = fc.record({ owner, lines: fc.integer({ min: 0, max: 2 }) });
const file = fc.record({
  slots: fc.array(slot, { minLength: 1, maxLength: 6 }),
  eol: fc.constantFrom('\n', '\r\n'),
  encoding: fc.constantFrom('utf8', 'bom', 'latin1', 'utf16le'),
  finalNewline: fc.boolean(),
  mode: fc.constantFrom(0o644, 0o755, 0o600),
  fate: fc.constantFrom('edited', 'edited', 'edited', 'renamed', 'added', 'deleted'),
  folder: fc.constantFrom('', 'src/', 'a b/é/', '-x/'),
});
type File = typeof file extends fc.Arbitrary<infer T> ? T : never;

/** The bytes of a file once these owners have made their edits. */
function render({ slots, eol, encoding, finalNewline }: File, id: number, done: string[]) {
  const body = slots.flatMap(({ owner, lines }, i) => {
    const own = done.includes(owner)
      ? Array.from({ length: lines }, (_, n) => `${owner} ${id}.${i}.${n}`)
      : [`é ${id}.${i}`];
    // The agent's hunks stay apart so that each can be dropped alone. The user's edits touch them.
    const agents = (at: number) => ['kept', 'dropped'].includes(slots[at]?.owner ?? '');
    return agents(i) && agents(i + 1) ? [...own, `between ${id}.${i}`] : own;
  });
  // Enough of it stays for a rename to be recognised.
  const steady = Array.from({ length: 12 }, (_, n) => `${id}${id}${id} steady é ${n} ${String(id).repeat(20)}`);
  const text = [steady[0], ...body, ...steady.slice(1)].join(eol) + (finalNewline ? eol : '');
  if (encoding === 'latin1') return Buffer.from(text, 'latin1');
  return Buffer.from((encoding === 'utf8' ? '' : '\ufeff') + text, encoding === 'bom' ? 'utf8' : encoding);
}

test('apply and undo agree with the model', async () => {
  const property = fc.asyncProperty(
    fc.array(file, { minLength: 1, maxLength: 5 }),
    fc.boolean(),
    async (files, withGit) => {
      const pathOf = ({ folder, fate }: File, id: number, applied: boolean) =>
        fate === (applied ? 'deleted' : 'added')
          ? undefined
          : `${folder}${fate === 'renamed' && applied ? 'moved/' : ''}f${id}`;
      /** Makes a folder hold the model's files, with the agent's moves made or not. */
      const lay = (dir: string, applied: boolean, done: string[]) => {
        for (const [id, spec] of files.entries()) {
          const [path, other] = [pathOf(spec, id, applied), pathOf(spec, id, !applied)];
          if (other && other !== path) fs.rmSync(`${dir}/${other}`, { force: true });
          if (!path) continue;
          const whole = spec.fate === 'added' || spec.fate === 'deleted';
          writeFiles(dir, { [path]: render(spec, id, whole ? [] : done) });
          fs.chmodSync(`${dir}/${path}`, spec.fate === 'added' ? spec.mode | 0o044 : spec.mode);
        }
        return dir;
      };
      const expected = (applied: boolean, ...done: string[]) => diskState(lay(tempDir(), applied, done));

      const workspace = lay(tempDir(), false, []);
      if (withGit) git(workspace, 'init');
      const { propose, call } = await openReviewed(workspace);
      const run = await propose((dir) => lay(dir, true, ['kept', 'dropped']));
      expect(diskState(workspace)).toEqual(expected(false));

      for (const [id, spec] of files.entries()) {
        if (spec.fate === 'added' || spec.fate === 'deleted') continue;
        const hunks = spec.slots.filter(({ owner }) => owner === 'kept' || owner === 'dropped');
        for (const [hunk, { owner }] of [...hunks.entries()].reverse()) {
          if (owner === 'dropped') await call('proposal.drop', { ...run.now(), path: pathOf(spec, id, true)!, hunk });
        }
      }
      lay(workspace, false, ['before']);
      expect(await run.apply()).toMatchObject({ status: 'applied' });
      expect(diskState(workspace)).toEqual(expected(true, 'kept', 'before'));

      lay(workspace, true, ['kept', 'before', 'after']);
      const edited = diskState(workspace);
      const { status } = await run.undo();
      // Lines that come back right where the user has deleted some, or against lines that they restore, may be refused.
      const delicate = files.some(({ slots }) => slots.some(({ owner, lines }) => owner === 'after' && lines === 0));
      if (status === 'conflict' && delicate) expect(diskState(workspace)).toEqual(edited);
      else expect(diskState(workspace)).toEqual(expected(false, 'before', 'after'));
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 3),
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: true,
  });
});

const repetitive = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n'), { maxLength: 12 });

test('the spans of a diff rebuild the new text, however much it repeats itself', async () => {
  const property = fc.property(repetitive, repetitive, (before, after) => {
    const rebuilt = [...before];
    for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(before, after).reverse())
      rebuilt.splice(oldStart, oldEnd - oldStart, ...after.slice(newStart, newEnd));
    expect(rebuilt).toEqual(after);
  });
  await fc.assert(property, { seed: 3, numRuns: 3000 });
});

test('a merge never loses or repeats a line that either side wrote', async () => {
  const edits = fc.array(fc.tuple(fc.nat(12), fc.nat(2), fc.boolean()), { maxLength: 3 });
  const property = fc.property(repetitive, edits, edits, (base, ours, theirs) => {
    const edited = (side: string, list: typeof ours) => {
      const lines = [...base];
      for (const [n, [at, removed, adds]] of list.entries())
        lines.splice(at, removed, ...(adds ? [`${side}${n}\n`] : []));
      return Buffer.from(lines.join(''));
    };
    const [original, mine, yours] = [edited('', []), edited('X', ours), edited('Y', theirs)];
    const written = (bytes: Buffer) => (String(bytes).match(/^[XY]\d$/gm) ?? []).sort();
    expect(written(mergeText(original, mine, yours)!.bytes)).toEqual([...written(mine), ...written(yours)]);
    expect(mergeText(original, mine, mine)).toEqual({ bytes: mine, clean: true });
    expect(mergeText(original, original, yours)).toEqual({ bytes: yours, clean: true });
  });
  await fc.assert(property, { seed: 3, numRuns: 3000 });
});
