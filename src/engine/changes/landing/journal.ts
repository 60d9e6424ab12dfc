// The record of a write to the workspace, from which it can be finished or taken back after a crash.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { parseAs } from '../../../common/text/parse.ts';
import { saveJson, statOf, syncPath } from '../../files/disk.ts';
import { childOf, folded, foldersAbove, foldersOf, parentOf } from '../../files/names.ts';
import { respeltBy } from './respelling.ts';
import type { Delta } from '../store/trees.ts';

const entry = z.object({ mode: z.string(), id: z.string() });

const stepSchema = z.object({
  path: z.string(),
  before: entry.optional(),
  after: entry.optional(),
  /** The permission bits of the file that is there now. */
  permissions: z.number().optional(),
  /** The start of the names of its temporary files, which lie in the workspace so that a rename moves them. */
  temp: z.string(),
});

/** Which event in the log makes a write count. */
export const purposeSchema = z.object({ runId: z.string(), action: z.enum(['apply', 'undo']) });

const journalSchema = purposeSchema.extend({
  version: z.literal(1),
  steps: z.array(stepSchema),
  /** The folders that it makes, outermost first, and those that go if it empties them, innermost first. */
  newFolders: z.array(z.string()),
  oldFolders: z.array(z.string()),
});

export type Step = z.infer<typeof stepSchema>;
export type Journal = z.infer<typeof journalSchema>;
export type Purpose = z.infer<typeof purposeSchema>;

/** `staging`: no file of the user's is out of place. `moving`: some may be. */
export type Phase = 'staging' | 'moving';

export const newFile = (step: Step): string => `${step.temp}.new`;
export const oldFile = (step: Step): string => `${step.temp}.old`;
/** For what a recovery writes. */
export const spareFile = (step: Step): string => `${step.temp}.tmp`;

/** `keep` are folders that stay even if they end up empty. */
export function draftJournal(
  root: string,
  purpose: Purpose,
  files: readonly Delta[],
  keep: { has(folder: string): boolean },
): Journal {
  const token = crypto.randomUUID().slice(0, 8);
  const written = new Set(files.filter(({ after }) => after).map((file) => file.path));
  // A folder that changes only its case is made anew, so it can hold no temporary file.
  const respelt = respeltBy(root, files);
  // From the outside in, so that a link to a folder never passes for one.
  const folders = new Set<string>(['']);
  for (const folder of [...foldersOf(files.map((file) => file.path))].sort()) {
    const stays = folders.has(parentOf(folder)) && !written.has(folder) && !respelt.has(folded(folder));
    if (stays && statOf(root, folder)?.isDirectory()) folders.add(folder);
  }
  const steps = files.map(({ path: file, before, after }, index): Step => {
    const near = foldersAbove(file).findLast((folder) => folders.has(folder)) ?? '';
    const stats = before && statOf(root, file);
    const permissions = stats?.isFile() ? stats.mode & 0o7777 : undefined;
    return { path: file, before, after, permissions, temp: childOf(near, `.gomi-${token}-${index}`) };
  });
  const emptied = foldersOf(files.filter(({ after }) => !after).map((file) => file.path));
  return {
    version: 1,
    ...purpose,
    steps,
    newFolders: [...foldersOf(written)].filter((folder) => !folders.has(folder)).sort(),
    oldFolders: [...emptied]
      .filter((folder) => folders.has(folder) && !keep.has(folder))
      .sort()
      .reverse(),
  };
}

// The phase is in the file's name, because a rename works on a full disk.
const fileOf = (stateDir: string, phase: Phase): string => path.join(stateDir, `journal.${phase}.json`);

export async function beginJournal(stateDir: string, journal: Journal): Promise<void> {
  saveJson(fileOf(stateDir, 'staging'), journal, { flush: true });
  await syncPath(stateDir);
}

export async function enterPhase(stateDir: string, phase: Phase): Promise<void> {
  fs.renameSync(fileOf(stateDir, phase === 'moving' ? 'staging' : 'moving'), fileOf(stateDir, phase));
  await syncPath(stateDir);
}

export function endJournal(stateDir: string, phase: Phase): void {
  fs.unlinkSync(fileOf(stateDir, phase));
}

export function readJournal(stateDir: string): { journal: Journal; phase: Phase } | undefined {
  const phase = (['moving', 'staging'] as const).find((name) => fs.existsSync(fileOf(stateDir, name)));
  if (!phase) return undefined;
  const file = fileOf(stateDir, phase);
  return {
    phase,
    journal: parseAs(
      journalSchema,
      JSON.parse(fs.readFileSync(file, 'utf8')),
      `${file} is not a journal that this Gomi reads`,
    ),
  };
}
