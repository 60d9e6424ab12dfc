// What stands between agents and the project's files: they never get what `.gomiignore` names, and no placeholder that
// they have written comes back out.
import { resolve } from 'node:path';
import type { Attachment } from '../../common/protocol/engine-api.ts';
import { readExclusions, readIgnoreFiles } from '../../privacy/exclusions.ts';
import { newPlaceholder, PLACEHOLDER } from '../../privacy/redact.ts';
import type { Collected } from '../changes/copies/collect.ts';
import { FILE } from '../files/disk.ts';
import { foldersOf } from '../files/names.ts';
import type { Edits } from '../changes/store/store.ts';
import type { Desks } from './desks.ts';
import { redactData, secrets } from '../secrets/secrets.ts';
import type { Premises } from './premises.ts';

type Project = Pick<Premises, 'workspace' | 'changes'>;

/** Tells whether a file of a tree, which holds no secret files, may reach a model, by the rules as they are now. */
export function visibleIn(workspace: string): (file: string) => boolean {
  const { names } = readIgnoreFiles();
  return (file) => !names(`${workspace}/${file}`);
}

const folderLists = new WeakMap<object, string[]>();

/** A tree as agents may see it. */
export async function visibleTree({ workspace, changes }: Project, tree: string): Promise<string> {
  const entries = await changes.entries(tree);
  const folders = folderLists.get(entries) ?? [
    workspace,
    ...[...foldersOf(entries.keys())].map((folder) => `${workspace}/${folder}`),
  ];
  folderLists.set(entries, folders);
  const { names, govern, requireUsable } = readIgnoreFiles();
  const hidden = folders.some(govern) ? [...entries.keys()].filter((file) => names(`${workspace}/${file}`)) : [];
  requireUsable();
  return hidden.length > 0 ? changes.edit(tree, new Map(hidden.map((file) => [file, undefined]))) : tree;
}

export function guardAttachments(workspace: string, attachments: readonly Attachment[]): Attachment[] {
  const isExcluded = readExclusions();
  return attachments.map((attachment) => {
    const file = 'path' in attachment ? attachment.path : undefined;
    if (!file || !isExcluded(resolve(workspace, file))) return redactData(attachment);
    return { kind: 'text', label: file, text: '(Left out: it is a secret file, or .gomiignore names it.)' };
  });
}

/** Checks and trials, which have no task, get the whole tree: no model sees their copies. */
export function guardDesks(desks: Desks, project: Project): Desks {
  return {
    ...desks,
    prepare: async (mandate, plan, count) =>
      desks.prepare(mandate, { ...plan, tree: await visibleTree(project, plan.tree).catch(() => plan.tree) }, count),
    async take(mandate, request) {
      if (request.taskId === undefined) return desks.take(mandate, request);
      const desk = await desks.take(mandate, { ...request, tree: await visibleTree(project, request.tree) });
      const collect = async (): Promise<Collected> => settle(project, request.tree, desk.tree, await desk.collect());
      return { ...desk, tree: request.tree, collect };
    },
  };
}

/** Carries what an agent has made of the tree `given` over to `whole`, of which that was the visible part. */
async function settle(
  { workspace, changes }: Project,
  whole: string,
  given: string,
  made: Collected,
): Promise<Collected> {
  const { leftOut, warnings } = made;
  const edits: Edits = new Map();
  const isVisible = visibleIn(workspace);
  if (given !== whole) {
    const visible = await changes.entries(given);
    for (const [path, entry] of await changes.entries(whole)) if (!visible.has(path)) edits.set(path, entry);
  }

  for (const { path, from = path, change } of await changes.diff(given, made.tree)) {
    const refuse = async (reason: string): Promise<void> => {
      for (const side of [path, from]) edits.set(side, await changes.entry(whole, side));
      leftOut.push({ path, reason: 'secret' });
      warnings.push({ path, message: `The agent's change to ${path} is left out: ${reason}` });
    };
    if (edits.has(path) || !isVisible(path)) await refuse('.gomiignore names it.');
    else if (change !== 'deleted') {
      // As Latin-1, so that all other bytes stay as they are in any encoding.
      const text = (await changes.readText(made.tree, path))?.toString('latin1') ?? '';
      if (!newPlaceholder(text)) continue;
      const restored = text.replace(PLACEHOLDER, (found) => Buffer.from(secrets.reveal(found)).toString('latin1'));
      const unknown = newPlaceholder(restored, (await changes.readText(given, from))?.toString('latin1'));
      if (unknown) await refuse(`it wrote ${unknown}, which stands for a secret that Gomi does not have.`);
      else
        edits.set(path, {
          mode: (await changes.entry(made.tree, path))?.mode ?? FILE,
          bytes: Buffer.from(restored, 'latin1'),
        });
    }
  }
  return { tree: edits.size > 0 ? await changes.edit(made.tree, edits) : made.tree, leftOut, warnings };
}
