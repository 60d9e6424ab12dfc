import type { FileChange } from '../../common/run/changes.ts';
import { aboutFile, LEFT_OUT_REASONS } from '../../common/text/wording.ts';
import { agentsChanges, proposalOf, type Review } from './review.ts';

/** A multi-file diff loads all its files before it shows any, so a larger proposal comes in parts. */
export const PART_FILES = 100;

const MODES: Record<string, string> = { 100644: 'a plain file', 100755: 'executable', 120000: 'a link' };

/** A name with a line break in it must not pass for two notes. */
const named = (path: string): string => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);

function unseen({ path, from, mode }: FileChange): string[] {
  const [was, is] = [MODES[mode?.from ?? ''], MODES[mode?.to ?? '']];
  const target = mode?.to === '120000' ? ', and its text is its target' : '';
  return [
    from && `is renamed from ${named(from)}`,
    is && `is ${was ? `no longer ${was} but ` : ''}${is}${target}`,
  ].flatMap((note) => (note ? [`${named(path)} ${note}.`] : []));
}

/** What the reviewer should know that no diff shows. Empty if there is nothing. */
export async function notesOn(review: Review): Promise<string> {
  const { files, leftOut, warnings } = proposalOf(review);
  const kept = new Set(files.map(({ path }) => path));
  const dropped = (await agentsChanges(review)).filter(({ path }) => !kept.has(path));
  return [
    ...(files.length > PART_FILES
      ? [`The ${files.length} files are shown ${PART_FILES} at a time. Approve applies them all.`]
      : []),
    ...warnings.map(({ path, message }) => `Warning: ${aboutFile(path, message, path && named(path))}`),
    ...leftOut.map(({ path, reason }) => `Left out: ${named(path)}, because ${LEFT_OUT_REASONS[reason]}.`),
    ...files.flatMap(unseen),
    ...dropped.map(({ path }) => `You dropped ${named(path)}.`),
    ...(files.length === 0 ? ['Nothing is left to apply.'] : []),
  ].join('\n');
}
