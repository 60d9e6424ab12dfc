// What an undo needs and neither a tree nor the log should hold, in a folder for each applied run: the metadata of what the
// apply removed, and one more hard link to each file that it parted from its others.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { z } from 'zod';
import { parseAs } from '../../../common/text/parse.ts';
import { childrenOf, LINK, removeAll, saveJson, statOf } from '../../files/disk.ts';
import { foldersOf, nameToBytes, onDisk } from '../../files/names.ts';
import type { Place } from '../workspace.ts';
import { hasOtherLinks, tryLink, type Spot } from './hard-links.ts';
import type { Journal } from './journal.ts';
import { metadataOf, metadataSchema, type Metadata } from './metadata.ts';

const FOLDER = 'undo';

const savedSchema = z.object({ version: z.literal(1), removed: z.array(z.tuple([z.string(), metadataSchema])) });

const metadataFile = (stateDir: string, runId: string): string => `${stateDir}/${FOLDER}/${runId}/metadata.json`;

export const keptLink = (stateDir: string, runId: string, path: string): Spot => ({
  root: stateDir,
  path: `${FOLDER}/${runId}/${createHash('sha1').update(nameToBytes(path)).digest('hex')}`,
});

export async function saveKeepsakes({ workspace: root, stateDir }: Place, { runId, steps }: Journal): Promise<void> {
  await forgetKeepsakes(stateDir, runId);
  const replaced = steps.filter(({ before }) => before && before.mode !== LINK);
  const going = replaced.filter(({ after }) => !after || after.mode === LINK).map(({ path }) => path);
  const linked = replaced.filter(({ path }) => hasOtherLinks(root, path));
  if (going.length + linked.length === 0) return;
  fs.mkdirSync(onDisk(stateDir, `${FOLDER}/${runId}`), { recursive: true });
  for (const { path } of linked) tryLink({ root, path }, keptLink(stateDir, runId, path));
  const removed = [...going, ...foldersOf(going)].flatMap((path): [string, Metadata][] => {
    const metadata = metadataOf(root, path);
    return metadata ? [[path, metadata]] : [];
  });
  saveJson(metadataFile(stateDir, runId), { version: 1, removed } satisfies z.infer<typeof savedSchema>, {
    flush: true,
  });
}

export function keptMetadata(stateDir: string, runId: string): Map<string, Metadata> {
  const file = metadataFile(stateDir, runId);
  if (!fs.existsSync(file)) return new Map();
  const json: unknown = JSON.parse(fs.readFileSync(file, 'utf8'));
  return new Map(parseAs(savedSchema, json, `${file} is damaged. Delete it, and undo again`).removed);
}

export const forgetKeepsakes = (stateDir: string, runId: string): Promise<void> =>
  removeAll(stateDir, `${FOLDER}/${runId}`);

export async function pruneKeepsakes(stateDir: string, isNeeded: (runId: string) => boolean): Promise<void> {
  for (const { name } of statOf(stateDir, FOLDER) ? childrenOf(stateDir, FOLDER) : [])
    if (!isNeeded(name)) await forgetKeepsakes(stateDir, name);
}
