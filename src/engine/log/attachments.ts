import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Attachment } from '../../common/protocol/engine-api.ts';
import { saveJson } from '../files/disk.ts';

// Pasted images are too large for the event log, and are needed only while their run can go back to work.
const folder = (stateDir: string): string => path.join(stateDir, 'attachments');

export const labelOf = (attachment: Attachment): string =>
  attachment.kind === 'file' ? attachment.path : attachment.label;

export async function readAttachments(stateDir: string, runId: string): Promise<Attachment[]> {
  const file = path.join(folder(stateDir), runId);
  return existsSync(file) ? (JSON.parse(await readFile(file, 'utf8')) as Attachment[]) : [];
}

export async function addAttachments(
  stateDir: string,
  runId: string,
  attachments: readonly Attachment[],
): Promise<void> {
  if (attachments.length === 0) return;
  saveJson(path.join(folder(stateDir), runId), [...(await readAttachments(stateDir, runId)), ...attachments]);
}

export async function pruneAttachments(stateDir: string, isNeeded: (runId: string) => boolean): Promise<void> {
  const names = existsSync(folder(stateDir)) ? await readdir(folder(stateDir)) : [];
  for (const name of names.filter((file) => !isNeeded(file))) await rm(path.join(folder(stateDir), name));
}
