// The user's own revisions of a proposal. Each gives the trees of the next one.
import { MAX_TEXT_BYTES } from '../../merge/text-limits.ts';
import { isSecretFile } from '../../privacy/secret-files.ts';
import type { Changes } from '../changes/changes.ts';
import type { Edits } from '../changes/store/store.ts';
import { LINK, sameEntry } from '../files/disk.ts';
import { formatSize } from '../files/limits.ts';
import { changeTo, diffFile, withoutSpan } from './hunks.ts';
import type { OpenRun } from './proposal.ts';

export interface Trees {
  base: string;
  tree: string;
}

/** `tree`, with these paths as they are in `source`. */
async function takeFrom(changes: Changes, tree: string, source: string, paths: readonly string[]): Promise<string> {
  const edits: Edits = new Map();
  for (const path of paths) edits.set(path, await changes.entry(source, path));
  return changes.edit(tree, edits);
}

export async function drop(changes: Changes, run: OpenRun, path: string, hunk?: number): Promise<Trees> {
  const { base, tree } = run.proposal;
  const file = changeTo(run, path);
  if (hunk !== undefined) {
    const diff = await diffFile(changes, run.proposal, file);
    const span = diff?.spans[hunk];
    if (!span) throw new Error(`${path} has no hunk ${hunk + 1} in this proposal.`);
    // The one hunk of a new or deleted file, or of a link, is the whole change.
    const [old, now] = [await changes.entry(base, file.from ?? file.path), await changes.entry(tree, file.path)];
    if (old && now && old.mode !== LINK && now.mode !== LINK)
      return edit(changes, run, file.path, withoutSpan(diff, span));
  }
  return { base, tree: await takeFrom(changes, tree, base, [file.path, file.from ?? file.path]) };
}

export async function restore(changes: Changes, { id, proposal }: OpenRun, path: string): Promise<Trees> {
  const agents = proposal.agents ?? proposal;
  const original = await changes.diff(agents.base, agents.tree);
  const file = [...original, ...proposal.files].find((other) => other.path === path || other.from === path);
  if (!file) throw new Error(`Run ${id} has never changed ${path}.`);
  const paths = [file.path, file.from ?? file.path];
  // The base goes back too. Against a newer one, the agents' text would undo what the user has written since.
  return {
    base: await takeFrom(changes, proposal.base, agents.base, paths),
    tree: await takeFrom(changes, proposal.tree, agents.tree, paths),
  };
}

export async function edit(changes: Changes, { id, proposal }: OpenRun, path: string, bytes: Buffer): Promise<Trees> {
  if (isSecretFile(path))
    throw new Error(`${path} is a secret file, which no proposal may hold. Edit it in the workspace.`);
  const entry = await changes.entry(proposal.tree, path);
  if (!entry || entry.mode === LINK) throw new Error(`The proposal of run ${id} has no file ${path} to edit.`);
  if (bytes.length > MAX_TEXT_BYTES)
    throw new Error(`The text of ${path} is larger than ${formatSize(MAX_TEXT_BYTES)}.`);
  return {
    base: proposal.base,
    tree: await changes.edit(proposal.tree, new Map([[path, { mode: entry.mode, bytes }]])),
  };
}

/** What a conflicted file is called in the base, the workspace and the proposal. Either side may have renamed it. */
async function namesOf(
  changes: Changes,
  { proposal }: OpenRun,
  current: string,
  path: string,
): Promise<[string, string, string]> {
  const ours = await changes.diff(proposal.base, current);
  const origin = [...proposal.files, ...ours].find((file) => file.path === path && file.from)?.from ?? path;
  const nameIn = (files: typeof ours): string => files.find(({ from }) => from === origin)?.path ?? origin;
  return [origin, nameIn(ours), nameIn(proposal.files)];
}

/** The three sides of a conflict, each with its version of the file at `path`. */
export async function sidesOf(
  changes: Changes,
  run: OpenRun,
  current: string,
  path: string,
): Promise<{ base: string; current: string; proposed: string }> {
  const [inBase, inCurrent, inProposal] = await namesOf(changes, run, current, path);
  const side = async (tree: string, name: string): Promise<string> =>
    name === path ? tree : changes.edit(tree, new Map([[path, await changes.entry(tree, name)]]));
  return {
    base: await side(run.proposal.base, inBase),
    current: await side(current, inCurrent),
    proposed: await side(run.proposal.tree, inProposal),
  };
}

/** Measures one file from the workspace instead, with the user's merge as its new text. After the last, all are. */
export async function resolve(
  changes: Changes,
  run: OpenRun,
  path: string,
  shown: string,
  bytes: Buffer,
): Promise<Trees> {
  const { proposal } = run;
  // Of a file that the proposal renames, `sidesOf` has shown the workspace's version under the new name too.
  const from = proposal.files.find((file) => file.path === path)?.from;
  const doubled = from !== undefined && sameEntry(await changes.entry(shown, from), await changes.entry(shown, path));
  const current = doubled ? await changes.edit(shown, new Map([[path, undefined]])) : shown;
  const merged = await changes.merge(proposal.base, current, proposal.tree);
  const mode = (await changes.entry(merged.tree, path))?.mode;
  if (!mode || !merged.conflicts.some((conflict) => conflict.path === path && conflict.mergeable)) {
    throw new Error(
      `${path} has no conflict that the merge editor can settle. Drop the file, or send the proposal back.`,
    );
  }
  const names = await namesOf(changes, run, current, path);
  const edits: Edits = new Map(names.map((name) => [name, undefined]));
  edits.set(path, { mode, bytes });
  if (merged.conflicts.length === 1) return { base: current, tree: await changes.edit(merged.tree, edits) };
  return {
    base: await takeFrom(changes, proposal.base, current, names),
    tree: await changes.edit(proposal.tree, edits),
  };
}
