// A write's edits to unsaved buffers. Only a window can make one or take it back, and the engine or the connection may be
// lost in between, so they are recorded first, and the record outlasts the journal until that window is back.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { UnsavedBuffer } from '../../../common/run/changes.ts';
import type { Editor } from '../../../common/protocol/engine-api.ts';
import { parseAs } from '../../../common/text/parse.ts';
import { MAX_TEXT_BYTES } from '../../../merge/text-limits.ts';
import { readSmallFile, saveJson, statOf } from '../../files/disk.ts';
import { childOf, onDisk, parentOf } from '../../files/names.ts';
import { mergeText } from '../../../merge/merge-text.ts';
import type { Place } from '../workspace.ts';
import { purposeSchema, type Purpose } from './journal.ts';
import type { Landing } from './landing.ts';
import { replaceFile } from './place-file.ts';

/** How long a window has to come back. Later, the same lines in a file may well be the user's own typing. */
const PATIENCE_MS = 2 * 60_000;

const recordSchema = purposeSchema.extend({
  version: z.literal(1),
  /** Set by the first try at taking them back. */
  until: z.number().optional(),
  /** `path` is the buffer's and `file` the file's own, which differ through a link. */
  edits: z.array(
    z.object({ path: z.string(), file: z.string(), temp: z.string(), before: z.base64(), after: z.base64() }),
  ),
});
type EditRecord = z.infer<typeof recordSchema>;
type Edit = EditRecord['edits'][number];

const recordIn = (stateDir: string): string => path.join(stateDir, 'journal.buffers.json');

export const hasBufferEdits = (stateDir: string): boolean => fs.existsSync(recordIn(stateDir));
export const forgetBufferEdits = (stateDir: string): void => fs.rmSync(recordIn(stateDir), { force: true });

export function recordBufferEdits(stateDir: string, purpose: Purpose, buffers: Landing['buffers']): void {
  const edits = buffers.map(({ file, before, after }) => ({
    path: before.path,
    file,
    temp: childOf(parentOf(file), `.gomi-${crypto.randomUUID().slice(0, 8)}.tmp`),
    before: before.base64,
    after: after.base64,
  }));
  saveJson(recordIn(stateDir), { version: 1, ...purpose, edits } satisfies EditRecord, { flush: true });
}

/**
 * Takes back the recorded edits of a write that was never logged: from their buffers, or from the disk if saved since.
 * Returns the buffers as they then are.
 */
export async function takeBackBufferEdits(
  { workspace, stateDir }: Place,
  editor: Editor,
  isLogged: (purpose: Purpose) => boolean,
): Promise<UnsavedBuffer[]> {
  const found = await editor.buffers();
  if (!hasBufferEdits(stateDir)) return found;
  const file = recordIn(stateDir);
  const json: unknown = JSON.parse(fs.readFileSync(file, 'utf8'));
  const { until = Date.now() + PATIENCE_MS, ...record } = parseAs(recordSchema, json, `${file} is damaged`);
  const edits = isLogged(record) || Date.now() > until ? [] : record.edits;

  const buffers = new Map(found.map((buffer) => [buffer.path, buffer]));
  const left: Edit[] = [];
  for (const edit of edits) {
    const buffer = buffers.get(edit.path);
    if (!(buffer ? await takeFromBuffer(editor, buffer, edit) : takeFromDisk(workspace, edit))) left.push(edit);
  }
  if (left.length === 0) forgetBufferEdits(stateDir);
  else saveJson(file, { ...record, until, edits: left });
  // Asked again only if need be: a window that has come meanwhile would show an edit that is about to be taken back.
  return edits.some((edit) => buffers.has(edit.path)) ? editor.buffers() : found;
}

/** False if the user has typed meanwhile. */
async function takeFromBuffer(editor: Editor, buffer: UnsavedBuffer, edit: Edit): Promise<boolean> {
  const bytes = without(edit, Buffer.from(buffer.base64, 'base64'));
  return !bytes || editor.editBuffers([{ ...buffer, base64: bytes.toString('base64') }]);
}

/** False if the file lacks the edit, which may then be in a window that has not come back yet. */
function takeFromDisk(root: string, edit: Edit): boolean {
  const saved = readSmallFile(root, edit.file, MAX_TEXT_BYTES);
  const bytes = saved && without(edit, saved);
  if (!bytes) return false;
  fs.rmSync(onDisk(root, edit.temp), { force: true });
  replaceFile(root, edit.file, { temp: edit.temp, bytes, permissions: statOf(root, edit.file)?.mode });
  return true;
}

/** The text less the edit. Undefined if it does not hold the edit whole, because that never arrived or was typed over. */
function without(edit: Edit, now: Buffer): Buffer | undefined {
  const [before, after] = [Buffer.from(edit.before, 'base64'), Buffer.from(edit.after, 'base64')];
  if (now.equals(after)) return before;
  if (!mergeText(before, now, after)?.bytes.equals(now)) return undefined;
  const merged = mergeText(after, now, before);
  return merged?.clean ? merged.bytes : undefined;
}
